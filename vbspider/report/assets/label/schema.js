// Choosing the page's type, and adding a type or a field of one's own.
const KIND_HINTS = {
  text: "a line, or part of one", long_text: "paragraphs", list: "several short texts", integer: "a whole number",
  number: "such as 4.5", money: "an amount", date: "a day", url: "a link", image: "a picture", duration: "in minutes",
};

const setType = (type) => change({ do: "type", page_type: type }).then((done) => done && refusals.size && (refusals.clear(), drawRows()));

function drawTypes() {
  const buttons = state.types.map((type, i) => Object.assign(button(i < 9 && `${i + 1}`, type, () => setType(type)),
    { className: type === state.page_type ? "on" : "" }));
  redraw($("types"), [...buttons, button("", "+ type", () => askForName("type"), "Add a page type of your own"),
    button("", "+ field", () => askForName("field"), `Add a field of your own to ${state.page_type}`)]);
}

function askForName(what) {
  const close = () => (fill($("adding"), []).hidden = true);
  const name = Object.assign(named(make("input"), `new ${what}`), { placeholder: what === "type" ? "such as recipe" : "such as seller" });
  const kinds = named(make("select", "", DATA.kinds.map((kind) => new Option(`${kind}: ${KIND_HINTS[kind] ?? ""}`, kind))), "kind");
  const add = async () => {
    if (!(await change({ do: `add_${what}`, name: name.value, kind: kinds.value }))) return;
    close();
    say(`Added to ${DATA.files.schema}. ${what === "type" ? "Now add its fields." : "Select its value, and press its key."}`, "good");
  };
  fill($("adding"), [`New ${what}`, onEnterOrEscape(name, add, close), what === "field" && onEnterOrEscape(kinds, add, close),
    button("", "Add", add), button("", "Cancel", close)]).hidden = false;
  name.focus();
}
