// The boxes in which values are typed, and what the server refused of them.
const refusals = new Map(); // by the box's name: the error, and the text if it was typed
let redrawing = false; // a box that is replaced loses the focus, which must not save what is half typed

function dismiss(name) {
  refusals.delete(name);
  say("");
  drawRows();
}

// `what` is the change that saves the box, but for its text.
function valueBox(name, value, placeholder, what) {
  const refused = refusals.get(name)?.text;
  const box = Object.assign(named(make("textarea", refusals.has(name) ? "refused" : ""), name), { rows: 1, placeholder });
  box.defaultValue = refused ?? value;
  box.addEventListener("blur", () => {
    if (box.value === box.defaultValue || !box.isConnected || redrawing) return;
    box.defaultValue = box.value;
    change({ do: "enter", ...what, text: box.value }, name);
  });
  return onEnterOrEscape(box, () => box.blur(), () => {
    box.value = box.defaultValue;
    box.blur();
    if (refusals.has(name)) dismiss(name);
  });
}

// Brings the box that a change went to into sight, and says what it now holds.
function reveal(name) {
  const box = [...$("fields").querySelectorAll("textarea")].find((el) => el.name === name);
  if (!box) return;
  if (!$("fields").matches(":hover, :focus-within")) box.scrollIntoView({ block: "nearest" });
  if (!refusals.has(name)) say(box.value ? `Saved ${name}: ${box.value.trim().replaceAll("\n", " ⏎ ").slice(0, 100)}` : `Saved. The ${name} box is empty.`, "good");
}

const refusalOf = (name) => refusals.has(name) &&
  make("div", "refusal bad", make("span", "", refusals.get(name).error), button("", "Dismiss", () => dismiss(name)));

// Draws a part anew, and leaves the focus and any half-typed text where they were.
function redraw(part, children) {
  const focused = part.contains(document.activeElement) && document.activeElement;
  const controls = () => [...part.querySelectorAll("textarea, input, select, button, summary")];
  const place = controls().indexOf(focused), { scrollTop } = part;
  redrawing = true;
  fill(part, children);
  redrawing = false;
  part.scrollTop = scrollTop;
  const again = focused && (focused.name ? controls().find((el) => el.name === focused.name) : controls()[place]);
  if (!again) return;
  again.focus({ preventScroll: true });
  if (again === focused || !focused.matches("textarea, input")) return;
  if (focused.value !== focused.defaultValue) again.value = focused.value;
  again.setSelectionRange(focused.selectionStart, focused.selectionEnd);
}
