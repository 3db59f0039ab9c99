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

  return (...given) => {
    root = document.documentElement;
    return layout(...given);
  };
}
