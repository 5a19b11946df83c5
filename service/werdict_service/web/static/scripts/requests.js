// What htmx's requests look like while they run, and when they fail.
const alerts = document.getElementById("alerts");

function announce(text) {
  alerts.replaceChildren(Object.assign(document.createElement("p"), { className: "refusal", textContent: text }));
}

alerts.addEventListener("click", ({ target }) => target.closest("a") || alerts.replaceChildren());
document.addEventListener("keydown", (event) => event.key === "Escape" && alerts.replaceChildren());

// A browser refuses to read a file that has changed since it was chosen, or reads only its old length.
async function hasChanged(file) {
  try {
    await file.slice(-1).arrayBuffer();
    return false;
  } catch {
    return true;
  }
}

async function dropChangedFiles(form) {
  const names = [];
  for (const input of form.querySelectorAll("[type=file]:enabled")) {
    const files = [...input.files];
    const changed = await Promise.all(files.map(hasChanged));
    if (!changed.includes(true)) continue;
    names.push(files[changed.indexOf(true)].name);
    input.value = "";
    input.dispatchEvent(new Event("change", { bubbles: true }));
  }
  return names;
}

document.addEventListener("htmx:sendError", async ({ target }) => {
  const changed = await dropChangedFiles(target);
  if (changed.length) announce(`${changed.join(", ")} has changed or moved since you chose it. Choose it again.`);
  else announce("The server cannot be reached. Try again shortly.");
});

// After a new sign-in in another tab, the forms of this one take its token.
document.addEventListener("signedInAgain", ({ detail }) => {
  for (const input of document.querySelectorAll("[name=csrf_token]")) input.value = detail.value;
});

document.addEventListener("htmx:beforeSwap", (event) => {
  const { xhr } = event.detail;
  alerts.replaceChildren();
  // A failure without one of our refusals is from the web server or a proxy, and must not replace the page.
  if (xhr.status < 400 || xhr.response.includes('class="refusal"')) return;
  event.detail.shouldSwap = false;
  const problem = xhr.getResponseHeader("Content-Type") === "application/problem+json" && JSON.parse(xhr.response);
  announce(problem ? `${problem.detail} ${problem.remedy}` : `The server answered with status ${xhr.status}.`);
});

document.addEventListener("htmx:xhr:progress", ({ target, detail }) => {
  const bar = target.matches("form") && target.querySelector("progress");
  if (!bar) return;
  bar.hidden = false;
  // Once all is sent, the server is reading it, which takes an unknown time.
  if (detail.loaded < detail.total) bar.value = detail.loaded / detail.total;
  else bar.removeAttribute("value");
});

document.addEventListener("htmx:afterRequest", ({ target }) => {
  if (target.matches("form")) target.querySelector("progress")?.setAttribute("hidden", "");
});

// A page that Back restores would still look as if its form were on its way.
addEventListener("pageshow", () => document.querySelector("form.htmx-request")?.classList.remove("htmx-request"));

document.addEventListener("htmx:afterSettle", ({ target }) => {
  const refusal = target.id === "main" && target.querySelector(".refusal");
  if (!refusal) return;
  (target.querySelector("[aria-invalid]:not([hidden])") ?? refusal).focus({ preventScroll: true });
  refusal.scrollIntoView({ block: "nearest" });
});
