// Runs in an isolated world of a scripted tab: it shares the page's DOM, and none of its globals.
// Returns the steps that wait for the page; each ends at `ms` whatever the page does.
(findLists, findControls, words) => {
  const lists = findLists(), controls = findControls(lists, words);
  const QUIET_MS = 120, POLL_MS = 20;
  const STYLING_MS = 1500; // attributes that still change after this are an animation
  const SCREENS = 40; // in one scroll; a longer page is passed in longer strides, unless it takes rows away
  const began = performance.now();
  const RECENT = 60, PIECE = 30; // the nodes that are remembered, and the characters that tell one's text
  const BARE = 200; // characters: a page with fewer shows no more than its frame
  const SPURT_MS = 250, LATELY_MS = 3500;
  let changed = began, reached = 0, scrolled = 0, added = [], longest = Infinity;
  let isStale = true, isExhausted = false, isPressed = false, listEnd = Infinity;
  const spurts = []; // the times at which the page had more text than ever before

  const sleep = (ms) => new Promise((resolve) => setTimeout(resolve, ms));
  const frame = () => Promise.race([new Promise(requestAnimationFrame).then(() => sleep(0)), sleep(1000)]);
  const pageSays = (what) => !dispatchEvent(new Event(what, { cancelable: true }));
  const holds = (root, selector) => root.querySelector(selector) !== null ||
    [...root.querySelectorAll("*")].some((el) => el.shadowRoot && holds(el.shadowRoot, selector));

  new MutationObserver((records) => {
    const now = performance.now();
    if (now - began < STYLING_MS || records.some((record) => record.type !== "attributes")) changed = now;
    isStale = true;
    if (document.readyState === "loading") return;
    for (const record of records) {
      for (const node of record.type === "characterData" ? [record.target] : record.addedNodes) added.push([now, node]);
    }
    added = added.slice(-RECENT);
  }).observe(document, { subtree: true, childList: true, characterData: true, attributes: true });

  setInterval(() => {
    const length = document.body?.textContent.length ?? 0;
    if (length > longest + PIECE / 2) spurts.push(performance.now());
    longest = longest === Infinity ? length : Math.max(longest, length);
  }, SPURT_MS);

  function collect() {
    if (isPressed) return; // the page may be showing another view
    try {
      if (isStale) lists.collect();
    } catch {} // a form's field can stand in for any of its properties
    isStale = false;
  }
  // The window, and then the panel in which the main list scrolls.
  function scrollers() {
    collect();
    let panel = lists.main()?.el;
    const scrolls = (el) => el.scrollHeight > el.clientHeight + 1 && /auto|scroll/.test(getComputedStyle(el).overflowY);
    while (panel && !scrolls(panel)) panel = panel.parentElement;
    return [...new Set([document.scrollingElement, panel])].filter(Boolean);
  }
  const height = () => scrollers().reduce((sum, el) => sum + el.scrollHeight, 0);
  const hasUnseen = () => (pageSays("vb-scrolling") || document.querySelector("iframe[loading=lazy], [onscroll]")) && height() > reached;

  async function scrollThrough(el, from, end) {
    const screen = Math.min(el.clientHeight, innerHeight) || innerHeight, bottom = el.scrollHeight - el.clientHeight;
    const long = Math.max(screen, (bottom - from) / SCREENS);
    for (let top = from, screens = 0; top < bottom; screens++) {
      if (performance.now() >= end) return false;
      const stride = lists.main()?.losesRows || screens < 3 ? 0.9 * screen : long;
      el.scrollTo({ top: (top += stride), behavior: "instant" });
      await frame();
      collect();
      if (!lists.main()?.losesRows) continue;
      if (stride > screen) top -= stride; // it has passed over rows
      await until(() => !pageSays("vb-timers"), end - performance.now()); // for the rows that are to be here
      await frame();
      collect();
    }
    return true;
  }

  // The start of the longest run of text in each node that was added since then, without spaces.
  function textsSince(time) {
    return added.filter(([when, node]) => when >= time && node.isConnected).map(([, node]) => {
      const walker = document.createTreeWalker(node, NodeFilter.SHOW_TEXT);
      let best = "";
      for (let at = node; at; at = walker.nextNode()) {
        const text = at.nodeType === 3 && !at.parentElement?.matches("script, style") ? at.data.replace(/\s/g, "") : "";
        if (text.length > best.length) best = text;
      }
      return best.slice(0, PIECE).toWellFormed();
    }).filter((text) => text.length >= PIECE / 4);
  }

  async function until(done, ms) {
    const end = performance.now() + ms;
    while (!done()) {
      if (performance.now() >= end) return false;
      await sleep(POLL_MS);
    }
    return true;
  }

  return {
    parsed: (ms) => until(() => document.readyState !== "loading", ms),
    loaded: (ms) => until(() => document.readyState === "complete", ms),
    isBare: () => (document.body?.innerText.length ?? 0) < BARE,
    found: (selector, ms) => until(() => holds(document, selector), ms),
    // Empty if the page does not come to rest; "whole" if it does, and scrolling would show nothing new.
    async quiet(ms) {
      changed = performance.now();
      const rests = () => document.readyState === "complete" && performance.now() - changed >= QUIET_MS && !pageSays("vb-timers");
      return (await until(rests, ms)) ? (hasUnseen() ? "quiet" : "whole") : "";
    },
    // Goes on to the present end of the page. False if there is nothing new to see, or no script would notice.
    async scroll(ms) {
      const start = performance.now(), bottom = height();
      if (!hasUnseen()) return false;
      const [page, panel] = scrollers(), main = lists.main();
      // More may be loaded where the list ended, which a tall footer leaves far above the page's end.
      const from = Math.max(0, Math.min(scrollY, listEnd - 2 * innerHeight));
      listEnd = main && !panel ? main.el.getBoundingClientRect().bottom + scrollY : Infinity;
      scrolled = start;
      if (page && !(await scrollThrough(page, from, start + ms))) return false;
      panel?.scrollIntoView({ block: "end", behavior: "instant" });
      if (panel && !(await scrollThrough(panel, panel.scrollTop, start + ms))) return false;
      await frame(); // observers report in a task after the frame that they measured
      reached = bottom;
      return true;
    },
    aim: () => (collect(), controls.aim()),
    press: () => ((isPressed = true), controls.press()),
    // A new page of the list is scrolled from its top.
    judge() {
      isPressed = false;
      const effect = controls.judge();
      if (effect === "rows" && lists.main()?.losesRows) [reached, listEnd] = [0, 0];
      return effect;
    },
    hasCard: () => (collect(), controls.hasCard()),
    // True if the card has named its address and left the page as it was, so that there is nothing to wait for.
    async pressCard() {
      isPressed = true;
      controls.pressCard();
      await frame();
      return controls.hasLed() && !isStale && !pageSays("vb-timers");
    },
    judgeCard: () => ((isPressed = false), controls.judgeCard()),
    options: controls.options,
    choose: controls.choose,
    // Whether every card that was seen has given its address.
    exhaust: () => ((isExhausted = true), !controls.hasLostCards()),
    // Puts back the rows that were taken away. Gives the report of activity.js, and what is left to press.
    finish() {
      let report = "";
      addEventListener("vb-activity", ({ detail }) => (report = detail), true);
      dispatchEvent(new Event("vb-report"));
      try {
        collect();
        const leads = controls.leads();
        lists.restore();
        controls.finish(isExhausted);
        return [report, leads];
      } catch {
        return [report, []]; // a page that trips these up must still be read
      }
    },
    // Why the page may have more to come, and the text that it added last. Null if it has come to an end.
    growth(settled) {
      if (scrolled && hasUnseen()) return ["scroll_limit", lists.main()?.losesRows ? null : textsSince(scrolled)];
      const lately = spurts.filter((time) => time > performance.now() - LATELY_MS);
      return !settled && lately.length > 1 ? ["still_loading", textsSince(lately.at(-2) - SPURT_MS)] : null;
    },
  };
}
