const part = (id, ...children) => Object.assign(make("div", "", children), { id });

$("app").classList.add("labelling");
for (const layer of ["blocks", "region"]) document.querySelector(`[data-layer=${layer}]`).checked = false;
$("fields").classList.add("editing");
$("fields").before(Object.assign(make("section", "",
  make("div", "", button("", "←", () => openPage(current - 1), "Previous page"), chooser,
    button("", "→", () => openPage(current + 1), "Next page"),
    Object.assign(button("", "Undo", () => step("undo"), "Ctrl-Z"), { id: "undo" }),
    Object.assign(button("", "Redo", () => step("redo"), "Ctrl-Shift-Z"), { id: "redo" }),
    button("Enter", "All correct", confirmPage, "Save the guesses on show, and open the next page")),
  Object.assign(part("address"), { hidden: true }), part("types"), Object.assign(part("adding"), { hidden: true }),
  selected, message), { id: "controls" }));
$("fields").after(make("p", "note", "Shift-click selects a range, Ctrl-click adds a line, and w widens to the block. " +
  "Shift with a field's key adds to the field, or takes out of it."));
$("url").after(Object.assign(button("", "Change address", changeAddress), { id: "readdress" }));

hooks.treeClick = clickOnBlock;
holdRowsWhilePressed();
$("page").addEventListener("mousedown", pressOnPage);
chooser.addEventListener("change", () => (chooser.blur(), openPage(chooser.selectedIndex)));
document.addEventListener("keydown", pressKey);
addEventListener("beforeunload", (event) => {
  const box = document.activeElement;
  if (box.matches("textarea") && box.value !== box.defaultValue) event.preventDefault(); // the browser asks first
});
resume();
