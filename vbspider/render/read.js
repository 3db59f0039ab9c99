// Reads the layout of a page whose scripts have run. A page of `ours` is first put in the state that static.js gives
// its pages, so that the two paths differ only by what scripts did. A project's own page is left as it is.
(layout, ignoring, limits, { ours, ignore, markup }) => {
  const html = markup ? document.documentElement.outerHTML : "", aside = new Map();
  if (ours) {
    document.documentElement.toggleAttribute("vb-shown", true); // for watch.js's rule: a new sheet would restyle it all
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
