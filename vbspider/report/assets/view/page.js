// The page's screenshot, with a layer of boxes for each thing to show on it.
function drawPage() {
  const { tiles, tile, height: shot } = view.screenshot;
  height = view.passages.reduce((most, one) => (one.seen ? Math.max(most, one.box[3]) : most), shot);
  const pictures = tiles.map((data, number) => {
    const image = placed(make("img"), [0, number * tile, view.width, Math.min((number + 1) * tile, shot)]);
    return Object.assign(image, { src: `data:image/webp;base64,${data}`, alt: "", draggable: false });
  });
  const unpainted = view.passages.filter((one) => one.seen && one.box[1] >= shot);
  layers = {
    ground: [...view.pictures.filter(({ box }) => area(box)).map(({ box }) => drawn(box, "picture")),
      ...unpainted.map((one) => drawn(one.box, "unpainted", one.text))],
    blocks: view.blocks.slice(1).filter((block) => area(block.box)).map((block) => drawn(block.box)),
    region: [drawn(view.region.box, "", make("span", "flag", "main region"))],
    pixels: (view.pixels?.verdicts ?? []).map((one) => tinted(drawn(one.box), KINDS[one.kind])),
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
  drawTree();
  drawRegion();
  drawRemoved();
  drawPixels();
}
