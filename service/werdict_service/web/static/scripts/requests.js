// What htmx's requests look like while they run, and when they fail.
const alerts = document.getElementById("alerts");

function announce(text) {
  alerts.replaceChildren(Object.assign(document.createElement("p"), { className: "refusal", textContent: text }));
}

document.addEventListener("announce", ({ detail }) => announce(detail));
alerts.addEventListener("click", ({ target }) => target.closest("a") || alerts.replaceChildren());
document.addEventListener("keydown", (event) => event.key === "Escape" && alerts.replaceChildren());

// Chromium refuses to read a file that has changed since it was chosen. Firefox sends it under its old length.
async function hasChanged(file) {
  let size = 0;
  try {
    await file.stream().pipeTo(new WritableStream({ write: (chunk) => void (size += chunk.length) }));
  } catch {
    return true;
  }
  return size !== file.size;
}

async function dropChangedFiles(inputs) {
  const names = [];
  for (const input of inputs) {
    for (const file of input.files) {
      if (!(await hasChanged(file))) continue;
      names.push(file.name);
      input.value = "";
      input.dispatchEvent(new Event("change", { bubbles: true }));
      break;
    }
  }
  return names;
}

document.addEventListener("htmx:confirm", async (event) => {
  const inputs = [...event.target.querySelectorAll("[type=file]:enabled")].filter((input) => input.name && input.files.length);
  if (!inputs.length) return;
  event.preventDefault();
  const changed = await dropChangedFiles(inputs);
  if (changed.length) announce(`${changed.join(", ")} has changed or moved since you chose it. Choose it again.`);
  else event.detail.issueRequest(true);
});

document.addEventListener("htmx:sendError", () => announce("The server cannot be reached. Try again shortly."));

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
