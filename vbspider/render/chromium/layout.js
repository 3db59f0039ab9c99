// Reads the layout of the current document as one JSON string. Both render paths use it; the columns of each table
// are named in vbspider/blocks/layout.py. Style reads dominate the cost, so each is made only where it can matter.
// VOCABULARY is ../vocabulary.toml. ../markup/ takes the same steps without a browser: change the two together.
(limits, aside = new Map()) => {
  const HIDDEN = 1, TRANSPARENT = 2, ABSOLUTE = 4, FIXED = 8, CLIPS = 16, HIDES = 32, ANCHORED = 4096; // boxes
  const AFTER_BREAK = 64, PREFORMATTED = 128, AFTER_RULE = 2048; // passages, which also take HIDDEN and TRANSPARENT
  const STRUCK = 1, RAISED = 2, LOWERED = 4, NUDGED = 8, UNSEEN = 16, UNSELECTABLE = 32, PLACED = 64; // spans
  const TOGGLE = 128, MATHML = 256, DISPLAYED = 512;
  const words = (name) => VOCABULARY.words[name].split(/\s+/), set = (name) => new Set(words(name));
  const pattern = (name) => new RegExp(VOCABULARY.patterns[name], "i"), SELECTORS = VOCABULARY.selectors;
  const SKIPPED = set("skipped"), BLOCKS = set("blocks"), NEVER_INLINE = set("never_inline"), KEPT_EMPTY = set("kept_empty");
  const KEPT_ATTRIBUTES = set("kept_attributes"), TOGGLING = set("toggling"), TARGETING = words("targeting");
  const NAMING = words("naming"), LAZY = words("lazy"), RATING_HOLDERS = words("rating_holders");
  const PLACEHOLDER = pattern("placeholder"), IMAGE_FILE = pattern("image_file"), SCRIPT_DATE = pattern("script_date");
  const ANIMATING = pattern("animating"), CODE_NAME = pattern("code_name"), NOTICE = pattern("notice"), STRUCTURED = SELECTORS.structured;
  const SPACE = /[\s\u200b]+/g, ODD_SPACE = /[^\S ]|\u200b|  /;
  const INK = /[^\s\u200b-\u200d]/, INNER_NEWLINE = /\S\s*\n\s*\S/, DIGIT = /\d/;
  const WORD_END = /[\p{L}\d.]/u, WORD_START = /^[\p{L}\d]/u, ANCHOR_MARK = /^\s*[¶#§🔗◆\ue000-\uf8ff]\s*$/u;
  // Text meets like this, at the bar, only where a style had parted it: "Ann|Lee", "J|Lee", "oak|90 cm", "2019|12:44".
  const SEAM = /[\p{Ll}\d]\|\p{Lu}|\|\p{Lu}\p{Ll}|\p{Ll}{3}\|\d|\|\d\d?:\d\d/u;
  const SEEN = { opacityProperty: true, visibilityProperty: true };
  const NUMBERS = /^[\d\s.:|]+$/;

  const boxes = [], passages = [], spans = [], links = [], images = [], fonts = [], fontIndex = new Map();
  const controls = [], iconLinks = [], formulas = new Set(document.querySelectorAll(SELECTORS.formulas));
  const stars = [], raters = new Set(document.querySelectorAll(SELECTORS.raters));
  const range = document.createRange();
  let elements = 0, ink = 0, linkInk = 0, dx = scrollX, dy = scrollY;
  let run = null; // the passage being collected
  let open = []; // inline elements around the current node, outermost first
  let afterBreak = false, afterRule = false, inLink = 0, spansRows = false;
  let indent = ""; // of the first line of code, until its passage begins
  let openers = null; // id -> the element that points at it

  const attribute = (el, name) => aside.get(el)?.[name] ?? el.getAttribute(name);
  const brief = (text) => (text || "").slice(0, 400).replace(SPACE, " ").trim().slice(0, 80);
  const keptEmpty = (tag) => KEPT_EMPTY.has(tag) || (spansRows && tag === "tr"); // a rowspan counts empty rows too
  const names = (el, given = el.getAttributeNames()) => {
    if (!given.length) return "";
    let text = given.includes("class") ? el.getAttribute("class").slice(0, 160) : "";
    if (text && given.length === 1) return text;
    for (const name of NAMING) {
      const value = given.includes(name) && el.getAttribute(name);
      if (value) text += " " + value.slice(0, 60);
    }
    const disabled = given.includes("aria-disabled") && el.getAttribute("aria-disabled") === "true";
    if (disabled || (given.includes("disabled") && el.disabled === true)) text += " disabled";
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

  // A reader sees where an animation ends, such as text that has faded in. One that never ends is taken off.
  function finishAnimations(tree) {
    for (const animation of tree.getAnimations()) {
      try {
        animation.finish();
      } catch {
        animation.cancel();
      }
    }
  }

  function addText(text, node, el, style, box, hidden, pre) {
    if (text.includes("\xad")) text = text.replaceAll("\xad", ""); // a soft hyphen is no part of its word
    if (!pre) {
      if (ODD_SPACE.test(text)) text = text.replace(SPACE, " ");
      if (text[0] === " " && (!run || run.space)) text = text.slice(1);
      if (!text) return;
    }
    if (!run) {
      if (pre && !INK.test(text)) return void (indent = (indent + text).split("\n").pop());
      const flags = (hidden ? HIDDEN : 0) | (afterBreak ? AFTER_BREAK : 0) | (pre ? PREFORMATTED : 0) | (afterRule ? AFTER_RULE : 0);
      const row = [box, "", 0, 0, 0, 0, -1, flags];
      run = { row, index: passages.push(row) - 1, text: "", first: node, last: node, most: 0, el, style, space: false };
      if (pre) run.text = indent;
      for (const span of open) span.start = 0;
      indent = "";
      afterBreak = afterRule = false;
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

  // How a style lifts or drops a few characters from their line.
  function shift(style) {
    const align = style.verticalAlign;
    if (align === "super") return RAISED;
    if (align === "sub") return LOWERED;
    if (align.endsWith("top")) return RAISED | NUDGED;
    const up = align === "baseline" && style.position === "relative" ? -parseFloat(style.top) : parseFloat(align);
    return up > 2 ? RAISED | NUDGED : up < -2 ? LOWERED | NUDGED : 0;
  }

  function addSpan(span) {
    if (!run) return;
    const pre = run.row[7] & PREFORMATTED, end = run.text.length - (run.space && !pre ? 1 : 0), { el, tag, style, start } = span;
    if (end <= start) return;
    const given = el.getAttributeNames(), length = end - start;
    let flags = tag === "del" || tag === "s" || tag === "strike" ? STRUCK : tag === "sup" ? RAISED : tag === "sub" ? LOWERED : 0;
    let size = 0;
    if (given.some((name) => TOGGLING.has(name))) flags |= TOGGLE;
    if (style && pre) {
      if (span.placed) flags |= PLACED;
      const opensLine = !start || run.text[start - 1] === "\n";
      if (opensLine && NUMBERS.test(run.text.slice(start, end)) && style.userSelect === "none") flags |= UNSELECTABLE;
    } else if (style) {
      const numeric = length < 40 && DIGIT.test(run.text.slice(start, end));
      const styled = (given.includes("class") || given.includes("style")) && !(inLink || tag === "a");
      if (tag === "s" && !style.textDecorationLine.includes("line-through")) flags &= ~STRUCK; // it only holds a style
      else if ((numeric || styled) && style.textDecorationLine.includes("line-through")) flags |= STRUCK;
      if (!(flags & (RAISED | LOWERED)) && ((numeric && length <= 3) || (start && length <= 12 && (numeric || styled)))) flags |= shift(style);
      if (numeric || flags & NUDGED) size = parseFloat(style.fontSize) || 0;
      const unseen = styled && style.display !== "contents" &&
        (el.checkVisibility(SEEN) ? !el.firstElementChild && style.fontSize === "0px" : el.parentElement?.checkVisibility(SEEN));
      if (unseen) {
        flags |= UNSEEN;
        if (el.contains(run.el)) run.unseen = el;
      }
    }
    const value = tag === "a" ? el.getAttribute("href") : null;
    const hint = el.getAttribute("datetime") || (end - start < 40 && el.getAttribute("title")) || "";
    spans.push([run.index, start, end, tag, names(el, given), value || "", hint.slice(0, 80), size, flags]);
  }

  // `whole`: the passage is all of its box, whose rectangle then serves for both.
  function endRun(whole) {
    if (!run) return;
    for (let i = open.length - 1; i >= 0; i--) addSpan(open[i]);
    const { row } = run;
    row[1] = run.text.trimEnd();
    // A long tooltip does not speak for the sentence that it is hidden in.
    const around = run.unseen?.contains(run.el) && run.unseen.textContent.trim().length < row[1].length && run.unseen.parentElement;
    const el = around || run.el, style = around ? getComputedStyle(around) : run.style;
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
    let source = [...LAZY.map((name) => attribute(el, name)), widest.split(" ")[0]]
      .find((value) => value && !value.startsWith("data:"));
    if (PLACEHOLDER.test((source || "").slice(-200))) {
      // Each script that loads pictures late has its own attribute for the real address.
      const others = el.getAttributeNames().filter((name) => name !== "alt" && name !== "title").map((name) => el.getAttribute(name));
      source = [widest, ...others].find((value) => IMAGE_FILE.test(value) && !PLACEHOLDER.test(value.slice(0, 500)))?.split(" ")[0] ?? source;
    }
    const pixels = (name) => +/^(\d{1,5})(px)?$/.exec(el.getAttribute(name))?.[1] || 0;
    const row = [box, passages.length, (source || "").trim(), (attribute(el, "alt") || "").slice(0, 200), names(el),
      0, 0, 0, 0, hidden ? HIDDEN : 0, run ? run.text.length : -1, pixels("width"), pixels("height"),
      (inLink && el.closest("a[href]")?.getAttribute("href")) || ""];
    if (!hidden) place(row, 5, el.getBoundingClientRect());
    images.push(row);
  }

  // A typesetter leaves several copies of a formula: one to see, one to hear, and its source. This reads one of them.
  function addFormula(el, tag, box, hidden) {
    const drawn = (node) => /MathJax|MJX/.test(node?.getAttribute("class"));
    if (tag !== "mjx-container" && drawn(el)) {
      const next = el.nextElementSibling;
      if ((drawn(next) ? next.nextElementSibling : next)?.matches('script[type^="math/"]')) return true;
    }
    const math = tag === "math" ? el : el.querySelector("math"), script = tag === "script";
    const tex = script ? (el.type.startsWith("math/mml") ? "" : el.textContent)
      : tag === "img" ? attribute(el, "alt")
      : el.getAttribute("data-tex") || math?.querySelector(SELECTORS.tex)?.textContent ||
        el.querySelector("[data-latex]")?.getAttribute("data-latex");
    const source = tex || (script ? el.textContent : math?.outerHTML || el.getAttribute("data-mathml") || el.querySelector("mjx-math")?.outerHTML);
    if (!source?.trim()) return false;
    const holder = script ? el.parentElement : el, style = hidden || !holder ? null : getComputedStyle(holder);
    if (style?.display === "none" && tag !== "math") return true;
    const displayed = /display/i.test(script ? el.type : el.getAttribute("class")) || (math || el).getAttribute("display") === "block" ||
      el.getAttribute("display") === "true";
    const start = run ? run.text.length : 0;
    addText((tex || math?.textContent || "").trim() || "…", el, holder, style, box, hidden, false);
    const flags = (tex ? 0 : MATHML) | (displayed ? DISPLAYED : 0);
    if (run) spans.push([run.index, start, run.text.length, "math", "", "", "", 0, flags, source]);
    return true;
  }

  // The words of the tab, button or link that points at this element; undefined if nothing does.
  function opener(el) {
    if (!openers) {
      openers = new Map();
      for (const control of document.querySelectorAll(SELECTORS.openers)) {
        for (const name of TARGETING) {
          for (const id of control.getAttribute(name)?.split(/[\s#,]+/) ?? []) if (id && !openers.has(id)) openers.set(id, control);
        }
      }
    }
    const control = openers.get(el.getAttribute("id")) ?? document.getElementById(el.getAttribute("aria-labelledby") || "");
    return control && !el.contains(control) ? brief(control.textContent) : undefined;
  }

  // Attributes that shape a box's text, and for a box that is out of view, what could open it.
  function facts(el, tag, given, closed) {
    let found;
    for (const name of given) {
      if (KEPT_ATTRIBUTES.has(name)) (found ??= {})[name] = el.getAttribute(name).slice(0, 40);
      else if (TOGGLING.has(name)) (found ??= {}).toggle = "";
    }
    if (tag === "pre") {
      const code = el.querySelector("code") ?? el;
      const language = code.getAttribute("data-lang") || code.getAttribute("data-language") || el.getAttribute("lang");
      if (language) (found ??= {})["data-lang"] = language.slice(0, 40);
    }
    if (closed || (given.includes("role") && el.getAttribute("role") === "tabpanel")) {
      const label = given.includes("id") || given.includes("aria-labelledby") ? opener(el) : undefined;
      if (label !== undefined) (found ??= {}).opener = label;
      const before = closed && el.previousElementSibling;
      if (before && before.localName !== "a" && !inLink && getComputedStyle(before).cursor === "pointer") (found ??= {}).after_pointer = "";
    }
    return found;
  }

  // A heading's link to itself.
  function markAnchored(href, box) {
    if (href.length > 1 && /^(h[1-6]|dt)$/.test(boxes[box][1])) boxes[box][7] |= ANCHORED;
  }

  function addIconLink(el, href) {
    const inner = el.firstElementChild;
    const label = el.getAttribute("aria-label") || el.getAttribute("title") ||
      (inner && (attribute(inner, "alt") || inner.getAttribute("aria-label") || inner.getAttribute("title"))) || el.textContent;
    iconLinks.push([href, passages.length, (names(el) + " " + (inner ? names(inner) : "")).trim(), brief(label)]);
  }

  // A row of stars has no text, and says what it shows in an attribute.
  function addStars(el) {
    const label = RATING_HOLDERS.map((name) => attribute(el, name)).find((value) => value && DIGIT.test(value));
    if (label && stars.length < 200) stars.push([passages.length - (run ? 1 : 0), names(el), brief(label)]);
  }

  function addControl(el, tag, box) {
    const row = [box, passages.length, tag === "input" ? el.type : tag];
    if (tag === "select") {
      const options = Array.from(el.options).slice(0, 100).map((option) => [brief(option.text), option.disabled]);
      row.push(`${names(el)} ${brief(el.getAttribute("name"))}`.trim(), options);
    }
    controls.push(row);
  }

  function child(node, el, style, box, hidden, pre, row, folded, depth) {
    const type = node.nodeType;
    if (type === 1) element(node, box, hidden, pre, row, folded, depth + 1);
    else if (type === 3) {
      const text = node.data;
      if (!run && !pre && !INK.test(text)) return;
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
    if (!pre && (tag === "math" || (formulas.size && formulas.has(el))) && addFormula(el, tag, box, hidden)) return;
    if ((tag === "input" || tag === "select" || tag === "textarea") && !hidden && el.type !== "hidden" && el.checkVisibility()) {
      addControl(el, tag, box);
    }
    if (raters.size && !hidden && raters.has(el)) addStars(el);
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
    if (shadow && !hidden) finishAnimations(shadow);
    const href = tag === "a" && el.getAttribute("href");
    if (!first && !shadow && !keptEmpty(tag)) {
      if (href && href[0] !== "#") addIconLink(el, href);
      else if (href) markAnchored(href, box);
      if (tag === "hr" && !hidden) afterRule = true;
      return BLOCKS.has(tag) && !pre ? endRun() : undefined;
    }
    if (depth > limits.depth) throw new RangeError(`vb-limit: elements nested deeper than ${limits.depth}`);

    // Inside a hidden element the browser has no styles ready, and tags say enough.
    let style = hidden ? null : getComputedStyle(el);
    const display = style ? style.display : BLOCKS.has(tag) ? "block" : "inline";
    // Text may stand straight in a closed <details>, so what is folded there keeps its place in or between the lines.
    const isFolded = folded && style !== null && tag !== "summary";
    const hides = display === "none" || (isFolded && !display.startsWith("inline"));
    if (hides || isFolded) {
      if (pre) return;
      if (isFolded && hides && display !== "none") endRun();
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

    if (href && href[0] === "#" && !pre && ANCHOR_MARK.test(el.textContent)) return markAnchored(href, box);
    const before = passages.length - (run ? 1 : 0), inkBefore = ink;
    if (href) inLink++;
    if (inline) {
      spaced ||= tag === "button" && !pre;
      if (spaced || (!pre && tag !== "sup" && tag !== "sub" && standsApart(el, style))) addGap();
      const span = { el, tag, style, placed, start: run ? run.text.length : 0 };
      open.push(span);
      children(el, first, tag, style, display, box, hidden, pre, depth);
      if (pre && run && !placed && endsLine(el, tag, display, span.start)) run.text += "\n";
      open.pop();
      addSpan(span);
      if (spaced) addGap();
    } else block(el, first, tag, style, display, box, hidden, hides, placed, depth);
    if (href) {
      inLink--;
      if (href[0] === "#") return ink === inkBefore ? markAnchored(href, box) : undefined;
      links.push([href, passages.length > before ? before : -1]);
      if (ink - inkBefore <= 2 || (ink - inkBefore < 30 && el.hasAttribute("aria-label"))) addIconLink(el, href);
    }
  }

  // Highlighters set each line of code in a box, with or without a line feed, and its number in a box beside it.
  function endsLine(el, tag, display, start) {
    if (tag === "td" || !(BLOCKS.has(tag) || /^(block|flex|grid|table-row|list-item)$/.test(display))) return false;
    if (run.text.endsWith("\n") || el.nextSibling?.data?.[0] === "\n") return false;
    const beside = el.nextElementSibling, text = run.text.slice(start);
    const isPair = beside && tag !== "li" && !el.previousElementSibling && beside.className !== el.className;
    return !(isPair && DIGIT.test(text) && NUMBERS.test(text));
  }

  // Code is not always in a <pre>.
  function holdsCode(el, tag, style) {
    if (tag === "pre" || tag === "xmp") return true;
    if (tag === "code") return style !== null && style.whiteSpaceCollapse === "preserve";
    const name = style !== null && (tag === "div" || tag === "td") && el.getAttribute("class");
    if (!name || !CODE_NAME.test(name)) return false;
    return style.whiteSpace === "pre" || (name === "line" && style.whiteSpace === "pre-wrap");
  }

  // A folded part of a reference manual may be mostly links too.
  function isFoldedText(el) {
    if (el.localName === "tr") return true;
    const folds = el.parentElement?.localName === "details" || el.getAttribute("role") === "tabpanel";
    return folds && !el.closest("nav, header, footer, aside") && (el.matches(`p, ${STRUCTURED}`) || el.querySelector(STRUCTURED) !== null);
  }

  function block(el, first, tag, style, display, parent, hidden, hides, placed, depth) {
    // What is hidden or out of the flow does not break the line that it stands in.
    const apart = hides || placed;
    if (!apart) endRun();
    const outer = run, outerOpen = open, start = [boxes.length, passages.length, spans.length, images.length];
    const inkBefore = ink, linkInkBefore = linkInk, linksBefore = links.length;
    const controlsBefore = controls.length, iconsBefore = iconLinks.length;
    if ((tag === "td" || tag === "th") && el.rowSpan !== 1) spansRows = true;
    run = null;
    indent = "";
    afterBreak = false;
    open = apart ? [] : open.slice(-4);
    if (tag === "a" || tag === "time" || tag === "button") open.push({ el, tag, style, start: 0 });
    const row = [parent, tag, "", 0, 0, 0, 0, placed | (hidden ? HIDDEN : 0) | (hides ? HIDES : 0), ""];
    const index = boxes.push(row) - 1;
    children(el, first, tag, style, display, index, hidden, holdsCode(el, tag, style), depth);
    const empty = passages.length === start[1] && images.length === start[3];
    const rect = style && !empty && display !== "contents" ? el.getBoundingClientRect() : null;
    endRun(passages.length === start[1] + 1 && images.length === start[3] && rect);
    run = outer;
    open = outerOpen;
    afterBreak = false;
    const isMenu = hides && 2 * (linkInk - linkInkBefore) > ink - inkBefore && !isFoldedText(el);
    if (parent >= 0 && ((empty && !keptEmpty(tag)) || isMenu)) {
      // Nothing to read, or a closed menu: only its links are of use.
      [boxes.length, passages.length, spans.length, images.length] = start;
      for (let i = linksBefore; i < links.length; i++) links[i][1] = -1;
      for (let i = controlsBefore; i < controls.length; i++) controls[i].splice(0, 2, parent, start[1]);
      for (let i = iconsBefore; i < iconLinks.length; i++) iconLinks[i][1] = start[1];
      for (let i = stars.length - 1; i >= 0 && stars[i][0] > start[1]; i--) stars[i][0] = start[1];
      ink = inkBefore, linkInk = linkInkBefore;
      return;
    }
    const clear = rect !== null && passages[start[1]]?.[7] & TRANSPARENT && (style.opacity === "0" || style.visibility === "hidden");
    const given = el.getAttributeNames();
    let found = facts(el, tag, given, hides || clear || (rect !== null && rect.height < 2));
    if (clear && (style.transform !== "none" || given.some((name) => ANIMATING.test(name)))) (found ??= {}).animated = "";
    row[2] = names(el, given);
    // Within a hidden box each style is worked out only when asked for, so only what may be a notice is asked.
    if (hidden && !hides && NOTICE.test(row[2]) && getComputedStyle(el).display === "none") (found ??= {}).hidden ??= "";
    if (found) row.push(found);
    if (!rect) return;
    const count = passages.length - start[1], isProse = count > 0 && count <= 4 && ink - inkBefore > linkInk - linkInkBefore;
    if (isProse && (given.length || tag === "del" || tag === "s") && style.textDecorationLine.includes("line-through")) {
      for (let i = start[1]; i < passages.length; i++) spans.push([i, 0, passages[i][1].length, "s", "", "", "", 0, STRUCK]);
    }
    place(row, 3, rect);
    if (isProse && given.length && tag === "div" && !placed && style.borderTopWidth !== "0px" && style.borderLeftWidth === "0px") {
      passages[start[1]][7] |= AFTER_RULE;
    }
    if (/hidden|clip/.test(style.overflowY)) row[7] |= CLIPS;
    if (placed && (style.clip !== "auto" || style.clipPath === "inset(50%)") && rect.width <= 2) row[7] |= CLIPS;
    const background = style.backgroundColor;
    if (background !== "rgba(0, 0, 0, 0)") row[8] = background;
  }

  // Microdata, nested as JSON-LD is. Properties outside any scope make one item without a type. "@link" is where an item's name leads.
  function microdataItems() {
    const top = [], items = new Map();
    const start = (el, depth) => {
      const node = Object.assign(Object.create(null), { "@type": (el?.getAttribute("itemtype") || "").trim().split(SPACE) });
      if (el?.hasAttribute("itemid")) node["@id"] = el.getAttribute("itemid");
      items.set(el, { node, depth });
      return node;
    };
    const valueOf = (el, property) => {
      const address = el.localName === "a" && !/^(url|image|availability)$/.test(property) ? null : attribute(el, "href");
      const value = attribute(el, "content") ?? attribute(el, "datetime") ?? address ?? attribute(el, "src") ?? el.textContent;
      return value.replace(SPACE, " ").trim().slice(0, 5000);
    };
    for (const el of Array.from(document.querySelectorAll(SELECTORS.microdata)).slice(0, 800)) {
      const scope = el.parentElement?.closest("[itemscope]") ?? null, nests = el.hasAttribute("itemscope");
      const properties = (el.getAttribute("itemprop") || "").toLowerCase().split(SPACE).filter((name) => /^\w/.test(name));
      if (nests && !(properties.length && items.get(scope)?.depth < 8)) {
        top.push(start(el, 0));
        if (properties.length) top.at(-1)["@property"] = properties;
        continue;
      }
      if (!items.has(scope)) top.push(start(scope, 0));
      const { node, depth } = items.get(scope), inner = nests && start(el, depth + 1);
      for (const name of properties.slice(0, 3)) (node[name] ??= []).push(inner || valueOf(el, name));
      const link = !nests && properties.includes("name") && (el.closest("a[href]") || el.querySelector("a[href]"));
      if (link) node["@link"] ??= link.getAttribute("href");
    }
    return top;
  }

  // Pages built by a framework often carry their date only in the data that it starts from.
  function scriptDate() {
    for (const script of document.querySelectorAll("script:not([src])")) {
      const found = SCRIPT_DATE.exec(script.textContent.slice(0, 200000));
      if (found) return found[1];
    }
    return "";
  }

  // Null unless the page loads a script that typesets TeX; then what its settings say of delimiters.
  function typesetter() {
    if (!document.querySelector('script[src*="mathjax" i], script[src*="katex" i], script[type*="mathjax" i]')) return null;
    const settings = Array.from(document.scripts, (script) => script.getAttribute("onload") || script.textContent.slice(0, 20000));
    return settings.map((text) => /(?:inlineMath|delimiters)["']?\s*:[^]{0,300}/.exec(text)?.[0] ?? "").join("").slice(0, 1000);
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
      microdata_items: microdataItems(),
      script_date: document.querySelector("meta[property$=published_time]") ? "" : scriptDate(),
    };
  }

  const root = document.documentElement;
  finishAnimations(document);
  element(root, -1, false, false, false, false, 0);
  const page = {
    width: innerWidth,
    viewport_height: innerHeight,
    root_font_size: parseFloat(getComputedStyle(root).fontSize) || 16,
    elements,
    stylesheets: document.styleSheets.length + document.adoptedStyleSheets.length,
    typesetter: typesetter(),
  };
  // A lone surrogate, such as half an emoji cut by `slice`, is not text that Python can encode.
  const text = JSON.stringify({ page, head: head(), boxes, passages, spans, links, images, controls, icon_links: iconLinks, stars, fonts });
  return text.includes("\\ud") ? JSON.stringify(JSON.parse(text), (_, v) => (typeof v === "string" ? v.toWellFormed() : v)) : text;
}
