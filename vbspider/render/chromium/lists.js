// Runs in an isolated world. Finds the page's lists by their looks, and remembers each row that they have shown: a
// virtual list, a long thread and a pager all take rows away again.
() => {
  const FEWEST = 3, SHORTEST = 8; // rows of a list, and characters of a row
  const LARGEST = 0.7; // of their text: siblings of which one holds more are the parts of a page, and no list
  const FRAME = "nav, body > header, footer, aside, [role=navigation], select, svg, pre, script, style, template";
  const TEXT = "p, h1, h2, h3, h4, h5, h6, span, script, style, template";
  const lists = new Map(); // by the tags and classes that lead to one, since a script may replace its element
  const rowOf = new WeakMap();

  const squeezed = (node) => (node.shadowRoot ?? node).textContent.replace(/\s+/g, "");
  const kinds = (el) => {
    const classes = [...el.classList].filter((name) => !/odd|even|alt|^bg\d/.test(name));
    return (classes.length ? classes : [""]).map((name) => `${el.localName}.${name.replace(/\d+/g, "")}`);
  };
  const isLink = (el) => el.matches("a[href]") && !/^\s*(javascript:|#(?!!?\/)|$)/i.test(el.getAttribute("href"));
  const linksOf = (el) => [el, ...el.querySelectorAll("a[href]")].filter((one) => one.matches("a[href]"));

  function longestText(el) {
    const walker = document.createTreeWalker(el.shadowRoot ?? el, NodeFilter.SHOW_TEXT);
    let best = null;
    for (let node; (node = walker.nextNode()); ) {
      if (node.data.trim().length > (best?.data.trim().length ?? 0) && !node.parentElement?.matches("script, style")) best = node;
    }
    return best;
  }

  // The kind of the element's rows, if it is a list.
  function rowKind(el) {
    if (el.childElementCount < FEWEST) return;
    const sizes = new Map();
    for (const child of el.children) {
      const size = child.matches(TEXT) ? 0 : squeezed(child).length;
      if (size >= SHORTEST) for (const kind of kinds(child)) sizes.has(kind) ? sizes.get(kind).push(size) : sizes.set(kind, [size]);
    }
    const [kind, rows] = [...sizes].reduce((most, one) => (one[1].length > most[1].length ? one : most), ["", []]);
    const total = rows.reduce((sum, size) => sum + size, 0);
    if (rows.length >= FEWEST && rows.every((size) => size < LARGEST * total) && 2 * total > squeezed(el).length) return kind;
  }

  // A row keeps this when its price or its date changes, and loses it when its element is reused for another.
  const addresses = (el) => linksOf(el).map((link) => link.getAttribute("href")).join(" ");
  const keyOf = (el) => `${addresses(el)} ${longestText(el)?.data.trim()} ${linksOf(el).some(isLink) ? "" : squeezed(el).slice(0, 60)}`;

  function note(list) {
    const found = [...list.el.children].filter((el) => kinds(el).includes(list.kind) && squeezed(el).length >= SHORTEST);
    const placed = found.map((el) => [el, el.getBoundingClientRect()]).filter(([, box]) => box.height);
    if (placed.length && getComputedStyle(placed[0][0]).position === "absolute") placed.sort(([, a], [, b]) => a.top - b.top || a.left - b.left);
    const before = list.shown, seen = new Set();
    list.area = placed.reduce((sum, [, box]) => sum + box.width * box.height, 0);
    list.shown = placed.flatMap(([el]) => {
      let key = keyOf(el);
      const earlier = rowOf.get(el), text = squeezed(el), isTwin = seen.has(key);
      while (seen.has(key)) key += "+";
      seen.add(key);
      const isSame = earlier && linksOf(el).some(isLink) && earlier.addresses === addresses(el);
      const row = list.rows.get(key) ?? (isSame ? earlier : {});
      if (row.text !== text) Object.assign(row, { text, copy: el.cloneNode(true), addresses: addresses(el) });
      row.isPlaceholder = isTwin;
      if (isTwin) list.rows.get(key.replace(/\++$/, "")).isPlaceholder = true; // rows that say the same, such as "Loading"
      list.rows.set(key, Object.assign(row, { el }));
      rowOf.set(el, row);
      return row;
    });
    const now = new Set(list.shown);
    list.losesRows ||= before.some((row) => !now.has(row) && !row.isPlaceholder);
  }

  function visit(el, path) {
    const known = lists.get(path), kind = known?.kind ?? rowKind(el);
    if (kind && el.checkVisibility()) {
      const list = known ?? { kind, rows: new Map(), shown: [] };
      lists.set(path, Object.assign(list, { el, isPresent: true }));
      return note(list);
    }
    const counts = {};
    for (const child of (el.shadowRoot ?? el).children) {
      if (child.matches(FRAME) || !(child.childElementCount || child.shadowRoot)) continue;
      const name = kinds(child)[0];
      visit(child, `${path} ${name}${(counts[name] = (counts[name] ?? 0) + 1)}`);
    }
  }

  const present = () => [...lists.values()].filter((list) => list.isPresent && list.shown.length);
  const rowsOf = (list) => {
    const shown = new Set(list.shown);
    return [...new Set(list.rows.values())].filter((row) => !row.isPlaceholder || shown.has(row));
  };
  const isIntact = (row) => squeezed(row.el) === row.text; // its element has not been emptied or reused
  const force = (el, styles) => Object.entries(styles).forEach(([name, value]) => el.style.setProperty(name, value, "important"));

  // Sets all of a list's rows one after another, and makes room for them.
  function refill(list) {
    const { el } = list, rows = rowsOf(list), isPlaced = getComputedStyle(list.shown[0].el).position === "absolute";
    const isGrid = 2 * list.shown[0].el.offsetWidth <= el.offsetWidth, mark = document.createComment("");
    const used = new Set(); // an element may have served several rows
    for (const row of rows) used.add((row.el = isIntact(row) && !used.has(row.el) ? row.el : row.copy));
    const old = [...el.children].filter((child) => kinds(child).includes(list.kind) || !squeezed(child));
    old[0].before(mark);
    for (const child of old) child.remove();
    for (const row of rows) {
      if (isPlaced) force(row.el, { position: "relative", inset: "auto", transform: "none", ...(isGrid && { display: "inline-block" }) });
      mark.before(row.el);
    }
    force(el, { "padding-top": "0", "padding-bottom": "0", transform: "none" });
    for (let outer = el; outer && outer !== document.body; outer = outer.parentElement) {
      force(outer, { height: "auto", "max-height": "none", "min-height": "0", contain: "none", overflow: "visible" });
      if (getComputedStyle(outer).position === "absolute") force(outer, { position: "relative", top: "auto" });
    }
    list.shown = rows;
  }

  return {
    isLink, linksOf, longestText, present, rowsOf, isIntact,
    collect() {
      for (const list of lists.values()) list.isPresent = false;
      if (document.body) visit(document.body, "");
    },
    main: () => present().reduce((most, list) => (most?.area >= list.area ? most : list), null),
    count: () => present().reduce((sum, list) => sum + rowsOf(list).length, 0),
    restore: () => present().filter((list) => list.losesRows && rowsOf(list).length > list.shown.length + 1).forEach(refill),
  };
}
