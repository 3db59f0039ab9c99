// Draws the tables of evaluation/tables.py, with their plots.
function svg(tag, attributes, ...children) {
  const el = document.createElementNS("http://www.w3.org/2000/svg", tag);
  for (const [name, value] of Object.entries(attributes)) el.setAttribute(name, value);
  return fill(el, children.flat());
}

function bar([share, low = share, high = share]) {
  const WIDTH = 220, line = (from, to, name) => svg("line", { x1: from * WIDTH, x2: to * WIDTH, y1: 6, y2: 6, class: name });
  return svg("svg", { width: WIDTH, height: 12 }, line(0, 1, "axis"), line(low, high, "interval"),
    svg("circle", { cx: share * WIDTH, cy: 6, r: 3.5, class: "dot" }));
}

// A well calibrated field follows the diagonal. A dot's area is its number of answers.
function reliability([name, bands]) {
  const SIDE = 130, total = bands.reduce((sum, band) => sum + band.n, 0);
  const points = bands.map((band) => [band.confidence * SIDE, (1 - band.right) * SIDE]);
  return make("figure", "", make("figcaption", "", make("code", "", name)), svg("svg", { width: SIDE + 8, height: SIDE + 24, viewBox: `-4 -8 ${SIDE + 8} ${SIDE + 24}` },
    svg("path", { d: `M0 ${SIDE}V0H${SIDE}V${SIDE}H0L${SIDE} 0`, class: "axis" }),
    svg("polyline", { points: points.join(" "), class: "curve" }),
    points.map(([cx, cy], i) => svg("circle", { cx, cy, r: 1.5 + 5 * Math.sqrt(bands[i].n / total), class: "dot" })),
    svg("text", { x: 3, y: 11 }, "↑ right"), svg("text", { x: SIDE, y: SIDE + 12, "text-anchor": "end" }, "confidence →")));
}

const anchorOf = (field) => `failures-${encodeURIComponent(field)}`;

// A field's score leads to the pages on which it fails.
function failuresLink(field, count) {
  const el = link(`${count} failing`, `#${anchorOf(field)}`);
  el.addEventListener("click", () => ($(anchorOf(field)).open = true));
  return el;
}

for (const { title, head, rows, bars, curves, links, folded, failing, failures_of: field } of DATA) {
  const lines = rows.map((cells, i) => tableRow([...cells, ...(bars[i] ? [bar(bars[i])] : []),
    ...(links[i] ? [link("report", links[i])] : []),
    ...(Object.hasOwn(failing, cells[0]) ? [failuresLink(cells[0], failing[cells[0]])] : [])]));
  const table = make("table", field ? "failures" : "", tableRow(bars.length ? [...head, "from 0 to 1"] : head, "th"), lines);
  if (field) {
    if (!document.querySelector(".failures")) $("evaluation").append(make("h2", "", "Failing pages of each field"));
    $("evaluation").append(Object.assign(make("details", "", make("summary", "", title), table), { id: anchorOf(field) }));
  } else {
    $("evaluation").append(make("h2", "", title), ...Object.entries(curves).map(reliability),
      folded ? make("details", "", make("summary", "", `${rows.length} rows`), table) : table);
  }
}
