// Draws fields on the page, and ties each to its row.
const SAME_PLACE = new Set(["published_at", "currency", "price_max", "images"]); // drawn by the field that they follow

let placedRows = [];

// Each of `fields` has a `name`, its `row`, its `boxes` and its `passages`, and may have a `flag` other than its name.
function drawFields(fields) {
  const marks = [], flags = new Map(); // fields that begin in one box share a flag
  placedRows = fields.map(({ name, flag: text = name, row, boxes, passages }) => {
    const own = SAME_PLACE.has(name) ? [] : boxes.map((box) => drawn(box)), first = `${boxes[0]}`;
    if (own.length && text && flags.has(first)) flags.get(first).append(`, ${text}`);
    else if (own.length && text) flags.set(first, own[0].appendChild(flag(text, boxes[0])));
    for (const el of [row, ...own]) tinted(el, hue(name));
    row.dataset.field = name;
    row.classList.toggle("placed", boxes.length > 0);
    marks.push(own);
    return { row: linked(row, boxes), passages: new Set(passages) };
  });
  fill(layers.fields, marks.reverse().flat());
}
