// What was typed into a form belongs to its place in the tab's history, so that Back brings it back.
const forms = () => [...document.querySelectorAll("main form[hx-post]:not([data-suspect] *)")];
const controlsOf = (form) => [...form.elements].filter((control) => control.name && !control.matches("button, [type=hidden]"));
const keyOf = (form, control) => `${form.getAttribute("action")} ${control.name} ${control.type} ${control.type === "checkbox" ? control.value : ""}`;
// Whoever signs in next in this tab must not inherit the text.
const owner = () => document.querySelector("[name=csrf_token]")?.value;

function read(control) {
  if (control.type === "file") return [...control.files];
  return control.type === "checkbox" ? control.checked : control.value;
}

function write(control, value) {
  if (control.type !== "file") return void (control[control.type === "checkbox" ? "checked" : "value"] = value);
  const chosen = new DataTransfer();
  for (const file of value) chosen.items.add(file);
  control.files = chosen.files;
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

addEventListener("pageshow", ({ persisted }) => {
  const cameBack = !persisted && performance.getEntriesByType("navigation")[0]?.type === "back_forward";
  if (cameBack && history.state?.owner === owner()) restore(history.state.draft);
});
