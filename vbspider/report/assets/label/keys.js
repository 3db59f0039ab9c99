// The keyboard.
function actionOf(event) {
  const key = event.key.toLowerCase();
  if (event.ctrlKey || event.metaKey) return { z: () => step(event.shiftKey ? "redo" : "undo"), y: () => step("redo") }[key];
  if (key === "arrowleft" || key === "arrowright") return () => openPage(current + (key === "arrowleft" ? -1 : 1));
  if (!state) return;
  const field = state.fields.find((one) => one.key === key), type = state.types[key - 1];
  const part = Object.keys(state.post_keys).find((name) => state.post_keys[name] === key);
  if (field) return () => assign(field, event);
  if (part) return () => assignHead(part, null);
  if (type) return () => setType(type);
  return { enter: confirmPage, escape: () => select(null), w: widen }[key];
}

function pressKey(event) {
  if (event.altKey || event.repeat || event.target.matches("textarea, input:not([type=checkbox]), select")) return;
  const action = !(event.key === "Enter" && event.target.matches("button")) && actionOf(event);
  if (!action) return;
  event.preventDefault();
  action();
}
