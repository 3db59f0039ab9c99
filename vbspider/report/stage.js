// Wraps the layout script. static.js takes a page out of the tab once it is read; `show` puts it back to be looked at.
(layout) => {
  let root = null;

  // `walls` are the boxes of the layers that the block rules removed. They and their backdrops would hide the page.
  globalThis.show = (walls) => {
    if (!root) return 0;
    document.append(root);
    root = null;
    for (const image of document.images) image.style.setProperty("opacity", "0", "important"); // it would be drawn as broken
    for (const el of walls ? document.querySelectorAll("body *") : []) {
      if (getComputedStyle(el).position !== "fixed") continue;
      const { left, top, right, bottom, width, height } = el.getBoundingClientRect();
      const wall = walls.some((box) => [left, top, right, bottom].every((edge, i) => Math.abs(edge - box[i]) <= 1));
      const backdrop = width * height > 0.9 * innerWidth * innerHeight && !el.innerText?.trim();
      if (wall || backdrop) el.style.setProperty("opacity", "0", "important");
    }
    return Math.max(document.scrollingElement?.scrollHeight ?? 0, innerHeight);
  };

  // A word is a run of letters or of digits, or one other character. Scripts without spaces go by the character.
  const WORD = /[[\p{L}\p{M}\xad]--[\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}\p{sc=Thai}]]+|\d+|[^\s\u200b]\p{M}*/gv;
  const MOST_WORDS = 100000; // later lines can still be selected whole

  // As JSON: for each text node that is laid out, its words with their boxes.
  globalThis.wordBoxes = () => {
    const nodes = [], range = document.createRange();
    let count = 0;
    const wordsOf = (node) => Array.from(node.data.matchAll(WORD)).flatMap((word) => {
      if (++count > MOST_WORDS) return [];
      range.setStart(node, word.index);
      range.setEnd(node, word.index + word[0].length);
      const rect = Array.from(range.getClientRects()).find((one) => one.width), text = word[0].replaceAll("\xad", "").toWellFormed();
      return rect && text ? [[text, ...[rect.left + scrollX, rect.top + scrollY, rect.right + scrollX, rect.bottom + scrollY].map(Math.round)]] : [];
    });
    const walk = (top) => {
      const walker = document.createTreeWalker(top, NodeFilter.SHOW_ELEMENT | NodeFilter.SHOW_TEXT);
      for (let node; count <= MOST_WORDS && (node = walker.nextNode()); ) {
        if (node.shadowRoot) walk(node.shadowRoot);
        if (node.nodeType !== Node.TEXT_NODE) continue;
        range.selectNodeContents(node);
        if (range.getClientRects().length) nodes.push(wordsOf(node));
      }
    };
    walk(document);
    return JSON.stringify(nodes.filter((words) => words.length));
  };

  return (...given) => {
    root = document.documentElement;
    return layout(...given);
  };
}
