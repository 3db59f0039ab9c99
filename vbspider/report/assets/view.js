// Draws one page: its screenshot and boxes on the left; fields, tree, region and removed elements on the right.
const RULES = {
  small: ["Rule 1: too small", "No wider or taller than the root font. Its text joins the block around it."],
  merged: ["Rule 2: only child", "Merged with its parent."],
  no_text: ["Rule 3: no text", "Elements that hold nothing at all are left out during layout, and not listed."],
  invisible: ["Rule 4: invisible", "Hidden, transparent or clipped away. Its text stays reachable, marked as such."],
  out_of_flow: ["Rule 5: out of the flow", "Fixed or absolute. Its text joins the block around it."],
  wall: ["Walls", "A fixed layer over the page. Its text is dropped, and the screenshot is taken without it."],
};
const HUES = { title: 350, name: 350, authors: 275, publication_date: 28, price: 28, regular_price: 55, content: 150,
  posts: 150, comments: 195, abstract: 195, description: 195, availability: 275 };
const KINDS = { title: 350, body: 150, image: 28, link: 220, other: 290 }; // the pixel path's, with their hues
const SAME_PLACE = new Set(["published_at", "currency", "price_max", "images"]); // drawn by the field that they follow

let view, height, layers, treeNodes, fieldRows = [], pointedAt = null;
const hooks = { click: null }; // what a click on a passage or block does, besides revealing it

const hue = (name) => HUES[name] ?? [...name].reduce((sum, letter) => (sum * 31 + letter.charCodeAt(0)) % 360, 0);
const area = ([left, top, right, bottom]) => (right - left) * (bottom - top);
const boxesOf = (passages) => passages.map((at) => view.passages[at]).filter((one) => one.seen).map((one) => one.box);

function placed(el, [left, top, right, bottom]) {
  Object.assign(el.style, {
    left: `${(100 * left) / view.width}%`, width: `${(100 * (right - left)) / view.width}%`,
    top: `${(100 * top) / height}%`, height: `${(100 * (bottom - top)) / height}%`,
  });
  return el;
}
const drawn = (box, className = "", ...children) => placed(make("div", `box ${className}`, children), box);
const tinted = (el, kind) => (el.style.setProperty("--hue", KINDS[kind]), el);
const light = (boxes) => fill(layers.light, boxes.map((box) => drawn(box)));

// A flag stands beside its box, or inside where the page ends there.
const flag = (name, box) => make("span", box[2] > view.width - 130 ? "flag inside" : "flag", name);

function scrollToBox(box) {
  if (!box || !area(box)) return;
  const top = (box[1] / height) * $("page").offsetHeight, { scrollTop, clientHeight } = $("scroller");
  if (top < scrollTop || top > scrollTop + clientHeight - 60) $("scroller").scrollTop = top - clientHeight / 4;
}

// Hovering the row lights its boxes, and a click brings them into view.
function linked(row, boxes) {
  row.addEventListener("mouseenter", () => light(boxes));
  row.addEventListener("mouseleave", () => light([]));
  row.addEventListener("click", () => scrollToBox(boxes[0]));
  return row;
}

function meter(value) {
  if (value === null || value === undefined) return make("span");
  const bar = make("i");
  bar.style.width = `${100 * value}%`;
  return make("span", `meter ${value < 0.6 ? "low" : ""}`, make("span", "", bar), value.toFixed(2));
}

function drawPage() {
  const { tiles, tile, height: shot } = view.screenshot;
  height = view.passages.reduce((most, one) => (one.seen ? Math.max(most, one.box[3]) : most), shot);
  const pictures = tiles.map((data, number) => {
    const image = placed(make("img"), [0, number * tile, view.width, Math.min((number + 1) * tile, shot)]);
    return Object.assign(image, { src: `data:image/webp;base64,${data}`, alt: "", draggable: false });
  });
  const unpainted = view.passages.filter((one) => one.seen && one.box[1] >= shot);
  layers = {
    ground: [...view.pictures.filter(area).map((box) => drawn(box, "picture")),
      ...unpainted.map((one) => drawn(one.box, "unpainted", one.text))],
    blocks: view.blocks.slice(1).filter((block) => area(block.box)).map((block) => drawn(block.box)),
    region: [drawn(view.region.box, "", make("span", "flag", "main region"))],
    pixels: (view.pixels?.verdicts ?? []).map((one) => tinted(drawn(one.box), one.kind)),
    fields: [], selection: [], light: [],
  };
  for (const name in layers) layers[name] = make("div", `layer ${name}`, layers[name]);
  $("page").style.aspectRatio = `${view.width} / ${height}`;
  fill($("page"), [...pictures, ...Object.values(layers)]);
  showLayers();
}

