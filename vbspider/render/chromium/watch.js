// Runs in each document of a scripted tab, before the page's own scripts and among their globals. It notes what the
// page is still waiting for, and tells settle.js through two events, which cross between worlds as variables do not.
// A tab that is not `confined` keeps its looks and may submit forms: its buttons are to be clicked.
(noteActivity, confined = true) => {
  if (window === top && location.protocol === "about:") return; // between two pages
  if (window === top && window.name === "vb-new-page") { // the tab's last page may have written as it was left
    window.name = "";
    try {
      localStorage.clear();
      sessionStorage.clear();
    } catch {} // a sandboxed document has neither
  }
  const addsText = noteActivity();
  const LONGEST_MS = 3000; // a later timer is a pop-up or a refresh, not the page's content
  const DEEPEST = 2; // a timer that keeps setting the next one is a clock or a carousel, unless it adds text
  const timers = new Set(), next = new Set(); // those waited for, and those that follow the one now running
  let depth = 0, watchesScrolling = false;

  // The fonts of the static path, so that both lay text out alike. What is transparent is not painted, which would
  // cost more than the layout; read.js shows the page again.
  const sheet = new CSSStyleSheet();
  sheet.replaceSync(`@layer vbspider {
    html { text-rendering: optimizeSpeed !important; font-kerning: none !important; font-variant-ligatures: none !important;
      opacity: ${window === top ? 0 : 1} !important }
    html, [lang] { -webkit-locale: "zh-CN" !important }
    [vb-shown], [vb-shown] > body { display: block !important; visibility: visible !important; opacity: 1 !important }
    *, ::before, ::after { font-family: sans-serif !important; animation-duration: 0s !important;
      animation-delay: 0s !important; transition: none !important; content-visibility: visible !important }
  }`);
  if (confined) document.adoptedStyleSheets = [sheet];

  const timer = (real, repeats) => new Proxy(real, {
    apply(_, self, [callback, ms, ...rest]) {
      if (typeof callback !== "function") return real(callback, ms);
      const level = depth + 1, soon = !(ms > LONGEST_MS);
      const id = real(() => {
        timers.delete(id);
        depth = level;
        next.clear();
        if (repeats && soon) next.add(id);
        try {
          if (addsText(() => callback.apply(window, rest))) for (const one of next) timers.add(one);
        } finally {
          depth = 0;
        }
      }, ms);
      if (soon) (level <= DEEPEST ? timers : next).add(id);
      return id;
    },
  });
  const clearer = (real) => new Proxy(real, { apply: (_, self, [id]) => (timers.delete(id), next.delete(id), real(id)) });
  for (const name of ["setTimeout", "setInterval"]) window[name] = timer(window[name], name === "setInterval");
  for (const name of ["clearTimeout", "clearInterval"]) window[name] = clearer(window[name]);

  // Work put off to the next frame is waited for too, unless each frame asks for another.
  let frameDue = false, inFrame = false;
  window.requestAnimationFrame = new Proxy(requestAnimationFrame, {
    apply(real, _, [callback]) {
      if (!inFrame && !frameDue) (frameDue = true), real(() => (frameDue = false));
      return real((time) => {
        inFrame = true;
        try {
          callback(time);
        } finally {
          inFrame = false;
        }
      });
    },
  });

  // On a busy machine a request may take longer to reach the interceptor than the DOM takes to look quiet.
  let requests = 0;
  const answered = () => requests--;
  window.fetch = new Proxy(fetch, {
    apply(real, _, rest) {
      const answer = real(...rest);
      requests++;
      return answer.finally(answered);
    },
  });
  XMLHttpRequest.prototype.send = new Proxy(XMLHttpRequest.prototype.send, {
    apply(real, self, rest) {
      Reflect.apply(real, self, rest);
      if (self.readyState !== self.OPENED) return; // it was synchronous
      requests++;
      self.addEventListener("loadend", answered, { once: true });
    },
  });

  // A body may come long after its headers.
  for (const name of ["arrayBuffer", "blob", "json", "text"]) {
    Response.prototype[name] = new Proxy(Response.prototype[name], {
      apply: (real, self, rest) => (requests++, Reflect.apply(real, self, rest).finally(answered)),
    });
  }

  // A worker is out of sight. It is waited for from its start, and from each message to it, until it answers.
  const working = new Map(); // each with the time at which it is given up
  const awaitWorker = (worker) => working.set(worker, performance.now() + LONGEST_MS);
  const works = () => [...working.values()].some((end) => end > performance.now());
  Worker.prototype.postMessage = new Proxy(Worker.prototype.postMessage, {
    apply: (real, self, rest) => (awaitWorker(self), Reflect.apply(real, self, rest)),
  });
  window.Worker = new Proxy(Worker, {
    construct(real, rest, kind) {
      const worker = Reflect.construct(real, rest, kind);
      for (const type of ["message", "error"]) worker.addEventListener(type, () => working.delete(worker));
      awaitWorker(worker);
      return worker;
    },
  });
  delete window.SharedWorker; // it would outlive the page, and scripts do without it where a browser has none

  // A confined tab downloads no picture, so a script that waits for one is told that it has come.
  if (confined) {
    const told = new WeakMap(); // of each picture, the address that it last had
    const arrive = (picture) => picture instanceof HTMLImageElement && setTimeout(() => {
      const address = picture.getAttribute("src") || picture.getAttribute("srcset");
      if (!address || picture.naturalWidth || told.get(picture) === address) return;
      told.set(picture, address);
      picture.dispatchEvent(new Event("load"));
    });
    const then = (real) => new Proxy(real, { apply: (_, self, rest) => (arrive(self), Reflect.apply(real, self, rest)) });
    for (const [owner, name] of [[HTMLImageElement.prototype, "src"], [HTMLElement.prototype, "onload"]]) {
      Object.defineProperty(owner, name, { set: then(Object.getOwnPropertyDescriptor(owner, name).set) });
    }
    HTMLImageElement.prototype.addEventListener = then(EventTarget.prototype.addEventListener);
    HTMLImageElement.prototype.decode = async () => {};
    addEventListener("DOMContentLoaded", () => document.querySelectorAll("img[onload]").forEach(arrive));
  }

  addEventListener("vb-timers", (event) => (timers.size || frameDue || requests > 0 || works()) && event.preventDefault());
  addEventListener("vb-scrolling", (event) => {
    if (watchesScrolling || window.onscroll || document.onscroll) event.preventDefault();
  });

  const notice = (owner, name, counts) => owner[name] = new Proxy(owner[name], {
    apply(real, self, rest) {
      watchesScrolling ||= counts(rest[0]);
      return Reflect.apply(real, self, rest);
    },
  });
  notice(EventTarget.prototype, "addEventListener", (type) => type === "scroll" || type === "scrollend");
  notice(IntersectionObserver.prototype, "observe", () => true);
  const onScroll = Object.getOwnPropertyDescriptor(HTMLElement.prototype, "onscroll");
  notice(onScroll, "set", Boolean);
  Object.defineProperty(HTMLElement.prototype, "onscroll", onScroll);

  // The interceptor would refuse these too, but by then the parser would have dropped the rest of the page.
  window.navigation?.addEventListener("navigate", (event) => {
    const leaves = event.formData || new URL(event.destination.url).hostname !== location.hostname;
    if (confined && leaves && window === top) event.preventDefault();
  });

  // WebRTC is the one way out of a tab that no proxy setting closes in a remote browser.
  delete window.RTCPeerConnection;
  delete window.webkitRTCPeerConnection;
  window.open = (url) => (dispatchEvent(new CustomEvent("vb-open", { detail: String(url) })), null);
  if (confined && navigator.serviceWorker) navigator.serviceWorker.register = async () => {}; // it would outlive the page
}
