// Draws the data of cli/map.py.
const OUTCOMES = { thing: "Things", index: "Indexes", other: "Other pages", repeat: "Repeats", dead_end: "Dead ends" };
const counted = (count, noun) => `${count} ${noun}${count === 1 ? "" : "s"}`;

function address(url) {
  let text = url;
  try { text = decodeURI(url); } catch { /* its escapes are not UTF-8 */ }
  return /^https?:/.test(url) ? link(text, url) : text;
}

function crawl({ page_type: type, things, allow, deny, command }) {
  return make("div", "", make("h3", "", `${type}: ${things} found`), make("pre", "", command),
    !allow.length && make("p", "note", "No --allow: the addresses that were seen are too few or too varied for one to be safe."),
    !deny.length && make("p", "note", "No --deny: no address pattern proved to be waste."));
}

function template({ page_type: type, fits, things, pages, examples, coverage }) {
  const fields = Object.entries(coverage), empty = fields.filter(([, share]) => !share).map(([name]) => name);
  const filled = fields.filter(([, share]) => share).sort((a, b) => b[1] - a[1]);
  const title = make("summary", "", `${type}: ${counted(pages, "page")}`, !fits && " of no template");
  return Object.assign(make("details", "template", title,
    make("ul", "", examples.map((one) => make("li", "", one.title.slice(0, 200), " ", address(one.url)))),
    make("div", "coverage", filled.map(([name, share]) => make("div", "", make("code", "", name), meter(share)))),
    empty.length > 0 && make("p", "note", `Always empty: ${empty.join(", ")}`)), { open: things });
}

function pattern({ form, regex, counts, examples, denied }) {
  const more = make("details", "", make("summary", "", make("code", "", form)),
    make("ul", "", examples.map((url) => make("li", "", address(url)))), make("pre", "", regex));
  return tableRow([more, ...Object.keys(OUTCOMES).map((name) => `${counts[name] ?? ""}`), denied && make("span", "bad", "deny")]);
}

document.title = `vbspider map: ${DATA.url}`;
fill($("summary"), [address(DATA.url), `: ${counted(DATA.fetched, "page")} fetched. `,
  DATA.complete ? "The crawl came to its end." : "The site has more, so this is a sample. --max-pages takes a larger one."]);
fill($("crawls"), DATA.crawls.length ? DATA.crawls.map(crawl) : [make("p", "", "No article, product, paper or thread was found.")]);
fill($("templates"), DATA.templates.map(template));
fill($("patterns"), [tableRow(["Pattern", ...Object.values(OUTCOMES), ""], "th"), ...DATA.patterns.map(pattern)]);
