// Moving between the errors of an alignment, or a filter's matches, and showing on the strip which part is in view.
const KEYS = { n: 1, j: 1, p: -1, k: -1 };
let current = null;

function allErrors() {
  return [...document.querySelectorAll("[data-alignment] [data-stop]")].filter((slip) => !slip.closest("details:not([open])"));
}

function isInView(element) {
  const box = (element.closest(".block") ?? element).getBoundingClientRect();
  return box.bottom > 0 && box.top < innerHeight;
}

// From the error in hand or, if the reader has scrolled away from it, from what they see.
function placeAfter(errors, step) {
  if (current?.isConnected && isInView(current)) return errors.indexOf(current) + step;
  const top = document.querySelector(".navigator")?.getBoundingClientRect().bottom ?? 0;
  const first = errors.findIndex(
    (slip) => (slip.closest(".block") ?? slip).getBoundingClientRect().bottom > top && slip.getBoundingClientRect().top >= top,
  );
  return (first < 0 ? errors.length : first) + Math.min(step, 0);
}

function show(errors, place) {
  current = errors[place];
  if (!current) return;
  current.tabIndex = -1;
  current.focus({ preventScroll: true });
  current.scrollIntoView({ block: "nearest" });
  const counter = current.closest("[data-alignment]").querySelector("output");
  if (counter) counter.value = `${counter.dataset.noun} ${Number(current.dataset.stop).toLocaleString("en")} of ${counter.dataset.total}`;
}

function jump(step) {
  const errors = allErrors();
  goTo(errors, placeAfter(errors, step), step);
}

// Past either end of this part, the next one is opened.
function goTo(errors, place, step) {
  const beyond = document.querySelector(`.alignment [rel=${step > 0 ? "next" : "prev"}]`);
  if (errors[place]) show(errors, place);
  else if (beyond) location.assign(`${beyond.href}#${step > 0 ? "first" : "last"}-error`);
}

document.addEventListener("keydown", (event) => {
  const busy = event.target.matches("input, textarea, select") || event.ctrlKey || event.metaKey || event.altKey;
  if (!busy && KEYS[event.key]) jump(KEYS[event.key]);
});

document.addEventListener("click", ({ target }) => {
  const button = target.closest("[data-jump]");
  if (button) jump(Number(button.dataset.jump));
  // The address does not change if the same stretch is clicked twice.
  if (target.closest(".strip a")?.getAttribute("href") === location.hash) arrive();
});

const watcher = new IntersectionObserver((changes) => {
  for (const { target, isIntersecting } of changes) {
    for (const bar of document.querySelectorAll(`.strip a[href$="#${target.id}"]`)) bar.classList.toggle("in-view", isIntersecting);
  }
});
for (const block of document.querySelectorAll(".block")) watcher.observe(block);

function arrive() {
  const errors = allErrors();
  if (location.hash === "#first-error") goTo(errors, 0, 1);
  if (location.hash === "#last-error") goTo(errors, errors.length - 1, -1);
  const block = document.getElementById(location.hash.slice(1));
  if (!block?.matches(".block")) return;
  show(errors, errors.indexOf(block.querySelector("[data-stop]")));
  const counter = block.closest("[data-alignment]").querySelector("output");
  if (!current) counter.value = counter.defaultValue;
}

addEventListener("hashchange", arrive);
addEventListener("load", arrive);
