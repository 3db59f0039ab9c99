// Going from page to page, and confirming one.
const LOOK_MILLISECONDS = 1000; // an Enter that comes sooner after the last one was meant for the last page
const chooser = named(make("select"), "Page");
let current = 0, statuses = [], confirmableAt = 0;

function listPages() {
  const sign = (page, at) => ({ confirmed: "✓", gone: "gone" })[statuses[at]] ?? page.confidence.toFixed(2);
  fill(chooser, DATA.pages.map((page, at) => make("option", "", `${sign(page, at)}  ${page.name}`)));
  chooser.selectedIndex = current;
}

function turnTo(number) {
  current = number;
  history.replaceState(null, "", `#${encodeURIComponent(DATA.pages[number].name)}`);
  refusals.clear();
  $("scroller").scrollTop = 0;
}

function openPage(number) {
  if (number < 0 || number >= DATA.pages.length) return;
  turnTo(number);
  state = view = null; // no key may act on a page that is not on show
  for (const id of ["page", "fields", "tree", "region", "removed", "url", "verdict", "address", "types"]) fill($(id), []);
  listPages();
  say("Laying out the page…");
  return inTurn(async () => {
    const answer = number === current && (await ask(number));
    if (number !== current) return;
    show(answer);
    if (message.className !== "bad") say("");
  });
}

function show(answer) {
  state = answer;
  statuses = answer.statuses;
  if (answer.view) showPage(answer.view), select(null);
  $("undo").disabled = !state.can_undo;
  $("redo").disabled = !state.can_redo;
  drawAddress();
  drawTypes();
  drawRows();
  listPages();
}

async function confirmPage() {
  if (!state) return;
  if (Date.now() < confirmableAt) return say("This is the next page. Look it over, and then confirm it.", "bad");
  const number = current;
  confirmableAt = Infinity;
  await queue; // a value that is on its way may yet be refused
  const [box, refusal] = [...refusals][0] ?? [];
  if (refusal) say(`Not confirmed. Mend or dismiss ${box} first: ${refusal.error}`, "bad");
  const isConfirmed = !refusal && number === current && (await change({ do: "confirm" })) && number === current;
  const open = statuses.flatMap((status, at) => (status === "open" ? [at] : []));
  if (isConfirmed && open.length) await openPage(open.find((at) => at > number) ?? open[0]);
  else if (isConfirmed) say(`Every page is confirmed. Now run: ${DATA.train}`, "good");
  else if (state?.needs_address && !refusal) $("address").querySelector("input").focus();
  confirmableAt = isConfirmed && open.length ? Date.now() + LOOK_MILLISECONDS : 0;
}

// A reload comes back to the same page, at the same height.
async function resume() {
  const number = DATA.pages.findIndex((page) => `#${encodeURIComponent(page.name)}` === location.hash);
  const top = number < 0 ? 0 : Number(sessionStorage.getItem("top"));
  addEventListener("pagehide", () => sessionStorage.setItem("top", $("scroller").scrollTop));
  await openPage(Math.max(number, 0));
  $("scroller").scrollTop = top;
}
