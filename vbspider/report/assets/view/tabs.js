// The tabs beside the tree: the main region, what the block rules removed, and the pixel path's verdicts.
const RULES = {
  small: ["Rule 1: too small", "No wider or taller than the root font. Its text joins the block around it."],
  merged: ["Rule 2: only child", "Merged with its parent."],
  no_text: ["Rule 3: no text", "Elements that hold nothing at all are left out during layout, and not listed."],
  invisible: ["Rule 4: invisible", "Hidden, transparent or clipped away. Its text stays reachable, marked as such."],
  out_of_flow: ["Rule 5: out of the flow", "Fixed or absolute. Its text joins the block around it."],
  wall: ["Walls", "A fixed layer over the page. Its text is dropped, and the screenshot is taken without it."],
};
const KINDS = { title: 350, body: 150, image: 28, link: 220, other: 290 }; // the pixel path's, with their hues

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
    const summary = make("summary", "node", tinted(make("strong", "kind", kind), KINDS[kind]), make("span", "", `${own.length}`));
    const rows = own.map((one) => linked(make("div", "node", make("code", "", one.score.toFixed(2)),
      make("span", "", view.passages[one.passage]?.text.slice(0, 90) ?? "picture")), [one.box]));
    return make("details", "", linked(summary, own.map((one) => one.box)), rows);
  });
  const effect = weight ? `It makes up ${weight} of the scores for title and main text.` : "It did not change the fields.";
  fill($("pixels"), [...groups, make("p", "note", `What each block looks like in the screenshot alone. ${effect}`)]);
}

function showTab(name) {
  for (const button of $("tabs").children) {
    button.classList.toggle("on", button.dataset.tab === name);
    $(button.dataset.tab).hidden = button.dataset.tab !== name;
  }
}
