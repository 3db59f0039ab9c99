// Runs once in a warm tab, and returns the function that lays out one downloaded page in it. The tab never
// navigates: a page is parsed apart, disarmed, adopted, read and removed within one task, so it is never painted.
(layout, limits) => {
  const IMPORT = /@layer\s[^;{}@]*;|@import\s*(?:url\(\s*(?:"([^"]*)"|'([^']*)'|([^)\s]*))\s*\)|"([^"]*)"|'([^']*)')([^;{}]*);?/gi;
  const COMMENT = /\/\*[^]*?(?:\*\/|$)/g;
  const FONT_FACE = /@font-face\s*\{[^{}]*\}/gi; // never used, yet each is set up again for every page
  // Spoilt in each sheet once, which costs less than overruling them on each element.
  const EFFECT = /([{;\s])(?:transition|content-visibility)(?=[a-z-]{0,20}\s?:)/gi;
  const CONDITIONS = /^(layer(?:\(([^)]*)\))?)?\s*(?:supports\((.*)\))?\s*(.*)$/is;
  const SELF_CLOSED = /<(iframe|textarea|canvas|video|audio|object|select|noscript)(\s[^<>]{0,2000}|)\/>/gi;
  const KEPT_LINK = /^(canonical|next|image_src|alternate)$/i;
  // Fonts and effects cost time and move no block. Pages that wait for a script to show them are shown.
  // A tab keeps the fallback font that it first chose for a character, so the page's language must have no say in it.
  const OURS = `@layer vbspider {
    html, body { display: block !important; visibility: visible !important; opacity: 1 !important }
    html { text-rendering: optimizeSpeed !important; font-kerning: none !important; font-variant-ligatures: none !important }
    *, ::before, ::after { font-family: sans-serif !important }
    html, [lang] { -webkit-locale: "zh-CN" !important }
    [style*="content-visibility"] { content-visibility: visible !important }
  }`;

  const cache = new Map(); // key -> { size, imports, text, parsed }, least recently used first
  const HELD_FONTS = 400, fonts = new Map();
  let cached = 0, waiting = null;

  const resolve = (link, base) => URL.parse(link.trim(), base)?.href.replace(/#.*/s, "");

  function remember(key, text) {
    const imports = [];
    if (/@import/i.test(text)) {
      // Only statements before the first rule count.
      const plain = text.replace(COMMENT, ""), brace = plain.indexOf("{");
      for (const found of plain.slice(0, brace < 0 ? undefined : brace).matchAll(IMPORT)) {
        const link = found.slice(1, 6).find((one) => one !== undefined);
        imports.push(link === undefined ? { layers: found[0] } : { link, conditions: found[6].trim() });
      }
    }
    const entry = { size: text.length + 1000, imports, text, parsed: new Map() };
    cached += entry.size - (cache.get(key)?.size ?? 0);
    cache.set(key, entry);
    return entry;
  }

  function recall(key) {
    const entry = cache.get(key);
    if (entry) cache.delete(key), cache.set(key, entry);
    return entry;
  }

  function trimCache() {
    for (const [key, entry] of cache) {
      if (cached <= limits.cached_css) break;
      cache.delete(key);
      cached -= entry.size;
    }
  }

  // Constructed sheets are parsed once per tab, but ignore @import: imported sheets are listed before their importer.
  function collect(page, entry, base, wrappers, chain, sheets) {
    if (++page.count > limits.stylesheets) return;
    for (const { layers, link, conditions } of entry.imports) {
      if (layers) { // a statement that orders them must stay before the imports that fill them
        collect(page, recall(layers) ?? remember(layers, layers), base, wrappers, chain, sheets);
        continue;
      }
      const [, layer, name, supports, media] = CONDITIONS.exec(conditions);
      if ((supports && !CSS.supports(supports)) || !matches(media)) continue;
      linked(page, resolve(link, base), layer ? wrappers + `@layer ${name || ""}{` : wrappers, chain, sheets);
    }
    const variant = document.compatMode + wrappers;
    if (!entry.parsed.has(variant)) {
      const sheet = new CSSStyleSheet();
      sheet.replaceSync(wrappers + entry.text.replace(FONT_FACE, "").replace(EFFECT, "$1x"));
      entry.parsed.set(variant, sheet);
    }
    sheets.push(entry.parsed.get(variant));
  }

  function linked(page, url, wrappers, chain, sheets) {
    if (!url || chain.includes(url)) return;
    const key = page.scope + " " + url, given = page.given.get(url);
    if (given === null) return; // it failed, and a later page may try again
    const entry = page.used.get(url) ?? (given ? remember(key, given[1]) : recall(key));
    if (given) entry.base = given[0];
    if (entry) {
      page.used.set(url, entry);
      collect(page, entry, entry.base, wrappers, [...chain, url], sheets);
    } else if (page.needed.size + page.given.size < limits.stylesheets) page.needed.add(url);
  }

  const matches = (media) => !media?.trim() || matchMedia(media).matches;

  // Takes everything out of `root` that could load, run or navigate, and notes its stylesheets in cascade order.
  function disarm(page, root) {
    const sources = [];
    page.roots.push([root, sources]);
    for (const el of root.querySelectorAll("link, style, meta[http-equiv], meta[name=color-scheme i], form[name], img, source, iframe, frame, object, embed, video, audio, svg")) {
      const tag = el.localName;
      if (tag === "link" || tag === "style") {
        const rel = el.getAttribute("rel") || "", type = el.getAttribute("type");
        // A sheet that loads as `print` or `preload` and switches itself on is meant for the screen.
        const deferred = /media|stylesheet/.test(el.getAttribute("onload") || "");
        const on = !el.hasAttribute("disabled") && (!type || /css/i.test(type)) && (deferred || matches(el.getAttribute("media")));
        if (tag === "style") on && sources.push({ text: el.textContent });
        else if (KEPT_LINK.test(rel) || el.hasAttribute("itemprop") && !rel) continue;
        else if (on && el.getAttribute("href") && (deferred || /stylesheet/i.test(rel)) && !/alternate/i.test(rel)) {
          sources.push({ url: resolve(el.getAttribute("href"), page.base) });
        }
        el.remove();
      } else if (tag === "meta") {
        el.name = el.httpEquiv || el.name;
        el.removeAttribute("http-equiv");
        if (/^color-scheme$/i.test(el.name)) el.remove(); // the document would keep it for later pages
      } else if (tag === "img") {
        const taken = {};
        for (const name of ["src", "srcset", "alt", "name"]) {
          taken[name] = el.getAttribute(name);
          if (taken[name] !== null) el.removeAttribute(name);
        }
        page.aside.set(el, taken);
      } else if (tag === "svg") el.textContent = "";
      else if (tag === "source") el.remove();
      else if (tag === "form") el.removeAttribute("name"); // a name would shadow a property of `document`
      else {
        const blank = el.ownerDocument.createElement("canvas"); // keeps the place, and costs no frame or player
        for (const name of ["id", "class", "style", "width", "height", "hidden"]) {
          if (el.hasAttribute(name)) blank.setAttribute(name, el.getAttribute(name));
        }
        el.replaceWith(blank);
      }
    }
    if (page.shadows) for (const el of root.querySelectorAll("*")) if (el.shadowRoot) disarm(page, el.shadowRoot);
  }

  function parse({ html, url, scope }) {
    // XHTML may close these in their opening tag, where an HTML parser would take the rest of the page as their content.
    html = html.replace(SELF_CLOSED, "<$1$2></$1>");
    // A closed shadow root would be out of reach, both to disarm and to read.
    const shadows = /shadowrootmode/i.test(html);
    const doc = shadows
      ? Document.parseHTMLUnsafe(html.replace(/(\sshadowrootmode\s*=\s*)("[^"]*"|'[^']*'|[^\s>]*)/gi, '$1"open"'))
      : new DOMParser().parseFromString(html, "text/html");
    const base = resolve(doc.querySelector("base[href]")?.getAttribute("href") ?? "", url) ?? url;
    const page = { doc, base, scope, shadows, roots: [], aside: new Map(), given: new Map(), used: new Map() };
    disarm(page, doc);
    if (doc.compatMode !== document.compatMode) {
      document.open();
      document.write(doc.compatMode === "BackCompat" ? "<html>" : "<!doctype html>");
      document.close();
    }
    return page;
  }

  // The browser frees a font that nothing uses, and asking another process for it again stalls the next layout.
  function holdFonts(answer) {
    for (const [size, weight, italic] of JSON.parse(answer.slice(answer.lastIndexOf('"fonts":') + 8, -1))) {
      const font = `${italic ? "italic " : ""}${weight} ${size}px sans-serif`;
      if (fonts.has(font)) continue;
      const pen = Object.assign(document.createElement("canvas"), { width: 1, height: 1 }).getContext("2d");
      Object.assign(pen, { textRendering: "optimizeSpeed", fontKerning: "none", font }).measureText("a");
      fonts.set(font, pen);
      if (fonts.size > HELD_FONTS) fonts.delete(fonts.keys().next().value);
    }
  }

  // `job.html` starts a page; without it the last page goes on. `job.sheets` are [url, [final url, text] or null].
  // Answers with the layout, or with a JSON array of the stylesheet URLs that it still needs.
  function render(job) {
    const page = job.html === undefined ? waiting : parse(job);
    waiting = null;
    for (const [url, sheet] of job.sheets) page.given.set(url, sheet);
    page.needed = new Set();
    page.count = 0;
    const cascades = page.roots.map(([, sources]) => {
      const sheets = [];
      for (const { url, text } of [{ text: OURS }, ...sources]) {
        if (text === undefined) linked(page, url, "", [], sheets);
        else collect(page, recall(text) ?? remember(text, text), page.base, "", [], sheets);
      }
      return sheets;
    });
    trimCache();
    if (page.needed.size) {
      waiting = page;
      return JSON.stringify([...page.needed]);
    }
    const root = document.adoptNode(page.doc.documentElement);
    try {
      page.roots.forEach(([node], i) => ((i ? node : document).adoptedStyleSheets = cascades[i]));
      document.documentElement?.remove();
      document.append(root);
      const answer = layout(limits, page.aside);
      holdFonts(answer);
      return answer;
    } finally {
      root.remove();
    }
  }

  // A page's own fault comes back as "!" and its message, which tells it from a tab that died.
  return (job) => {
    try {
      return render(job);
    } catch (error) {
      return "!" + error;
    }
  };
}
