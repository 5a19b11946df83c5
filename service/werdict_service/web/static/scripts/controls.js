// Small behaviours of menus, file fields, filters and ticked lists.
function closeMenus(except) {
  for (const menu of document.querySelectorAll(".menu[open]")) {
    if (menu.contains(except)) continue;
    if (menu.contains(document.activeElement)) menu.querySelector("summary").focus();
    menu.open = false;
  }
}

function setFiles(zone, files) {
  const input = zone.querySelector("[type=file]");
  input.files = files;
  input.dispatchEvent(new Event("change", { bubbles: true }));
}

function isSet(control) {
  if (control.type === "hidden") return "isSet" in control.dataset;
  if (control.matches("select")) return control.selectedIndex > 0;
  return control.type === "checkbox" ? control.checked : control.value !== "";
}

function refresh() {
  // What is folded away may change the score, so a closed fold says that it holds something.
  for (const badge of document.querySelectorAll("[data-count-set]")) {
    const count = [...badge.closest("details").querySelectorAll("input, select, textarea")].filter(isSet).length;
    Object.assign(badge, { hidden: !count, textContent: `${count} set` });
  }
  for (const button of document.querySelectorAll("[data-clear]")) {
    button.hidden = !button.parentElement.querySelector("[type=file]").files.length;
  }
  for (const button of document.querySelectorAll("[data-needs-ticks]")) {
    button.disabled = button.form.querySelectorAll(":checked").length < button.dataset.needsTicks;
    for (const link of document.querySelectorAll(".pager a, [data-keeps-ticks]")) {
      const address = new URL(link.href);
      carryTicks(address.searchParams);
      link.href = address;
    }
  }
}

async function copy(button) {
  const source = document.getElementById(button.dataset.copy);
  getSelection().selectAllChildren(source);
  // Without HTTPS there is no clipboard to write to.
  await navigator.clipboard?.writeText(source.textContent);
  button.textContent = navigator.clipboard ? "Copied" : "Selected: now copy it";
}

document.addEventListener("keydown", (event) => event.key === "Escape" && closeMenus(null));

document.addEventListener("click", ({ target }) => {
  closeMenus(target.matches(".menu a") ? null : target);
  if (target.matches("[data-clear]")) setFiles(target.closest("[data-drop]"), new DataTransfer().files);
  if (target.matches("[data-copy]")) copy(target);
});

for (const type of ["dragover", "dragleave", "drop"]) {
  document.addEventListener(type, (event) => {
    if (!event.dataTransfer.types.includes("Files")) return;
    // Also outside a zone, where the browser would leave the page to show the file.
    event.preventDefault();
    const zone = event.target.closest("[data-drop]");
    zone?.classList.toggle("dropping", type === "dragover");
    if (zone && type === "drop") setFiles(zone, event.dataTransfer.files);
  });
}

// Ticks go along to the next page or filter in its address.
function carryTicks(parameters) {
  if (!document.querySelector("[data-needs-ticks]")) return;
  parameters.delete("ticked");
  for (const box of document.querySelectorAll(".ticked :checked")) parameters.append("ticked", box.value);
}

// So that an address holds only the filters that are set.
document.addEventListener("formdata", ({ target, formData }) => {
  if (target.method !== "get") return;
  for (const [name, value] of [...formData]) if (value === "") formData.delete(name);
  carryTicks(formData);
}, true);

// An outcome holds only for what the form said when it was sent.
document.addEventListener("input", ({ target }) => {
  if (target.form?.matches("[hx-post]")) document.querySelector("[data-outcome]")?.remove();
});

for (const type of ["change", "htmx:load", "restored"]) document.addEventListener(type, refresh);
addEventListener("pageshow", refresh);
