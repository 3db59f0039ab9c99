// Runs in an isolated world of a scripted tab: it shares the page's DOM, and none of its globals.
// Returns the steps that wait for the page; each ends at `ms` whatever the page does.
() => {
  const QUIET_MS = 120, POLL_MS = 20;
  const STYLING_MS = 1500; // attributes that still change after this are an animation
  const SCREENS = 40; // in one scroll; a longer page is passed in longer strides
  const began = performance.now();
  let changed = began, reached = 0;

  const sleep = (ms) => new Promise((resolve) => setTimeout(resolve, ms));
  const frame = () => Promise.race([new Promise(requestAnimationFrame).then(() => sleep(0)), sleep(1000)]);
  const pageSays = (what) => !dispatchEvent(new Event(what, { cancelable: true }));
  const holds = (root, selector) => root.querySelector(selector) !== null ||
    [...root.querySelectorAll("*")].some((el) => el.shadowRoot && holds(el.shadowRoot, selector));

  new MutationObserver((records) => {
    const now = performance.now();
    if (now - began < STYLING_MS || records.some((record) => record.type !== "attributes")) changed = now;
  }).observe(document, { subtree: true, childList: true, characterData: true, attributes: true });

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
    quiet(ms) {
      changed = performance.now();
      return until(() => document.readyState === "complete" && performance.now() - changed >= QUIET_MS && !pageSays("vb-timers"), ms);
    },
    // Goes on to the present end of the page. False if there is nothing new to see, or no script would notice.
    async scroll(ms) {
      const end = performance.now() + ms, height = document.scrollingElement?.scrollHeight ?? 0;
      if (height <= reached || !(pageSays("vb-scrolling") || document.querySelector("iframe[loading=lazy]"))) return false;
      const stride = Math.max(innerHeight, (height - scrollY) / SCREENS);
      for (let top = scrollY; top < height - innerHeight && performance.now() < end; ) {
        scrollTo({ top: (top += stride), behavior: "instant" });
        await frame();
      }
      await frame(); // observers report in a task after the frame that they measured
      reached = height;
      return true;
    },
  };
}
