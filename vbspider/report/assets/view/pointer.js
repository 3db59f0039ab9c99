// What is under the pointer lights its row and its place in the tree.
const hooks = { treeClick: null };
let pointedAt = null;

const holds = ([left, top, right, bottom], [x, y]) => left <= x && x <= right && top <= y && y <= bottom;

// In the pixels of the page's layout.
function spotOf(event) {
  const frame = $("page").getBoundingClientRect(), scale = view.width / frame.width;
  return [(event.clientX - frame.left) * scale, (event.clientY - frame.top) * scale];
}

const smallestAt = (parts, spot) => parts.reduce((best, { box, seen }, at) =>
  seen !== false && holds(box, spot) && (best < 0 || area(box) <= area(parts[best].box)) ? at : best, -1);

// The smallest passage under the pointer, or else the smallest block.
function under(event) {
  const spot = spotOf(event), passage = smallestAt(view.passages, spot);
  return passage >= 0 ? { passage, block: view.passages[passage].block } : { block: Math.max(smallestAt(view.blocks, spot), 0) };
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
  const rows = placedRows.filter((one) => one.passages.has(target.passage)).map((one) => one.row);
  for (const row of [...rows.reverse(), revealBlock(target.block)]) {
    row.classList.add("lit");
    if (!row.closest(".editing")) row.scrollIntoView({ block: "nearest" }); // a row must not move away before it is clicked
  }
  $("status").textContent = [block.name, `${right - left} × ${bottom - top} at ${left}, ${top}`,
    ...(passage ? [passage.font, `main text ${passage.body.toFixed(2)}`, passage.looks, passage.text.slice(0, 200)] : [])]
    .filter(Boolean).join("  ·  ");
}