function showLayers() {
  for (const input of $("layers").querySelectorAll("input")) layers[input.dataset.layer].hidden = !input.checked;
}

// A branch is built when it is first opened: a page may have tens of thousands of blocks.
function treeNode(index) {
  const block = view.blocks[index], [first, last] = block.range;
  const text = last > first ? view.passages[first].text.slice(0, 90) : (block.alt ?? "");
  const label = [make("code", "", block.name), index === view.region.block && make("b", "", "main region"), make("span", "", text)];
  const row = linked(make(block.children.length ? "summary" : "div", "node", label), [block.box]);
  row.addEventListener("click", (event) => hooks.click?.({ block: index }, event));
  const node = block.children.length ? make("details", "", row) : row;
  const grow = () => node.childElementCount === 1 && block.children.forEach((child) => node.append(treeNode(child)));
  node.addEventListener("toggle", grow);
  treeNodes.set(index, { row, open: () => block.children.length && (grow(), (node.open = true)) });
  return node;
}

function revealBlock(index) {
  const path = [];
  for (let at = view.blocks[index].parent; at >= 0; at = view.blocks[at].parent) path.unshift(at);
  for (const at of path) treeNodes.get(at).open();
  return treeNodes.get(index).row;
}

function drawRegion() {
  const [offset, size, text] = view.thresholds;
  const others = view.contenders.filter((one) => one.block !== view.region.block);
  const rows = [view.region, ...others].map((one) => {
    const tests = [[one.vp1, one.vp1 < offset], [one.vp2, one.vp2 > size], [one.vp3, one.vp3 > text]];
    const cells = tests.map(([value, passed]) => make("span", passed ? "good" : "bad", `${value.toFixed(3)} ${passed ? "✓" : "✗"}`));
    const name = [make("code", "", view.blocks[one.block].name), one === view.region && make("b", "", " chosen")];
    return linked(tableRow([name, ...cells]), [one.box]);
  });
  const head = ["Block", `VP1 offset < ${offset.toFixed(2)}`, `VP2 area > ${size.toFixed(2)}`, `VP3 text > ${text.toFixed(2)}`];
  fill($("region"), [make("table", "", tableRow(head, "th"), rows),
    make("p", "note", "The main region is the block with the least text that passes all three tests, or else the whole page.")]);
}

function drawRemoved() {
  fill($("removed"), Object.entries(RULES).map(([rule, [title, note]]) => {
    const gone = view.removed.filter((one) => one.rule === rule);
    const summary = linked(make("summary", "node", make("strong", "", title), make("span", "", `${gone.length}`)), gone.map((one) => one.box));
    const group = make("details", "", summary, make("p", "note", note));
    const list = () => gone.forEach((one) =>
      group.append(linked(make("div", "node", make("code", "", one.name), make("span", "", one.text)), [one.box])));
    group.addEventListener("toggle", list, { once: true });
    return group;
  }));
}

function drawPixels() {
  for (const el of document.querySelectorAll(".if-pixels")) el.hidden = !view.pixels;
  if (!view.pixels) return;
  const { verdicts, weight } = view.pixels;
  for (const one of verdicts) if (one.passage !== null) view.passages[one.passage].looks = `looks like ${one.kind} ${one.score.toFixed(2)}`;
  const groups = Object.keys(KINDS).map((kind) => {
    const own = verdicts.filter((one) => one.kind === kind);
    const summary = make("summary", "node", tinted(make("strong", "kind", kind), kind), make("span", "", `${own.length}`));
    const rows = own.map((one) => linked(make("div", "node", make("code", "", one.score.toFixed(2)),
      make("span", "", view.passages[one.passage]?.text.slice(0, 90) ?? "picture")), [one.box]));
    return make("details", "", linked(summary, own.map((one) => one.box)), rows);
  });
  const effect = weight ? `It makes up ${weight} of the scores for title and main text.` : "It did not change the fields.";
  fill($("pixels"), [...groups, make("p", "note", `What each block looks like in the screenshot alone. ${effect}`)]);
}

function showPage(data) {
  view = data;
  pointedAt = null;
  for (const block of view.blocks) block.children = [];
  view.blocks.forEach((block, index) => index && view.blocks[block.parent].children.push(index));
  document.title = `vbspider: ${view.url}`;
  $("url").textContent = $("url").title = view.url;
  const odds = Object.entries(view.types).sort((a, b) => b[1] - a[1]).filter(([type, p]) => p >= 0.05 || type === view.page_type);
  fill($("verdict"), [view.rejection && make("span", "chip bad", `not exported: ${view.rejection}`),
    ...odds.map(([type, p]) => make("span", `chip ${type === view.page_type ? "on" : ""}`, `${type} ${p.toFixed(2)}`))]);
  $("status").textContent = `${view.blocks.length} blocks, ${view.passages.length} passages, model ${view.model}`;
  drawPage();
  treeNodes = new Map();
  fill($("tree"), [treeNode(0)]);
  revealBlock(view.region.block);
  treeNodes.get(view.region.block).open();
  drawRegion();
  drawRemoved();
  drawPixels();
}

