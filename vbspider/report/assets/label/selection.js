// Selecting on the page: lines by a click, words by a drag, or a picture.
const DRAG_PIXELS = 4; // a hand that moves less has clicked
const selected = Object.assign(make("div"), { id: "selected" });
let selection = null, anchor = null, selectedBlock = null;

// `chosen` has `passages`, and the `start` and `end` of a drag or the `pointer` of a click; or it has a `picture`.
function select(chosen) {
  selection = chosen;
  if (!chosen) anchor = null;
  const { passages = [], start, end, picture } = chosen ?? {};
  const marks = passages.map((at, i) => [at, i ? undefined : start, i === passages.length - 1 ? end : undefined]);
  const boxes = picture === undefined ? marks.flatMap(boxesOfMark) : [view.pictures[picture].box];
  fill(layers.selection, boxes.map((box) => drawn(box)));
  const text = picture === undefined ? marks.slice(0, 20).map((mark) => textOf(...mark)).join(" ⏎ ").slice(0, 300) : `the picture ${view.pictures[picture].name}`;
  fill(selected, text ? ["Selected: ", make("b", "", text)] : ["Click a line or drag over words, then press a field's key."]);
}

const between = (first, last) => Array.from({ length: last - first }, (_, i) => first + i).filter((at) => view.passages[at].seen);

function clickOn(clicked, block, event, pointer) {
  if (!clicked.length) return;
  const held = selection?.passages ?? [];
  selectedBlock = block;
  if (event.shiftKey && anchor !== null) {
    return select({ passages: between(Math.min(anchor, clicked[0]), Math.max(anchor, clicked.at(-1)) + 1) });
  }
  anchor = clicked[0];
  if (!event.ctrlKey && !event.metaKey) select({ passages: clicked, pointer });
  else if (clicked.every((at) => held.includes(at))) select({ passages: held.filter((at) => !clicked.includes(at)) });
  else select({ passages: [...new Set([...held, ...clicked])].sort((a, b) => a - b) });
}

const clickOnBlock = (block, event) => clickOn(between(...view.blocks[block].range), block, event);

function clickOnPage(event) {
  const spot = spotOf(event), { passage, block } = under(event), picture = smallestAt(view.pictures, spot);
  const word = view.words[passage]?.find((one) => holds(boxOfWord(one), spot));
  if (picture >= 0 && !word) select({ picture });
  else if (passage === undefined) clickOnBlock(block, event);
  else clickOn([passage], block, event, word?.[0]);
}

function dragOver(from, to) {
  const [first, last] = [from, to].sort((a, b) => a.at - b.at || a.start - b.start);
  selectedBlock = view.passages[first.at].block;
  anchor = first.at;
  select({ passages: between(first.at, last.at + 1), start: first.start, end: last.end });
}

function pressOnPage(press) {
  if (!view || press.button) return;
  const from = nearestWord(spotOf(press)), pressed = new AbortController(), { signal } = pressed;
  let isDrag = false;
  addEventListener("mousemove", (event) => {
    isDrag ||= Boolean(from) && Math.hypot(event.clientX - press.clientX, event.clientY - press.clientY) > DRAG_PIXELS;
    if (isDrag && view) dragOver(from, nearestWord(spotOf(event)));
  }, { signal });
  addEventListener("mouseup", () => (pressed.abort(), isDrag || (view && clickOnPage(press))), { signal });
}

// To the nearest block around the selection that holds more.
function widen() {
  const held = selection?.passages ?? [];
  for (; held.length && selectedBlock >= 0; selectedBlock = view.blocks[selectedBlock].parent) {
    const inside = between(...view.blocks[selectedBlock].range), within = new Set(inside);
    if (inside.length > held.length && held.every((at) => within.has(at))) return select({ passages: inside });
  }
}

// Sends the selection with a change. It stays for another try if the change is refused.
async function give(what, box) {
  const given = selection;
  confirmableAt = Number.isFinite(confirmableAt) ? 0 : confirmableAt;
  if ((await change({ ...what, ...given }, given && box)) && selection === given && view) select(null);
}
