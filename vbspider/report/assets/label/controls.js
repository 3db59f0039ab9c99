// The small parts that the label page is made of.
const message = Object.assign(make("div"), { id: "message", role: "status" });
const say = (text, className = "") => Object.assign(message, { textContent: text, className, title: text });

function button(key, text, action, title = "") {
  const el = Object.assign(make("button", "", key && make("kbd", "", key), text), { title, type: "button" });
  // After a click the keys must reach the page again. Someone who came by Tab keeps their place.
  el.addEventListener("click", (event) => (event.detail && el.blur(), action(event)));
  return el;
}

// Enter and Escape belong to an input method while it composes.
function onEnterOrEscape(input, enter, escape) {
  input.addEventListener("keydown", (event) => {
    const action = event.key === "Escape" ? escape : event.key === "Enter" && !event.shiftKey && enter;
    if (event.isComposing || !action) return;
    event.preventDefault();
    event.stopPropagation();
    action();
  });
  return input;
}

function named(el, name) {
  el.name = name;
  el.setAttribute("aria-label", name);
  return el;
}
