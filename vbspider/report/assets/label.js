// The labelling page: a selection of passages, and keys that send it to the server as a field.
let current = 0, selection = new Set(), anchor = null, selectedBlock = null, state = null, queue = Promise.resolve();
let redrawing = false; // a box that is replaced loses the focus, which must not save what is half typed

const chooser = make("select");
chooser.setAttribute("aria-label", "Page");
const message = Object.assign(make("div"), { id: "message", role: "status" });
const types = make("div");
const say = (text, className = "") => Object.assign(message, { textContent: text, className });

function button(key, text, action, title = "") {
  const el = Object.assign(make("button", "", key && make("kbd", "", key), text), { title });
  el.addEventListener("click", () => (el.blur(), action()));
  return el;
}

// Requests go one after another, so quick keys are saved in the order in which they were pressed.
function send(number, change) {
  const work = async () => {
    const response = await fetch(`pages/${number}`, change && { method: "POST", body: JSON.stringify(change), referrerPolicy: "strict-origin" })
      .catch(() => Promise.reject(new Error("Not saved: vbspider label is no longer running.")));
    const answer = await response.json();
    if (!response.ok) throw new Error(answer.error);
    DATA.pages[number].confirmed = answer.confirmed;
    if (number === current && (view || answer.view)) show(answer);
    say(change ? "Saved." : "", "good");
    return true;
  };
  return (queue = queue.then(work).catch((error) => (say(error.message, "bad"), false)));
}
const change = (what) => state && send(current, what);

function show(answer) {
  const typing = document.activeElement.localName === "textarea" && document.activeElement;
  const draft = typing && typing.value !== typing.defaultValue ? typing.value : null;
  state = answer;
  if (answer.view) showPage(answer.view), select([]);
  redrawing = true;
  showFields(state.fields, editRow);
  redrawing = false;
  const again = typing && $("fields").querySelector(`textarea[name="${typing.name}"]`);
  if (again) again.focus(), draft !== null && (again.value = draft);
  fill(types, DATA.types.map((type, i) => {
    const el = button(`${i + 1}`, type, () => change({ do: "type", page_type: type }));
    el.classList.toggle("on", type === state.page_type);
    return el;
  }));
  listPages();
}

function listPages() {
  fill(chooser, DATA.pages.map((page) => make("option", "", `${page.confirmed ? "✓" : page.confidence.toFixed(2)}  ${page.name}`)));
  chooser.selectedIndex = current;
}

function openPage(number) {
  if (number < 0 || number >= DATA.pages.length) return;
  current = number;
  state = view = anchor = null; // no key may act on a page that is not on show
  for (const id of ["page", "fields", "tree", "region", "removed"]) fill($(id), []);
  listPages();
  say("Laying out the page…");
  $("scroller").scrollTop = 0;
  send(number);
}

async function confirmPage() {
  const number = current;
  if (!(await change({ do: "confirm" })) || number !== current) return;
  const open = DATA.pages.map((page, at) => (page.confirmed ? -1 : at)).filter((at) => at >= 0);
  if (open.length) openPage(open.find((at) => at > number) ?? open[0]);
  else say("Every page is confirmed. Now run vbspider train on labels.jsonl.", "good");
}

function editRow(field) {
  const input = Object.assign(make("textarea"), { name: field.name, rows: 1, defaultValue: field.value, readOnly: field.name === "posts" });
  input.placeholder = field.own ? "the page has none" : "not labelled";
  input.setAttribute("aria-label", field.name);
  input.addEventListener("blur", () => {
    if (input.value === input.defaultValue || !input.isConnected || redrawing) return;
    // A refused value must not stay on show, or Enter would seem to confirm it.
    change({ do: "enter", field: field.name, text: input.value })?.then((saved) => saved || (input.value = input.defaultValue));
  });
  input.addEventListener("keydown", (event) => {
    if (event.isComposing) return; // Enter and Escape then belong to the input method
    if (event.key === "Escape") input.value = input.defaultValue;
    if (event.key === "Escape" || (event.key === "Enter" && !event.shiftKey)) event.preventDefault(), input.blur();
  });
  const row = make("div", `field edit ${field.own ? "" : "guess"}`, make("code", "", make("kbd", "", field.key), field.name), input,
    make("span", field.own ? "good" : "source", field.own ? "saved" : field.value && "guess"),
    make("span", "", button("", "∅", () => change({ do: "enter", field: field.name, text: "" }), "The page has none"),
      button("", "↺", () => change({ do: "forget", field: field.name }), "Remove this label")));
  return { row, node: row };
}

function select(passages) {
  selection = new Set(passages);
  fill(layers.selection, boxesOf(passages).map((box) => drawn(box)));
}

const between = (first, last) => Array.from({ length: last - first }, (_, i) => first + i).filter((at) => view.passages[at].seen);

hooks.click = ({ passage, block }, event) => {
  const clicked = passage === undefined ? between(...view.blocks[block].range) : [passage];
  if (!clicked.length) return;
  selectedBlock = block;
  if (event.shiftKey && anchor !== null) return select(between(Math.min(anchor, clicked[0]), Math.max(anchor, clicked.at(-1)) + 1));
  anchor = clicked[0];
  if (!event.ctrlKey && !event.metaKey) select(clicked);
  else if (clicked.every((at) => selection.has(at))) select([...selection].filter((at) => !clicked.includes(at)));
  else select([...selection, ...clicked]);
};

// To the nearest block around the selection that holds more.
function widen() {
  for (; selection.size && selectedBlock >= 0; selectedBlock = view.blocks[selectedBlock].parent) {
    const inside = between(...view.blocks[selectedBlock].range), held = new Set(inside);
    if (inside.length > selection.size && [...selection].every((at) => held.has(at))) return select(inside);
  }
}

document.addEventListener("keydown", (event) => {
  if (event.ctrlKey || event.metaKey || event.altKey || event.repeat || event.target.matches("textarea, select")) return;
  if (event.key === "Enter" && event.target.matches("button")) return;
  const field = state?.fields.find((one) => one.key === event.key.toLowerCase()), type = DATA.types[event.key - 1];
  const action = {
    ArrowLeft: () => openPage(current - 1),
    ArrowRight: () => openPage(current + 1),
    ...(state && { Enter: confirmPage, Escape: () => select([]), w: widen }),
  }[event.key];
  if (field) {
    change({ do: event.shiftKey ? "toggle" : "assign", field: field.name, passages: [...selection] });
    select([]);
  } else if (type) change({ do: "type", page_type: type });
  else if (action) action();
  else return;
  event.preventDefault();
});

chooser.addEventListener("change", () => (chooser.blur(), openPage(chooser.selectedIndex)));
$("fields").before(Object.assign(make("section", "",
  make("div", "", button("", "←", () => openPage(current - 1), "Previous page"), chooser,
    button("", "→", () => openPage(current + 1), "Next page"), button("Enter", "All correct", confirmPage)),
  types,
  make("p", "note", "Click text, then press a field's key. Shift-click selects a range, Ctrl-click adds, and w widens to the " +
    "block. Shift with the key adds to the field, or takes out of it. Guesses are saved only by Enter."),
  message), { id: "controls" }));
openPage(0);
