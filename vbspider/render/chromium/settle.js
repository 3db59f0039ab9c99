// Runs in an isolated world of a scripted tab: it shares the page's DOM, and none of its globals.
// Returns the steps that wait for the page; each ends at `ms` whatever the page does.
() => {
  const QUIET_MS = 120, POLL_MS = 20;
  const STYLING_MS = 1500; // attributes that still change after this are an animation
  const SCREENS = 40; // in one scroll; a longer page is passed in longer strides
  const began = performance.now();
  const RECENT = 60, PIECE = 30; // the nodes that are remembered, and the characters that tell one's text
  const SPURT_MS = 250, LATELY_MS = 3500;
  let changed = began, reached = 0, scrolled = 0, added = [], longest = Infinity;
  const spurts = []; // the times at which the page had more text than ever before

  const sleep = (ms) => new Promise((resolve) => setTimeout(resolve, ms));
  const frame = () => Promise.race([new Promise(requestAnimationFrame).then(() => sleep(0)), sleep(1000)]);
  const pageSays = (what) => !dispatchEvent(new Event(what, { cancelable: true }));
  const holds = (root, selector) => root.querySelector(selector) !== null ||
    [...root.querySelectorAll("*")].some((el) => el.shadowRoot && holds(el.shadowRoot, selector));

  new MutationObserver((records) => {
    const now = performance.now();
    if (now - began < STYLING_MS || records.some((record) => record.type !== "attributes")) changed = now;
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

  const height = () => document.scrollingElement?.scrollHeight ?? 0;
  const hasUnseen = () => height() > reached && (pageSays("vb-scrolling") || document.querySelector("iframe[loading=lazy]"));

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
      const stride = Math.max(innerHeight, (bottom - scrollY) / SCREENS);
      for (let top = scrollY; top < bottom - innerHeight; ) {
        if (performance.now() >= start + ms) return false;
        scrollTo({ top: (top += stride), behavior: "instant" });
        await frame();
      }
      await frame(); // observers report in a task after the frame that they measured
      [reached, scrolled] = [bottom, start];
      return true;
    },
    // Why the page may have more to come, and the text that it added last. Null if it has come to an end.
    growth(settled) {
      if (scrolled && hasUnseen()) return ["scroll_limit", textsSince(scrolled)];
      const lately = spurts.filter((time) => time > performance.now() - LATELY_MS);
      return !settled && lately.length > 1 ? ["still_loading", textsSince(lately.at(-2) - SPURT_MS)] : null;
    },
  };
}
