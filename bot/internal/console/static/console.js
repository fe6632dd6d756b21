// @ts-check
// Every page works without this. It only lets one box tick all the rows of its form.

/** @type {NodeListOf<HTMLInputElement>} */
const boxes = document.querySelectorAll("input[data-ticks-all]");
for (const box of boxes) {
  if (!box.form) continue;
  const rows = [...box.form.elements].filter((field) => field instanceof HTMLInputElement).filter((field) => field.name === "row");
  box.closest("label")?.removeAttribute("hidden");
  box.addEventListener("input", () => {
    for (const row of rows) row.checked = box.checked;
  });
  box.form.addEventListener("change", () => {
    box.checked = rows.every((row) => row.checked);
    box.indeterminate = !box.checked && rows.some((row) => row.checked);
  });
}
