// Reads the layout of a page whose scripts have run. A page of `ours` is first put in the state that static.js gives
// its pages, so that the two paths differ only by what scripts did. A project's own page is left as it is.
(layout, ignoring, limits, { ours, ignore, markup }) => {
  const LIKE_STATIC = `@layer vbspider {
    html, body { display: block !important; visibility: visible !important; opacity: 1 !important }
    html { text-rendering: optimizeSpeed !important; font-kerning: none !important; font-variant-ligatures: none !important }
    *, ::before, ::after { font-family: sans-serif !important; animation: none !important; transition: none !important;
      content-visibility: visible !important }
  }`;
  const html = markup ? document.documentElement.outerHTML : "", aside = new Map();
  if (ours) {
    const sheet = new CSSStyleSheet();
    sheet.replaceSync(LIKE_STATIC);
    document.adoptedStyleSheets = [...document.adoptedStyleSheets, sheet];
    for (const el of document.querySelectorAll("img")) {
      aside.set(el, Object.fromEntries(["src", "srcset", "alt"].map((name) => [name, el.getAttribute(name)])));
      for (const name of ["src", "srcset", "alt"]) el.removeAttribute(name);
    }
  }
  const [left, top] = [scrollX, scrollY];
  scrollTo({ left: 0, top: 0, behavior: "instant" }); // fixed boxes are judged by the first screen
  try {
    // With scripts on, a <noscript> holds its markup as text.
    return [ignoring(layout, () => [...ignore, "//noscript"])(limits, aside), html];
  } catch (error) {
    return ["!" + error, ""];
  } finally {
    if (ours) {
      try {
        localStorage.clear();
        sessionStorage.clear();
      } catch {} // a sandboxed document has neither
      window.name = "";
    } else scrollTo({ left, top, behavior: "instant" });
  }
}
