// Reads the layout of the current document as one JSON string. Both render paths use it; the columns of each table
// are named in vbspider/blocks/snapshot.py. Style reads dominate the cost, so each is made only where it can matter.
(limits, aside = new Map()) => {
  const HIDDEN = 1, TRANSPARENT = 2, ABSOLUTE = 4, FIXED = 8, CLIPS = 16; // boxes
  const AFTER_BREAK = 64, PREFORMATTED = 128; // passages, which also take HIDDEN and TRANSPARENT
  const STRUCK = 1, RAISED = 2; // spans
  const set = (words) => new Set(words.split(" "));
  const SKIPPED = set("script style template head title meta link base svg canvas video audio object embed map " +
    "textarea datalist noembed noframes rp rt annotation annotation-xml source track");
  const BLOCKS = set("address article aside blockquote body caption center dd details dialog div dl dt fieldset " +
    "figcaption figure footer form h1 h2 h3 h4 h5 h6 header hgroup hr html legend li main menu nav ol p pre section " +
    "summary table tbody td tfoot th thead tr ul");
  const NEVER_INLINE = set("li p h1 h2 h3 h4 h5 h6 td th tr dt dd pre");
  const KEPT_EMPTY = set("slot td th"); // an empty cell holds its column
  const SPACE = /[\s\u200b]+/g, ODD_SPACE = /[^\S ]|\u200b|  /;
  const INK = /[^\s\u200b-\u200d]/, INNER_NEWLINE = /\S\s*\n\s*\S/, DIGIT = /\d/;
  const WORD_END = /[\p{L}\d.]/u, WORD_START = /^[\p{L}\d]/u, ANCHOR_MARK = /^\s*[¶#§🔗]\s*$/u;
  // Text meets like this, at the bar, only where a style had parted it: "Ann|Lee", "J|Lee", "oak|90 cm", "2019|12:44".
  const SEAM = /[\p{Ll}\d]\|\p{Lu}|\|\p{Lu}\p{Ll}|\p{Ll}{3}\|\d|\|\d\d?:\d\d/u;
  const SCRIPT_DATE = /["'](?:date_?published|(?:first_?)?publish(?:ed)?_?(?:at|date|time|on)|publication_?date|pub_?(?:date|time))\\?["']\s*:\s*\\?["']?([^"'\\}]{8,40})/i;
  const SEEN = { opacityProperty: true, visibilityProperty: true };
  const NAMING = ["id", "role", "rel", "data-testid"];
  const LAZY = ["data-src", "data-original", "data-lazy-src", "data-lazyload", "data-lazy", "data-url", "src"];

  const boxes = [], passages = [], spans = [], links = [], images = [], fonts = [], fontIndex = new Map();
  const range = document.createRange();
  let elements = 0, ink = 0, linkInk = 0, dx = scrollX, dy = scrollY;
  let run = null; // the passage being collected
  let open = []; // inline elements around the current node, outermost first
  let afterBreak = false, inLink = 0;

  const attribute = (el, name) => aside.get(el)?.[name] ?? el.getAttribute(name);
  const names = (el) => {
    const given = el.getAttributeNames();
    if (!given.length) return "";
    let text = given.includes("class") ? el.getAttribute("class").slice(0, 160) : "";
    if (text && given.length === 1) return text;
    for (const name of NAMING) {
      const value = given.includes(name) && el.getAttribute(name);
      if (value) text += " " + value.slice(0, 60);
    }
    if (given.includes("disabled") && el.disabled === true) text += " disabled";
    const property = given.includes("itemprop") && el.getAttribute("itemprop");
    return property ? text + " @" + property.replace(SPACE, " @") : text;
  };
  const place = (row, at, rect) => {
    row[at] = Math.round(rect.left + dx);
    row[at + 1] = Math.round(rect.top + dy);
    row[at + 2] = Math.round(rect.right + dx);
    row[at + 3] = Math.round(rect.bottom + dy);
  };
  const font = (style) => {
    const key = style.fontSize + "|" + style.fontWeight + "|" + style.fontStyle + "|" + style.color + "|" + style.textAlign;
    let index = fontIndex.get(key);
    if (index === undefined) {
      const [size, weight, slant, colour, align] = key.split("|");
      index = fonts.push([parseFloat(size) || 0, +weight || 400, slant !== "normal", colour, align]) - 1;
      fontIndex.set(key, index);
    }
    return index;
  };

  function addText(text, node, el, style, box, hidden, pre) {
    if (text.includes("\xad")) text = text.replaceAll("\xad", ""); // a soft hyphen is no part of its word
    if (!pre) {
      if (ODD_SPACE.test(text)) text = text.replace(SPACE, " ");
      if (text[0] === " " && (!run || run.space)) text = text.slice(1);
      if (!text) return;
    }
    if (!run) {
      if (pre && !INK.test(text)) return;
      const flags = (hidden ? HIDDEN : 0) | (afterBreak ? AFTER_BREAK : 0) | (pre ? PREFORMATTED : 0);
      const row = [box, "", 0, 0, 0, 0, -1, flags];
      run = { row, index: passages.push(row) - 1, text: "", first: node, last: node, most: 0, el, style, space: false };
      for (const span of open) span.start = 0;
      afterBreak = false;
    }
    run.text += text;
    run.last = node;
    run.space = text[text.length - 1] === " ";
    ink += text.length;
    if (inLink) linkInk += text.length;
    if (text.length > run.most) {
      run.most = text.length;
      run.el = el;
      run.inline = open.at(-1)?.el === el; // then its span says whether it is struck
      run.style = style;
    }
  }

  function addGap() {
    if (run && !run.space) {
      run.text += " ";
      run.space = true;
    }
  }

  // Two inline elements that touch in the markup may be set apart by their styles, as a given name and a surname are.
  function standsApart(el, style) {
    const other = el.previousSibling;
    if (!style || !run || run.space || other?.nodeType !== 1 || !WORD_END.test(run.text.slice(-1))) return false;
    const text = el.textContent;
    if (!WORD_START.test(text)) return false;
    if (SEAM.test(`${run.text.slice(-3)}|${text.slice(0, 5)}`)) return true;
    const before = getComputedStyle(other);
    return parseFloat(before.marginRight) + parseFloat(before.paddingRight) + parseFloat(style.marginLeft) + parseFloat(style.paddingLeft) > 2;
  }

  function addSpan(span) {
    if (!run) return;
    const end = run.text.length - (run.space ? 1 : 0), { el, tag, style, start } = span;
    if (end <= start) return;
    let flags = tag === "del" || tag === "s" || tag === "strike" ? STRUCK : tag === "sup" ? RAISED : 0, size = 0;
    if (style && end - start < 40 && DIGIT.test(run.text.slice(start, end))) {
      size = parseFloat(style.fontSize) || 0;
      if (style.textDecorationLine.includes("line-through")) flags |= STRUCK;
      if (end - start <= 3 && /super|top/.test(style.verticalAlign)) flags |= RAISED;
    }
    const value = tag === "a" ? el.getAttribute("href") : null;
    const hint = el.getAttribute("datetime") || (end - start < 40 && el.getAttribute("title")) || "";
    spans.push([run.index, start, end, tag, names(el), value || "", hint.slice(0, 80), size, flags]);
  }

  // `whole`: the passage is all of its box, whose rectangle then serves for both.
  function endRun(whole) {
    if (!run) return;
    for (let i = open.length - 1; i >= 0; i--) addSpan(open[i]);
    const { row, style, el } = run;
    row[1] = run.text.trimEnd();
    if (style) {
      row[6] = font(style);
      if (!el.checkVisibility(SEEN) && style.display !== "contents") row[7] |= TRANSPARENT;
      if (row[1].length < 40 && !run.inline && DIGIT.test(row[1]) && style.textDecorationLine.includes("line-through")) {
        spans.push([run.index, 0, row[1].length, "s", "", "", "", 0, STRUCK]);
      }
      if (whole) place(row, 2, whole);
      else {
        range.setStartBefore(run.first);
        range.setEndAfter(run.last);
        place(row, 2, range.getBoundingClientRect());
      }
    }
    run = null;
  }

  function addImage(el, box, hidden) {
    const widest = (attribute(el, "data-srcset") || attribute(el, "srcset") || "").trim().split(/,\s+/).pop();
    const source = [...LAZY.map((name) => attribute(el, name)), widest.split(" ")[0]]
      .find((value) => value && !value.startsWith("data:"));
    const row = [box, passages.length, (source || "").trim(), (attribute(el, "alt") || "").slice(0, 200), names(el),
      0, 0, 0, 0, hidden ? HIDDEN : 0];
    if (!hidden) place(row, 5, el.getBoundingClientRect());
    images.push(row);
  }

  function child(node, el, style, box, hidden, pre, row, folded, depth) {
    const type = node.nodeType;
    if (type === 1) element(node, box, hidden, pre, row, folded, depth + 1);
    else if (type === 3) {
      const text = node.data;
      if (!run && !INK.test(text)) return;
      if (!pre && style && text.includes("\n") && INNER_NEWLINE.test(text) && style.whiteSpaceCollapse !== "collapse") {
        text.split("\n").forEach((line, number) => {
          if (number) lineBreak();
          addText(line, node, el, style, box, hidden, false);
        });
      } else addText(text, node, el, style, box, hidden, pre);
    }
  }

  function children(el, first, tag, style, display, box, hidden, pre, depth) {
    const row = style !== null && (display.includes("flex") || display.includes("grid"));
    const folded = tag === "details" && !el.open, assigned = tag === "slot" ? el.assignedNodes() : null;
    if (assigned?.length) for (const node of assigned) child(node, el, style, box, hidden, pre, row, folded, depth);
    else for (let node = first; node; node = node.nextSibling) child(node, el, style, box, hidden, pre, row, folded, depth);
  }

  function lineBreak() {
    afterBreak = run !== null; // a second break in a row starts a paragraph
    endRun();
  }

  function frame(el, box, depth) {
    const body = el.contentDocument?.body; // null across origins
    if (!body || !el.checkVisibility()) return;
    const rect = el.getBoundingClientRect();
    dx += rect.left, dy += rect.top;
    element(body, box, false, false, false, false, depth + 1);
    dx -= rect.left, dy -= rect.top;
  }

  function element(el, box, hidden, pre, inRow, folded, depth) {
    if (++elements > limits.elements) throw new RangeError(`vb-limit: more than ${limits.elements} elements`);
    const tag = el.localName;
    if (SKIPPED.has(tag)) return;
    if (tag === "br") return pre ? addText("\n", el, el, null, box, hidden, true) : lineBreak();
    if (tag === "img") return addImage(el, box, hidden);
    if (tag === "iframe" || tag === "frame") return frame(el, box, depth);
    if (tag === "input" || tag === "select") {
      const label = tag === "input" && (el.type === "submit" || el.type === "button") && el.value;
      if (!label || hidden) return;
      addGap();
      const span = { el, tag: "button", style: null, start: run ? run.text.length : 0 };
      addText(label, el, el, getComputedStyle(el), box, false, false);
      addSpan(span);
      return addGap();
    }
    const shadow = el.shadowRoot, first = (shadow || el).firstChild;
    if (!first && !shadow && !KEPT_EMPTY.has(tag)) return BLOCKS.has(tag) && !pre ? endRun() : undefined;
    if (depth > limits.depth) throw new RangeError(`vb-limit: elements nested deeper than ${limits.depth}`);

    // Inside a hidden element the browser has no styles ready, and tags say enough.
    let style = hidden ? null : getComputedStyle(el);
    const display = style ? style.display : BLOCKS.has(tag) ? "block" : "inline";
    const hides = display === "none" || (folded && style !== null && tag !== "summary");
    if (hides) {
      if (pre) return;
      style = null;
      hidden = true;
    }
    const position = style && display !== "inline" ? style.position : "static";
    const placed = position === "absolute" ? ABSOLUTE : position === "fixed" ? FIXED : 0;
    let inline = pre || (!hides && !placed && !NEVER_INLINE.has(tag) && (display === "inline" || display === "contents"));
    let spaced = false;
    if (!inline && !hides && !BLOCKS.has(tag)) {
      // A span that is a box only to sit in a row, such as a flex item or a drop cap, is still part of its line.
      if (placed) inline = spaced = run !== null && /^\s*[.,]?\d\d\s*$/.test(el.textContent) && el.offsetWidth > 4;
      else if (display.startsWith("inline") || display === "math" || display.startsWith("ruby")) inline = true;
      else if (inRow || style.float !== "none") {
        inline = !inRow || !getComputedStyle(el.parentElement || el).flexDirection.startsWith("column");
        inline &&= el.offsetHeight < 60;
        spaced = inRow || el.textContent.length > 2;
      }
    }

    const href = tag === "a" && el.getAttribute("href");
    if (href && href[0] === "#" && !pre && ANCHOR_MARK.test(el.textContent)) return; // a heading's link to itself
    const before = passages.length - (run ? 1 : 0);
    if (href) inLink++;
    if (inline) {
      if (spaced || tag === "button" || (!pre && tag !== "sup" && tag !== "sub" && standsApart(el, style))) addGap();
      const span = { el, tag, style, start: run ? run.text.length : 0 };
      open.push(span);
      children(el, first, tag, style, display, box, hidden, pre, depth);
      if (pre && BLOCKS.has(tag) && run && !run.text.endsWith("\n")) run.text += "\n";
      open.pop();
      addSpan(span);
      if (spaced || tag === "button") addGap();
    } else block(el, first, tag, style, display, box, hidden, hides, placed, depth);
    if (href) {
      inLink--;
      if (href[0] !== "#") links.push([href, passages.length > before ? before : -1]);
    }
  }

  function block(el, first, tag, style, display, parent, hidden, hides, placed, depth) {
    // What is hidden or out of the flow does not break the line that it stands in.
    const apart = hides || placed;
    if (!apart) endRun();
    const outer = run, outerOpen = open, start = [boxes.length, passages.length, spans.length, images.length];
    const inkBefore = ink, linkInkBefore = linkInk, linksBefore = links.length;
    run = null;
    afterBreak = false;
    open = apart ? [] : open.slice(-4);
    if (tag === "a" || tag === "time" || tag === "button") open.push({ el, tag, style, start: 0 });
    const row = [parent, tag, "", 0, 0, 0, 0, placed | (hidden ? HIDDEN : 0), ""];
    const index = boxes.push(row) - 1;
    children(el, first, tag, style, display, index, hidden, tag === "pre", depth);
    const empty = passages.length === start[1] && images.length === start[3];
    const rect = style && !empty && display !== "contents" ? el.getBoundingClientRect() : null;
    endRun(passages.length === start[1] + 1 && images.length === start[3] && rect);
    run = outer;
    open = outerOpen;
    afterBreak = false;
    if (parent >= 0 && ((empty && !KEPT_EMPTY.has(tag)) || (hides && 2 * (linkInk - linkInkBefore) > ink - inkBefore))) {
      // Nothing to read, or a closed menu: only its links are of use.
      [boxes.length, passages.length, spans.length, images.length] = start;
      for (let i = linksBefore; i < links.length; i++) links[i][1] = -1;
      ink = inkBefore, linkInk = linkInkBefore;
      return;
    }
    row[2] = names(el);
    if (!rect) return;
    place(row, 3, rect);
    if (/hidden|clip/.test(style.overflowY)) row[7] |= CLIPS;
    if (placed && (style.clip !== "auto" || style.clipPath === "inset(50%)") && rect.width <= 2) row[7] |= CLIPS;
    const background = style.backgroundColor;
    if (background !== "rgba(0, 0, 0, 0)") row[8] = background;
  }

  function microdata() {
    const rows = [];
    for (const el of document.querySelectorAll("[itemprop]:not([itemscope], [itemprop=articleBody])")) {
      if (rows.length >= 400) break;
      const scope = el.parentElement?.closest("[itemscope]");
      const type = (scope?.getAttribute("itemtype") || "").trim().split("/").pop();
      const property = el.getAttribute("itemprop");
      const address = el.localName === "a" && property !== "url" && property !== "availability" ? null : attribute(el, "href");
      const value = attribute(el, "content") ?? attribute(el, "datetime") ?? address ?? attribute(el, "src") ?? el.textContent;
      rows.push([type, scope?.getAttribute("itemprop") || "", property, value.replace(SPACE, " ").trim().slice(0, 5000)]);
    }
    return rows;
  }

  // Pages built by a framework often carry their date only in the data that it starts from.
  function scriptDate() {
    for (const script of document.querySelectorAll("script:not([src])")) {
      const found = SCRIPT_DATE.exec(script.textContent.slice(0, 200000));
      if (found) return found[1];
    }
    return "";
  }

  function head() {
    const all = (selector) => Array.from(document.querySelectorAll(selector));
    const key = (el) => el.getAttribute("property") || el.name || el.getAttribute("itemprop") || el.httpEquiv;
    return {
      title: document.title,
      base: document.querySelector("base[href]")?.getAttribute("href") || "",
      lang: root.getAttribute("lang") || root.getAttribute("xml:lang") || "",
      meta: all("meta[content]:not(body [itemscope] [itemprop])").filter(key)
        .map((el) => [key(el).toLowerCase(), el.getAttribute("content").slice(0, 5000)]),
      links: all("link[rel=canonical i], link[rel=next i], link[rel=image_src i], link[rel=alternate i][type*=xml]")
        .map((el) => [el.getAttribute("rel").toLowerCase(), el.getAttribute("href") || ""]),
      jsonld: all('script[type*="ld+json" i]').map((el) => el.textContent),
      microdata: microdata(),
      script_date: document.querySelector("meta[property$=published_time]") ? "" : scriptDate(),
    };
  }

  const root = document.documentElement;
  element(root, -1, false, false, false, false, 0);
  const page = {
    width: innerWidth,
    viewport_height: innerHeight,
    root_font_size: parseFloat(getComputedStyle(root).fontSize) || 16,
    elements,
    stylesheets: document.styleSheets.length + document.adoptedStyleSheets.length,
  };
  // A lone surrogate, such as half an emoji cut by `slice`, is not text that Python can encode.
  const text = JSON.stringify({ page, head: head(), boxes, passages, spans, links, images, fonts });
  return text.includes("\\ud") ? JSON.stringify(JSON.parse(text), (_, v) => (typeof v === "string" ? v.toWellFormed() : v)) : text;
}
