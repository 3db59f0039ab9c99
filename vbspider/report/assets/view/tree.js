// The block tree.
let treeNodes;

// A branch is built when it is first opened: a page may have tens of thousands of blocks.
function treeNode(index) {
  const block = view.blocks[index], [first, last] = block.range;
  const text = last > first ? view.passages[first].text.slice(0, 90) : (block.alt ?? "");
  const label = [make("code", "", block.name), index === view.region.block && make("b", "", "main region"), make("span", "", text)];
  const row = linked(make(block.children.length ? "summary" : "div", "node", label), [block.box]);
  row.addEventListener("click", (event) => hooks.treeClick?.(index, event));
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

function drawTree() {
  treeNodes = new Map();
  fill($("tree"), [treeNode(0)]);
  revealBlock(view.region.block);
  treeNodes.get(view.region.block).open();
}
