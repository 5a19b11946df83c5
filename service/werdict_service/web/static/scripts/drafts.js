// What was typed into a form belongs to its place in the tab's history, so that Back brings it back.
const forms = () => [...document.querySelectorAll("main form[hx-post]:not([data-suspect] *)")];
const controlsOf = (form) => [...form.elements].filter((control) => control.name && !control.matches("button, [type=hidden]"));
const keyOf = (form, control) => `${form.getAttribute("action")} ${control.name} ${control.type} ${control.type === "checkbox" ? control.value : ""}`;
// Whoever signs in next in this tab must not inherit the text.
const owner = () => document.querySelector("[name=csrf_token]")?.value;

function read(control) {
  if (control.type === "file") return [...control.files].map((file) => file.name);
  return control.type === "checkbox" ? control.checked : control.value;
}

function write(control, value) {
  if (control.type !== "file") control[control.type === "checkbox" ? "checked" : "value"] = value;
}

const entries = (wanted) => forms().flatMap((form) => controlsOf(form).filter(wanted).map((control) => [keyOf(form, control), read(control)]));

function save() {
  try {
    history.replaceState({ owner: owner(), draft: entries(() => true) }, "");
  } catch {
    // It is larger than this browser keeps.
  }
}

function restore(saved) {
  const draft = new Map(saved);
  for (const form of forms()) {
    for (const control of controlsOf(form)) if (draft.has(keyOf(form, control))) write(control, draft.get(keyOf(form, control)));
  }
  document.dispatchEvent(new Event("restored"));
}

// A text that files stand in for is not sent, so the page that comes back with a refusal lacks it.
let unsent = [];

document.addEventListener("change", ({ target }) => forms().includes(target.form) && save());
document.addEventListener("htmx:beforeRequest", ({ target }) => {
  if (!forms().includes(target)) return;
  save();
  unsent = entries((control) => control.disabled);
});
document.addEventListener("htmx:afterSwap", ({ target }) => target.id === "main" && restore(unsent));

// Only the browser can put files back, and it does not always.
function comeBack(draft) {
  restore(draft);
  const now = new Map(entries((control) => control.type === "file"));
  const lost = draft.flatMap(([key, names]) => (now.get(key)?.length === 0 ? names.slice(0, 3) : []));
  const detail = `The browser has not kept the files that you chose. Choose ${lost.join(", ")} again.`;
  if (lost.length) document.dispatchEvent(new CustomEvent("announce", { detail }));
}

addEventListener("pageshow", ({ persisted }) => {
  const cameBack = !persisted && performance.getEntriesByType("navigation")[0]?.type === "back_forward";
  // After the browser has put back what it remembers itself.
  if (cameBack && history.state?.owner === owner()) setTimeout(() => comeBack(history.state.draft));
});
