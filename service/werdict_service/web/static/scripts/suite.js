// Deals the files of a chosen folder to the fields of a suite's datasets, by their names.
const lastPart = (name) => name.split("/").pop();

// Another team's dataset may go without its team's folder, unless two have one name.
function places(name, names) {
  return names.filter((other) => lastPart(other) === lastPart(name)).length > 1 ? [name] : [name, lastPart(name)];
}

document.addEventListener("change", ({ target }) => {
  if (target.id !== "outputs") return;
  const zones = [...document.querySelectorAll("[data-output]")];
  const names = zones.map((zone) => zone.dataset.output);
  const chosen = names.map(() => new DataTransfer());
  // The longest name first: of `read` and `read.de`, the file read.de.txt is the second's.
  const owners = names.flatMap((name, at) => places(name, names).map((place) => [place, at])).sort(([a], [b]) => b.length - a.length);
  for (const file of target.files) {
    const path = file.webkitRelativePath.replace(/^[^/]*\//, "");
    const [place, at] = owners.find(([place]) => [".", "/"].some((next) => (path + next).startsWith(place + next))) ?? [];
    if (!place || /(^|\/)\./.test(path) || /^(audio|video)\//.test(file.type)) continue;
    chosen[at].items.add(new File([file], path[place.length] === "/" ? path.slice(place.length + 1) : lastPart(path)));
  }
  zones.forEach((zone, at) => {
    const input = zone.querySelector("[type=file]");
    input.files = chosen[at].files;
    input.dispatchEvent(new Event("change", { bubbles: true }));
  });
});
