// The board's drag and drop, and the wizard's extra taches.
"use strict";

// A drop presses the card's own button, so the mouse and the keyboard send the same request.
let draggedCard = null;
function moveButton(event) {
  const column = event.target.closest?.(".sy-board > section");
  return column && draggedCard?.querySelector(`button[value="${CSS.escape(column.dataset.status)}"]`);
}
document.addEventListener("dragstart", (event) => {
  draggedCard = event.target.closest?.(".sy-board article");
  draggedCard?.toggleAttribute("data-busy", true);
});
document.addEventListener("dragend", () => draggedCard?.removeAttribute("data-busy"));
document.addEventListener("dragover", (event) => moveButton(event) && event.preventDefault());
document.addEventListener("drop", (event) => {
  const button = moveButton(event);
  if (!button) return;
  event.preventDefault();
  button.click();
});

document.addEventListener("click", (event) => {
  const button = event.target.closest("[data-add-tache]");
  if (!button) return;
  const { "taches-TOTAL_FORMS": total, "taches-MAX_NUM_FORMS": most } = button.form.elements;
  const template = button.form.querySelector("template");
  template.insertAdjacentHTML("beforebegin", template.innerHTML.replaceAll("__prefix__", total.value++));
  template.previousElementSibling.querySelector("input").focus();
  button.disabled = Number(total.value) >= Number(most.value);
});

document.querySelector(".sy-wizard [aria-invalid]")?.focus();
