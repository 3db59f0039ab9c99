// A row for each field: its key, its value and its buttons.
let isMoreOpen = false;

const assign = (field, event) => give({ do: event.shiftKey ? "toggle" : "assign", field: field.name }, field.name);

function fieldRow(field) {
  const { name } = field, isPosts = field.kind === "posts", hasValue = isPosts ? state.posts.length > 0 : Boolean(field.value);
  const placeholder = field.saved ? "the page has none" : "not labelled";
  const value = isPosts ? make("span", "source", hasValue ? `${state.posts.filter((post) => !post.waiting).length} marked` : placeholder)
    : Object.assign(valueBox(name, field.value, placeholder, { field: name }), { readOnly: !field.typable });
  const setter = button(field.key, name, (event) => assign(field, event), `Take ${name} (${field.kind}) from the selection`);
  const row = make("div", `field edit ${field.kind} ${field.saved ? "" : "guess"}`,
    Object.assign(setter, { className: "setter", disabled: !field.selectable }), value,
    field.saved ? make("span", "good", "saved")
      : hasValue ? button("", "guess", () => change({ do: "accept", field: name }, name), "Save this guess") : make("span"),
    make("span", "", button("", "∅", () => change({ do: "enter", field: name, text: "" }, name), "The page has none"),
      button("", "↺", () => change({ do: "forget", field: name }, name), "Remove this label")));
  const posts = isPosts ? state.posts.map(postRow) : [];
  return {
    nodes: [row, refusalOf(name), ...posts.flatMap((post) => post.nodes)],
    marked: [markedRow(name, row, field.marks, field.boxes), ...posts.flatMap((post) => post.marked)],
  };
}

const markedRow = (name, row, marks, boxes = []) =>
  ({ name, row, boxes: [...marks.flatMap(boxesOfMark), ...boxes], passages: marks.map(([at]) => at) });

// A label that the file has from elsewhere, and that is no field of this type's.
const otherRow = ({ name, value }) => make("div", "field edit", make("code", "", name), make("span", "value", value),
  make("span", "good", "saved"), make("span", "", button("", "↺", () => change({ do: "forget", field: name }), "Remove this label")));

function toggleMore() {
  isMoreOpen = !isMoreOpen;
  drawRows();
  $("fields").scrollTop = $("fields").scrollHeight;
}

function drawRows() {
  if (!state) return;
  const isInSight = (field) => field.main || field.saved || refusals.has(field.name);
  const first = state.fields.filter(isInSight).map(fieldRow), folded = state.fields.filter((field) => !isInSight(field));
  const rest = isMoreOpen ? folded.map(fieldRow) : [];
  const more = button("", `${isMoreOpen ? "▾" : "▸"} More: ${folded.map((field) => field.name).join(", ")}`,
    toggleMore, "Enter does not save the guesses of these fields");
  redraw($("fields"), [...first.flatMap((one) => one.nodes), ...state.others.map(otherRow),
    folded.length > 0 && Object.assign(more, { id: "more" }), ...rest.flatMap((one) => one.nodes)]);
  drawFields([...first, ...rest].flatMap((one) => one.marked));
}
