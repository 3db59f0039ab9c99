// Runs in each document of a scripted tab, before the page's own scripts and among their globals. It notes what they
// look up, write and read, and tells the isolated world through an event. Returns a function that runs a callback, and says
// whether that added text to the page.
() => {
  const MOST = 2000, SHORT = 160, GROWTH = 20;
  const STAND_IN = "vb-stand-in"; // in the answer that interception gives in place of a failed one
  const SWEEP = /^[^.#[]*$/s; // every element of some tag, wherever it is
  const { apply } = Reflect, { stringify } = JSON, { Proxy, Element, CustomEvent, MutationObserver } = window;
  const absent = new Set(), read = new Set(), unreadable = new Set();
  const overwritten = new Set();
  let lastRead = "", fed = false, acted = false, consulted = false, measuring = false, lengthBefore = -1;

  const keep = (set, value) => set.size < MOST && set.add(value);
  const textLength = () => document.body?.textContent.length ?? 0;
  // `around(call, self, rest)` stands in for a method, or for the `part` ("get" or "set") of a property.
  function hook(owner, names, around, part = "value") {
    for (const name of names.split(" ")) {
      const property = Object.getOwnPropertyDescriptor(owner, name);
      if (!property?.[part]) continue;
      property[part] = new Proxy(property[part], { apply: (real, self, rest) => around(() => apply(real, self, rest), self, rest) });
      Object.defineProperty(owner, name, property);
    }
  }
  const before = (note) => (call, self, rest) => {
    try {
      note(self, rest);
    } catch {} // the page's call must not fail for our sake
    return call();
  };

  const lookUp = (selectorOf) => (call, _, [asked]) => {
    const found = call(), selector = typeof asked === "string" ? selectorOf(asked) : "";
    if (SWEEP.test(selector) || found instanceof Element || found?.length) return found;
    keep(absent, selector);
    // To look in vain for what the stand-in names, such as "#price-7", leaves open what the real answer was for.
    acted ||= fed && !selector.includes("7");
    return found;
  };
  for (const owner of [Document.prototype, Element.prototype]) {
    hook(owner, "querySelector querySelectorAll getElementsByTagName", lookUp((selector) => selector));
    hook(owner, "getElementsByClassName", lookUp((names) => "." + names.trim().replace(/\s+/g, ".")));
    hook(owner, "getElementById", lookUp((id) => "#" + id));
  }

  function write(node) {
    if (!node?.isConnected) return;
    acted ||= fed;
    if (measuring && lengthBefore < 0) lengthBefore = textLength();
  }
  function overwrite(node) {
    write(node);
    const text = node.isConnected && !(node.childElementCount > 8) && node.textContent;
    if (text && text.length < 10 * SHORT && text.replace(/\s/g, "").length < SHORT) keep(overwritten, text);
  }
  hook(Node.prototype, "appendChild insertBefore replaceChild removeChild", before(write));
  hook(Element.prototype, "append prepend insertAdjacentHTML insertAdjacentText insertAdjacentElement", before(write));
  hook(Element.prototype, "before after remove", before((el) => write(el.parentNode)));
  hook(Element.prototype, "replaceChildren replaceWith", before(overwrite));
  hook(Element.prototype, "innerHTML outerHTML", before(overwrite), "set");
  hook(HTMLElement.prototype, "innerText", before(overwrite), "set");
  hook(Node.prototype, "textContent nodeValue", before(overwrite), "set");
  hook(CharacterData.prototype, "data", before(overwrite), "set");
  hook(Document.prototype, "write writeln", before(() => write(document.currentScript?.parentNode)));

  // Data of whatever shape a script expects: each field is there and is 7, and each list has one entry.
  const anything = new Proxy(() => {}, {
    get(_, name) {
      if (name === "then" || name === "toJSON") return undefined;
      consulted = true;
      if (name === Symbol.toPrimitive) return () => 7;
      if (name === Symbol.iterator) return function* () { yield anything; };
      if (typeof name === "symbol" || /^err/i.test(name)) return undefined;
      if (name === "forEach" || name === "map") return (each) => [each(anything, 0)];
      return name === "length" ? 1 : anything;
    },
    has: () => true,
    ownKeys: () => ["value"],
    getOwnPropertyDescriptor: () => ({ value: anything, enumerable: true, configurable: true }),
    apply: () => anything,
  });
  function received(value) {
    if (!(typeof value === "string" ? value.length < 40 && value.includes(STAND_IN) : value?.[STAND_IN] === 1)) return value;
    if (!fed) {
      // A badge in the site's frame shows what the answer was for. A spinner that stops beside the price does not.
      const isFrame = ({ target }) => target.closest("header, nav, footer, aside") !== null;
      new MutationObserver((records) => (acted ||= records.some(isFrame))).observe(document, { subtree: true, attributes: true });
    }
    fed = true;
    return typeof value === "string" ? value : anything;
  }

  const noteRead = (url) => url && keep(read, (lastRead = url));
  hook(Response.prototype, "ok status body headers", before((answer) => noteRead(answer.url)), "get");
  hook(Response.prototype, "arrayBuffer blob bytes formData", before((answer) => noteRead(answer.url)));
  hook(Response.prototype, "json text", (call, answer) => {
    noteRead(answer.url);
    return call().then(received, (error) => {
      if (error?.name === "SyntaxError") keep(unreadable, answer.url);
      throw error;
    });
  });
  hook(XMLHttpRequest.prototype, "status response responseText responseXML", (call, request) => {
    noteRead(request.responseURL);
    return received(call());
  }, "get");
  hook(JSON, "parse", (call, _, [text]) => {
    try {
      return received(call());
    } catch (error) {
      if (typeof text === "string" && /^\s*<(?:!doctype|html)/i.test(text)) keep(unreadable, lastRead);
      throw error;
    }
  });

  // What a worker makes of an answer cannot be seen from here.
  window.Worker = new Proxy(Worker, { construct: (...call) => ((consulted = true), Reflect.construct(...call)) });

  addEventListener("vb-report", () => {
    // As text, in which a page's own `toJSON` for arrays has no say.
    const list = (set) => `[${[...set].map((text) => stringify(text.toWellFormed()))}]`;
    const detail = `[${[absent, read, unreadable, overwritten].map(list)},${acted},${consulted}]`;
    dispatchEvent(new CustomEvent("vb-activity", { detail }));
  });

  return (callback) => {
    measuring = true;
    lengthBefore = -1;
    try {
      callback();
    } finally {
      measuring = false;
    }
    return lengthBefore >= 0 && textLength() - lengthBefore >= GROWTH;
  };
}
