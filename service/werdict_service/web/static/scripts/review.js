// Going through suspects by keyboard. What is typed but not yet sent is kept for this tab, through a reload.
const allSuspects = () => [...document.querySelectorAll("[data-suspect]")];
const fieldsOf = (suspect) => suspect.querySelectorAll("textarea, [name=note]");
const draftKey = (suspect, field) => `${suspect.dataset.suspect} ${field.name}`;
let current = null;

function show(suspect) {
  suspect.focus({ preventScroll: true });
  suspect.scrollIntoView({ block: "nearest" });
}

function move(step) {
  const suspects = allSuspects();
  const next = suspects[current ? suspects.indexOf(current) + step : 0];
  const nextPage = document.querySelector(".pager [rel=next]");
  if (next) show(next);
  else if (step > 0 && nextPage) location.assign(nextPage.href);
}

function edit(suspect) {
  const text = suspect.querySelector("textarea");
  text.hidden = false;
  text.focus();
}

function whileTyping(event, suspect) {
  if (event.key === "Escape") show(suspect);
  if (event.key !== "Enter" || event.shiftKey || event.isComposing) return;
  event.preventDefault();
  // A note goes with any decision, so Enter there only leaves the field.
  if (event.target.matches("textarea")) suspect.querySelector("[data-key=a]")?.click();
  else show(suspect);
}

document.addEventListener("keydown", (event) => {
  if (!allSuspects().length || event.ctrlKey || event.metaKey || event.altKey) return;
  const suspect = event.target.closest("[data-suspect]");
  if (event.target.matches("input:not([type=file]), textarea, select")) return suspect && whileTyping(event, suspect);
  const press = (selector) => current?.querySelector(selector)?.click();
  const actions = {
    j: () => move(1),
    k: () => move(-1),
    l: () => press("[data-play]"),
    w: () => current?.querySelector("[name=note]")?.focus(),
    // A key that is held down must not decide one suspect after another.
    ...Object.fromEntries([..."aedu"].map((key) => [key, () => event.repeat || press(`[data-key=${key}]`)])),
  };
  if (!actions[event.key]) return;
  event.preventDefault();
  actions[event.key]();
});

document.addEventListener("focusin", ({ target }) => {
  current = target.closest("[data-suspect]") ?? current;
});

document.addEventListener("click", ({ target }) => {
  if (target.closest("[data-edit]")) edit(target.closest("[data-suspect]"));
});

document.addEventListener("input", ({ target }) => {
  const suspect = target.closest("[data-suspect]");
  if (suspect) sessionStorage.setItem(draftKey(suspect, target), target.value);
});

document.addEventListener("htmx:afterRequest", ({ target, detail }) => {
  const suspect = target.closest("[data-suspect]");
  if (!suspect || detail.xhr.status !== 200) return;
  for (const field of fieldsOf(suspect)) sessionStorage.removeItem(draftKey(suspect, field));
  if (suspect !== current) return;
  const later = allSuspects().slice(allSuspects().indexOf(suspect));
  show(later.find((each) => !each.querySelector("[data-decided]")) ?? suspect);
});

for (const suspect of allSuspects()) {
  for (const field of fieldsOf(suspect)) {
    const draft = sessionStorage.getItem(draftKey(suspect, field));
    if (draft !== null) Object.assign(field, { value: draft, hidden: false });
  }
}
allSuspects().find((suspect) => !suspect.querySelector("[data-decided]"))?.focus({ preventScroll: true });
