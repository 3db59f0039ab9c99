// The text that the browser shows, as [text, left, top, right, bottom, kind]. It shares no code with the layout script,
// so that it can find what that one loses.
() => {
  if (!show(null)) return null;
  const LEAST = 3; // pixels
  const found = [], range = document.createRange();
  const cut = (a, b) => [Math.max(a[0], b[0]), Math.max(a[1], b[1]), Math.min(a[2], b[2]), Math.min(a[3], b[3])];
  const edges = (rect) => [rect.left, rect.top, rect.right, rect.bottom];
  const PAGE = [0, 0, document.scrollingElement?.scrollWidth ?? innerWidth, Infinity];

  function note(text, rect, window, kind) {
    const box = cut(edges(rect), window);
    if (text.trim() && box[2] - box[0] >= LEAST && box[3] - box[1] >= LEAST) found.push([text.toWellFormed(), ...box.map(Math.round), kind]);
  }

  // `window` is what the ancestors' overflow leaves; `placedWindow` the same for an absolutely placed element.
  function walk(el, window, placedWindow) {
    const style = getComputedStyle(el), boxed = style.display !== "contents";
    if (boxed && !el.checkVisibility({ opacityProperty: true })) return;
    const rect = el.getBoundingClientRect(), outOfFlow = /absolute|fixed/.test(style.position);
    if (outOfFlow) window = style.position === "fixed" ? [0, 0, innerWidth, innerHeight] : placedWindow;
    if (style.clipPath === "inset(50%)" || (outOfFlow && /^rect\((?:[01]px,? ?){4}\)$/.test(style.clip))) return;
    if (boxed && style.display !== "inline" && el !== document.body && el !== document.documentElement) {
      const [x, y] = [style.overflowX, style.overflowY].map((value) => /hidden|clip/.test(value));
      window = cut(window, [x ? rect.left : 0, y ? rect.top : 0, x ? rect.right : Infinity, y ? rect.bottom : Infinity]);
      // What a box scrolls is within the reader's reach, wherever it lies.
      if (/auto|scroll/.test(style.overflowY) && window[3] > rect.top && rect.height >= LEAST) window = [window[0], window[1], window[2], Infinity];
    }
    if (style.position !== "static" || style.transform !== "none") placedWindow = window;
    const inked = style.visibility === "visible" && !/^rgba\(.*, 0\)$/.test(style.color) && parseFloat(style.fontSize) > 0;
    if (el.localName === "select") return inked && note(el.selectedOptions[0]?.text ?? "", rect, window, "control");
    if (el.matches("textarea, input:not([type=checkbox], [type=radio], [type=password], [type=range], [type=color], [type=image])")) {
      return inked && note(el.value, rect, window, "control");
    }
    for (const pseudo of inked ? ["::before", "::after"] : []) {
      const { content, display } = getComputedStyle(el, pseudo);
      if (/^"[^"\\]*"$/.test(content) && display !== "none") note(content.slice(1, -1), rect, window, "generated");
    }
    const closed = el.localName === "details" && !el.open;
    const assigned = el.localName === "slot" ? el.assignedNodes() : [];
    for (const node of assigned.length ? assigned : (el.shadowRoot ?? el).childNodes) {
      if (node.nodeType === Node.ELEMENT_NODE) walk(node, window, placedWindow);
      else if (node.nodeType === Node.TEXT_NODE && inked && !closed) {
        for (const line of node.data.matchAll(/\S[^\n]*/g)) {
          range.setStart(node, line.index);
          range.setEnd(node, line.index + line[0].length);
          note(line[0], range.getBoundingClientRect(), window, "text");
        }
      }
    }
  }

  walk(document.documentElement, PAGE, PAGE);
  return JSON.stringify(found);
}
