// Reads the layout of a page whose scripts have run. A page of `ours` is first put in the state that static.js gives
// its pages, so that the two paths differ only by what scripts did. A project's own page is left as it is.
(layout, ignoring, limits, { ours, unroutes, ignore, markup }) => {
  const html = markup ? document.documentElement.outerHTML : "", aside = new Map();
  // A router in script may keep a place within the page in the query: <h1 id="top"><a href="?at=top">. Where the page's
  // own headline does so, links with that parameter lead to no other page, and are made the fragments that they are.
  function unrouteAnchors() {
    const placeOf = (link) => {
      const url = URL.parse(link.href), [only, more] = url?.searchParams ?? [];
      const isHere = only && !more && url.origin === location.origin && url.pathname === location.pathname;
      return isHere && /\D/.test(only[1]) ? only : [];
    };
    // An id may itself be percent-encoded.
    const names = (link, heading) => [placeOf(link)[1], link.search?.split("=")[1]].includes(heading.id) && placeOf(link)[0];
    const own = [...document.querySelectorAll("h1[id] a[href*='?']")].find((link) => names(link, link.closest("h1")));
    if (!own) return;
    const [parameter] = placeOf(own);
    for (const link of document.querySelectorAll("a[href*='?']")) {
      const [name, id] = placeOf(link);
      if (name === parameter) link.setAttribute("href", "#" + id);
    }
  }
  if (unroutes) unrouteAnchors();
  if (ours) {
    document.documentElement.toggleAttribute("vb-shown", true); // for watch.js's rule: a new sheet would restyle it all
    for (const el of document.querySelectorAll("img")) {
      aside.set(el, Object.fromEntries(["src", "srcset", "alt"].map((name) => [name, el.getAttribute(name)])));
      for (const name of ["src", "srcset", "alt"]) el.removeAttribute(name);
    }
  }
  const [left, top] = [scrollX, scrollY];
  scrollTo({ left: 0, top: 0, behavior: "instant" }); // fixed boxes are measured against the first screen
  try {
    // With scripts on, a <noscript> holds its markup as text.
    return [ignoring(layout, () => [...ignore, "//noscript"])(limits, aside), html];
  } catch (error) {
    return ["!" + error, ""];
  } finally {
    if (!ours) scrollTo({ left, top, behavior: "instant" });
  }
}