// `rowOf` builds a field's row: the labelling page has its own.
function showFields(fields, rowOf = fieldRow) {
  const marks = [], flags = new Map(); // fields that begin in one box share a flag
  fieldRows = fields.map((field) => {
    const boxes = [...boxesOf(field.passages), ...(field.boxes ?? [])], { row, node } = rowOf(field);
    const own = SAME_PLACE.has(field.name) ? [] : boxes.map((box) => drawn(box));
    if (own.length && flags.has(`${boxes[0]}`)) flags.get(`${boxes[0]}`).append(`, ${field.name}`);
    else if (own.length) flags.set(`${boxes[0]}`, own[0].appendChild(flag(field.name, boxes[0])));
    for (const el of [row, ...own]) el.style.setProperty("--hue", hue(field.name));
    row.dataset.field = field.name;
    row.classList.toggle("placed", boxes.length > 0);
    marks.push(own);
    return { row: linked(row, boxes), node, passages: new Set(field.passages) };
  });
  fill(layers.fields, marks.reverse().flat());
  fill($("fields"), fieldRows.map(({ node }) => node));
}

function fieldRow(field) {
  const row = make("summary", "field", make("code", "", field.name),
    make("span", field.value ? "value" : "value none", field.value.slice(0, 300) || "empty"),
    make("span", "source", field.source), meter(field.confidence));
  const rivals = field.rivals.map((one) =>
    linked(make("div", "field rival", make("span"), make("span", "value", one.value), make("span", "source", one.source), meter(one.score)),
      boxesOf(one.passages)));
  return { row, node: make("details", "", row, field.value && make("p", "whole", field.value),
    field.raw && make("p", "note", `The page says: ${field.raw}`),
    rivals.length > 0 && make("p", "note", "The best candidates, with their scores:"), rivals) };
}

// The smallest passage under the pointer, or else the smallest block.
function under(event) {
  const frame = $("page").getBoundingClientRect(), scale = view.width / frame.width;
  const x = (event.clientX - frame.left) * scale, y = (event.clientY - frame.top) * scale;
  const smallest = (parts) => parts.reduce((best, { box, seen }, at) =>
    seen !== false && box[0] <= x && x <= box[2] && box[1] <= y && y <= box[3] &&
    (best < 0 || area(box) <= area(parts[best].box)) ? at : best, -1);
  const passage = smallest(view.passages);
  return passage >= 0 ? { passage, block: view.passages[passage].block } : { block: Math.max(smallest(view.blocks), 0) };
}

function point(target) {
  const key = target && `${target.passage} ${target.block}`;
  if (key === pointedAt) return;
  pointedAt = key;
  for (const row of document.querySelectorAll(".lit")) row.classList.remove("lit");
  if (!target) return light([]);
  const passage = view.passages[target.passage], block = view.blocks[target.block];
  const [left, top, right, bottom] = (passage ?? block).box;
  light([[left, top, right, bottom]]);
  const rows = fieldRows.filter((one) => one.passages.has(target.passage)).map((one) => one.row);
  for (const row of [...rows.reverse(), revealBlock(target.block)]) {
    row.classList.add("lit");
    row.scrollIntoView({ block: "nearest" });
  }
  $("status").textContent = [block.name, `${right - left} × ${bottom - top} at ${left}, ${top}`,
    ...(passage ? [passage.font, `main text ${passage.body.toFixed(2)}`, passage.looks, passage.text.slice(0, 200)] : [])]
    .filter(Boolean).join("  ·  ");
}

function showTab(name) {
  for (const button of $("tabs").children) {
    button.classList.toggle("on", button.dataset.tab === name);
    $(button.dataset.tab).hidden = button.dataset.tab !== name;
  }
}

$("page").addEventListener("mousemove", (event) => view && point(under(event)));
$("page").addEventListener("mouseleave", () => view && point(null));
$("page").addEventListener("click", (event) => view && hooks.click?.(under(event), event));
$("layers").addEventListener("change", () => view && showLayers());
$("tabs").addEventListener("click", (event) => event.target.dataset.tab && showTab(event.target.dataset.tab));
showTab("tree");
