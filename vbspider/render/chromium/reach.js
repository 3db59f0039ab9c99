// Runs in an isolated world of a scripted tab. Asks activity.js what the page's scripts did, and decides whether they
// reached into the main region: the element that holds the `landmarks`, which are pieces of the page's main text.
(landmarks) => {
  // Scripts go through all of these to track clicks, load pictures and report the headline. They hold no main text.
  const INCIDENTAL = "a, img, picture, source, video, audio, iframe, svg, svg *, button, form, input, select, textarea, " +
    "script, style, link, meta, h1, nav, nav *";
  const squeezed = (el) => el.textContent.replace(/\s/g, "");

  function container() {
    let el = document.body;
    const text = el && landmarks.length ? squeezed(el) : "", marks = landmarks.filter((mark) => text.includes(mark));
    if (!marks.length) return document.querySelector("main, [role=main], article");
    const holds = (child) => {
      const own = child.matches("script, noscript, template") ? "" : squeezed(child);
      return marks.every((mark) => own.includes(mark));
    };
    for (let inner; (inner = [...el.children].find((child) => holds(child) && !child.matches("p"))); ) el = inner;
    return el;
  }

  // The container with its headline, byline and empty places for more text, but without the site's menus.
  function widened(el) {
    const length = squeezed(el).length, chain = [el];
    for (let outer = el.parentElement; outer && outer !== document.body && el !== document.body; outer = outer.parentElement) {
      const wraps = !outer.querySelector("nav, aside, footer") && squeezed(outer).length < 1.3 * length + 200;
      if (!wraps && !outer.matches("article")) break;
      chain.push(outer);
    }
    return chain;
  }

  const text = container(), chain = text ? widened(text) : [], region = chain.at(-1);
  const inside = (el) => (region?.contains(el) || (el.matches("main, [role=main]") && el.contains(text))) && !el.matches(INCIDENTAL);
  let looksUp = false, writes = false, noted = null;
  addEventListener("vb-looked-up", ({ target }) => (looksUp ||= inside(target)), true);
  addEventListener("vb-written", ({ target }) => (writes ||= inside(target)), true);
  addEventListener("vb-activity", ({ detail }) => (noted = detail), true);
  dispatchEvent(new Event("vb-report"));
  // Only a name that no other element has leads a script here.
  const names = chain.flatMap((el) => [
    el.getAttribute("id"),
    ...[...el.classList].filter((name) => document.getElementsByClassName(name).length === 1),
  ]);
  return { looksUp, writes, names: names.filter(Boolean).map((name) => name.toWellFormed()), noted };
}
