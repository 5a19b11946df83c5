// The sides of the scoring form: files or a dataset stand in for the text, and more hypotheses can be added.
function describe(files) {
  const names = [...files].slice(0, 4).map((file) => file.name);
  return [...names, ...(files.length > 4 ? [`and ${files.length - 4} more`] : [])].join("\n");
}

function refresh() {
  for (const side of document.querySelectorAll(".side")) {
    const [text, input, standIn] = ["textarea", "[type=file]", ".stand-in"].map((name) => side.querySelector(name));
    const dataset = side.querySelector("select")?.selectedOptions[0];
    standIn.textContent = dataset?.value ? `${dataset.value}\n${dataset.dataset.size}` : describe(input.files);
    standIn.hidden = !standIn.textContent;
    if (!standIn.hidden && text.value.trim()) {
      const way = dataset?.value ? "choose “Text or files”" : "remove the files";
      standIn.append(Object.assign(document.createElement("small"), { textContent: `\n\nYour pasted text is not scored. It comes back if you ${way}.` }));
    }
    text.hidden = text.disabled = !standIn.hidden;
    input.disabled = input.parentElement.hidden = Boolean(dataset?.value);
    if (input.files.length || text.value || side.querySelector("header input")?.value) side.hidden = false;
  }
  document.querySelector("[data-add-side]")?.toggleAttribute("hidden", !document.querySelector(".side[hidden]"));
}

document.addEventListener("click", ({ target }) => {
  if (!target.matches("[data-add-side]")) return;
  const side = document.querySelector(".side[hidden]");
  side.hidden = false;
  side.querySelector("textarea").focus();
  refresh();
});

document.addEventListener("keydown", (event) => {
  if (event.key !== "Enter" || !(event.ctrlKey || event.metaKey)) return;
  // Choosing files hides the text field, which leaves nothing in focus.
  (event.target.form ?? document.querySelector(".side")?.closest("form"))?.requestSubmit();
});

// So that Back finds the controls of this dataset's rules.
document.addEventListener("change", ({ target }) => {
  if (target.matches(".side select")) history.replaceState(history.state, "", `?${new URLSearchParams({ dataset: target.value })}`);
});

for (const type of ["change", "htmx:load", "restored"]) document.addEventListener(type, refresh);
addEventListener("pageshow", refresh);
