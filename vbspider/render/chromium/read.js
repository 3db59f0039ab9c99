// Reads the layout of a page whose scripts have run. A page of `ours` is first put in the state that static.js gives
// its pages, so that the two paths differ only by what scripts did. A project's own page is left as it is.
(layout, ignoring, limits, { ours, unroutes, ignore, markup }) => {
  const html = markup ? document.documentElement.outerHTML : "", aside = new Map(), swapped = [];
  // A router in script may keep a place within the page in the query: <h1 id="top"><a href="?at=top">. Where the page's
  // own headline does so, links with that parameter lead to no other page, and are made the fragments that they are.
  function unrouteAnchors() {
    const unfolded = (address) => address.replace(/\/?#!?\//, "/");
    const placeOf = (link) => {
      const url = URL.parse(unfolded(link.href)), [only, more] = url?.searchParams ?? [];
      const isHere = only && !more && url.origin === location.origin && url.pathname === new URL(unfolded(location.href)).pathname;
      return isHere && /\D/.test(only[1]) ? only : [];
    };
    // An id may itself be percent-encoded.
    const names = (link, heading) => [placeOf(link)[1], link.href.split("=").at(-1)].includes(heading.id) && placeOf(link)[0];
    const own = [...document.querySelectorAll("h1[id] a[href*='?']")].find((link) => names(link, link.closest("h1")));
    if (!own) return;
    const [parameter] = placeOf(own);
    for (const link of document.querySelectorAll("a[href*='?']")) {
      const [name, id] = placeOf(link);
      if (name === parameter) link.setAttribute("href", "#" + id);
    }
  }
  // A route such as "#/story/7" is a page. It is written out, since the layout takes any bare fragment for an anchor.
  function spellRoutes() {
    const links = [...document.querySelectorAll('a[href^="#/"], a[href^="#!"]')];
    if (!links.some((link) => /^#(!\/?|\/)[^/]/.test(link.getAttribute("href")))) return;
    for (const link of links) if (link.getAttribute("href") !== "#!") link.setAttribute("href", link.href);
  }
  if (unroutes) unrouteAnchors(), spellRoutes();
  if (ours) {
    document.documentElement.toggleAttribute("vb-shown", true); // for watch.js's rule: a new sheet would restyle it all
    // A picture that has failed to load has the size of its icon, so a blank one takes its place.
    for (const el of document.querySelectorAll("img")) {
      const blank = document.createElement("img"), taken = { src: null, srcset: null, alt: null };
      for (const one of el.attributes) one.name in taken ? (taken[one.name] = one.value) : blank.setAttributeNode(one.cloneNode());
      aside.set(blank, taken);
      swapped.push([blank, el]);
      el.replaceWith(blank);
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
    for (const [blank, el] of swapped) blank.replaceWith(el);
    if (!ours) scrollTo({ left, top, behavior: "instant" });
  }
}
