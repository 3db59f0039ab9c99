// Runs in an isolated world. Finds what a reader would press to see more: the control below a list, cards that are no
// links, and a product's options. Where a press would leave the page, the address is kept for a link instead.
(lists, WORDS) => {
  const [MORE, NEXT, ACTS] = ["more", "next", "acts"].map((name) => new RegExp(WORDS[name].join("|"), "i"));
  const BUTTON = "button, [role=button], [onclick], input[type=button]";
  const CHOSEN = "[aria-pressed=true], [aria-checked=true], .selected, .active, .is-selected, .is-active";
  const FOLLOWING = 200, REACH = 300, LONGEST = 50; // elements and pixels after a list, and characters of a label
  const FORM_REACH = 800, CARD_HEIGHT = 30; // pixels
  const spent = new Set(), addresses = new Map(); // labels whose controls did nothing, and controls that led away
  let destination = null, guarded = false, pressed = null, worked = null, page = 1, misses = 0, groups = [];
  let hasCards = false, clicksDetached = true, isRetracing = false;

  const said = (el) => (el.textContent.trim() || el.getAttribute("aria-label") || el.title || el.querySelector("img")?.alt || (el.matches("input") && el.value) || "")
    .replace(/\s+/g, " ").trim();
  const named = (el) => [el.getAttribute("aria-label"), el.title, el.getAttribute("class"), el.id, el.parentElement?.getAttribute("class")].join(" ");
  const points = (el) => getComputedStyle(el).cursor === "pointer";
  const isOff = (el) => el.closest(":disabled, [aria-disabled=true], .disabled, .is-disabled") !== null;
  const submits = (el) => Boolean(el.closest("button, input")?.form) && /submit|image|reset/.test(el.closest("button, input").type);
  const isPressable = (el) => el.checkVisibility({ visibilityProperty: true }) && !submits(el) && !lists.linksOf(el).some(lists.isLink) &&
    (el.matches(`${BUTTON}, a`) || (points(el) && !el.querySelector(`${BUTTON}, a`) && !points(el.parentElement)));
  const dataAddress = (el) => ["data-href", "data-url", "data-link", "href"].map((name) => el.getAttribute(name))
    .find((value) => /^(https?:\/\/|\.{0,2}\/|\?|#!?\/)\S*$|^[^\s:#]+\.(s?html?|php|aspx?)\b/.test(value ?? ""));
  const place = (url) => url.replace(/#!?\//, "/").split(/[?#]/)[0].replace(/(\/page)?\/\d+\/?$|\/+$/, "");

  function* after(start, inside = false) {
    const walker = document.createTreeWalker(start.getRootNode(), NodeFilter.SHOW_ELEMENT);
    walker.currentNode = start;
    if (!inside) while (walker.lastChild());
    for (let count = 0; count < FOLLOWING * (inside ? 5 : 1) && walker.nextNode(); count++) yield walker.currentNode;
  }

  // From the first press on, the tab stays on its page and submits no form.
  function guard() {
    destination = null;
    if (guarded) return;
    guarded = true;
    addEventListener("submit", (event) => event.preventDefault(), true);
    addEventListener("vb-open", ({ detail }) => (destination = URL.parse(detail, document.baseURI)?.href));
    navigation.addEventListener("navigate", (event) => {
      const { url } = event.destination;
      event.preventDefault();
      if (!event.formData && url !== location.href && !(event.hashChange && !/#!?\/./.test(url))) destination ??= url;
    });
  }
  // Some routers show the next view although the address has not changed. This sends them back.
  const comeBack = () => dispatchEvent(new PopStateEvent("popstate", { state: history.state }));
  function click(el) {
    guard();
    for (const type of ["pointerdown", "mousedown", "pointerup", "mouseup", "click"]) {
      el.dispatchEvent(new PointerEvent(type, { bubbles: true, cancelable: true, composed: true, view: window }));
    }
  }

  // The control that brings more of this list. It `isSure` if its words or its number say so.
  function controlOf(list) {
    const last = list.shown.at(-1).el, frame = list.el.getBoundingClientRect(), end = last.getBoundingClientRect().bottom;
    const near = [];
    for (const el of after(last)) {
      const box = el.getBoundingClientRect();
      const isBelow = box.top >= end - 20 && box.top < Math.max(end, frame.bottom) + REACH && box.right > frame.left && box.left < frame.right;
      if (isBelow && !near.at(-1)?.contains(el) && said(el).length <= LONGEST && isPressable(el)) near.push(el);
    }
    const usable = near.filter((el) => !isOff(el) && !ACTS.test(said(el)) && !spent.has(said(el)) && !el.matches("[aria-expanded], [aria-haspopup]"));
    const says = (words) => usable.find((el) => words.test(said(el))) ?? usable.find((el) => !/\p{L}|\d/u.test(el.textContent) && words.test(named(el)));
    const current = [...after(last)].find((el) => el.matches("[aria-current], .active, .current") && /^\d+$/.test(said(el)));
    const number = usable.find((el) => said(el) === String(Math.max(page, current ? +said(current) : 1) + 1));
    const sure = usable.find((el) => said(el) === worked) ?? number ?? says(NEXT) ?? says(MORE) ?? usable.find((el) => /(load|show).?more/i.test(named(el)));
    if (sure) return { el: sure, isSure: true };
    const [first, second] = near, isAlone = first && !(second && second.getBoundingClientRect().top < first.getBoundingClientRect().bottom);
    const mayTry = isAlone && !worked && page === 1 && usable[0] === first && first.matches(BUTTON) && said(first) && !first.closest("form, footer");
    return mayTry ? { el: first, isSure: false } : null;
  }
  const control = () => lists.present().sort((a, b) => b.area - a.area).slice(0, 3).map(controlOf).filter(Boolean).sort((a, b) => b.isSure - a.isSure)[0];

  const titleOf = (el) => el.querySelector("h1, h2, h3, h4, h5, h6") ?? lists.longestText(el)?.parentElement ?? el;
  const carried = (el) => [el, ...el.querySelectorAll("[data-href], [data-url], [data-link]")]
    .filter((one) => one === el || one.contains(titleOf(el)) || titleOf(el).contains(one)).map(dataAddress).find(Boolean);
  const isUnlinked = ({ el }) => !lists.linksOf(el).some(lists.isLink) && !el.closest("a[href]");
  const unlinked = () => lists.present().flatMap((list) => list.shown).filter(isUnlinked);
  // A router draws its view anew after each card. The old cards' elements may still answer, which saves finding them again.
  function nextCard() {
    const shown = misses < 2 && unlinked().find(({ el, tried }) => {
      const title = !tried && el.offsetHeight >= CARD_HEIGHT && !carried(el) && titleOf(el);
      if (!title || title.closest("form, label, summary, [aria-expanded]") || (title.closest("button") && ACTS.test(said(title)))) return false;
      return points(title) || el.matches("[onclick], [role=link]") || el.contains(title.closest("[onclick], [role=link]"));
    });
    return shown || (clicksDetached && lostCards().find((row) => !row.el.isConnected && lists.isIntact(row)));
  }
  const lostCards = () => (hasCards ? lists.present().map(lists.rowsOf).filter((rows) => rows.some((row) => row.address)) : [])
    .flat().filter((row) => !row.tried && isUnlinked(row));
  function link(el, href) {
    const anchor = el.closest("a") ?? el.querySelector("a") ?? document.createElement("a");
    anchor.setAttribute("href", href);
    if (!anchor.isConnected) anchor.append(...el.childNodes), el.append(anchor);
  }

  // The menus, radio buttons and rows of buttons between a product's name and the button that buys it.
  function optionGroups() {
    const name = [...document.querySelectorAll("h1, h2")].filter((el) => el.checkVisibility() && !el.closest("nav, aside, body > header"))
      .sort((a, b) => a.localName.localeCompare(b.localName))[0];
    const found = new Map(), add = (key, el, text) => found.set(key, [...(found.get(key) ?? []), { el, text }]);
    const limit = name?.getBoundingClientRect().top + FORM_REACH;
    let last = null;
    for (const el of name ? after(name, true) : []) {
      if (last?.contains(el) || el.closest("nav, [role=tablist]")) continue;
      if (el.getBoundingClientRect().top > limit) break;
      if (el.matches("select") && el.checkVisibility()) {
        for (const option of el.options) if (option.value && !option.hidden) add(el, option, said(option));
      } else if (el.matches("input[type=radio]")) {
        if (el.labels[0]?.checkVisibility()) add(el.name, el, said(el.labels[0]) || el.value);
      } else if (el.matches("button, input[type=submit], a") && ACTS.test(said(el)) && !/wish|save|follow/i.test(said(el)) && found.size) break;
      else if (!el.matches("label") && !el.querySelector("select, input") && (isPressable(el) || (el.matches("button:disabled") && !submits(el)))) {
        const isWrapped = el.parentElement.childElementCount === 1, text = said(el);
        if (/[\p{L}\d]/u.test(text) && text.length <= LONGEST && !ACTS.test(text)) add(isWrapped ? el.parentElement.parentElement : el.parentElement, el, text);
        last = el;
      }
    }
    return [...found.values()].filter((options) => options.length > 1 && options.slice(0, 3).map(({ text }) => text).join() !== "1,2,3");
  }

  // A row of buttons may as well buy or share, unless one of them shows as chosen.
  const isField = (options) => options[0].el.matches("option, input");
  const isChoice = (options) => isField(options) || options.some(({ el }) => el.matches(`${CHOSEN}, [role=radio]`) || el.parentElement.matches(CHOSEN));

  return {
    // What an exploring run would find to press.
    leads() {
      const found = control(), all = optionGroups();
      return [found && (found.isSure ? "more" : "button"), nextCard() && "cards", all.length && (all.some(isChoice) ? "options" : "button_rows")].filter(Boolean);
    },
    // Null if no control is left, and else whether the next one is sure.
    aim: () => (pressed = control())?.isSure ?? null,
    press() {
      Object.assign(pressed, { label: said(pressed.el), rows: lists.count(), shown: lists.main()?.shown });
      click(pressed.el);
    },
    // The effect of the press, if any: "rows", be they new or on the way back to where a card was left, or an "address".
    judge() {
      const { el, label, rows, shown } = pressed, leaves = destination && place(destination) !== place(location.href);
      if (!leaves) lists.collect();
      const hasGrown = lists.count() > rows;
      if (hasGrown || (isRetracing && lists.main()?.shown.at(-1) !== shown.at(-1))) {
        isRetracing &&= !hasGrown;
        if (/^\d+$/.test(label)) page = +label;
        else worked = label;
        return "rows";
      }
      spent.add(label);
      const address = destination ?? (pressed.isSure && !MORE.test(label) && dataAddress(el));
      if (destination) comeBack();
      if (address) addresses.set(label, { el, address });
      return address ? "address" : "";
    },
    hasCard() {
      const row = nextCard();
      return Boolean((pressed = row && { row, isShown: row.el.isConnected, list: lists.main() }));
    },
    pressCard: () => click(titleOf(pressed.row.el)),
    // Whether the page has left its list, and must be waited for again.
    judgeCard() {
      const { row, isShown, list } = pressed, hasLeft = !list.el.checkVisibility() || (isShown && !row.el.isConnected);
      if (isShown) misses = destination ? 0 : misses + 1;
      else clicksDetached = Boolean(destination);
      Object.assign(row, { address: destination, tried: isShown || Boolean(destination) });
      hasCards ||= Boolean(destination);
      if (hasLeft) comeBack(), ([isRetracing, page] = [true, 1]);
      return hasLeft;
    },
    hasLostCards: () => lostCards().length > 0,
    hasLed: () => destination !== null,
    // The names in each group of options, and whether all are surely that. If variants are `known`, only their groups count.
    options(known) {
      const isKnown = (name) => known.some((one) => name.startsWith(one) && !/^[\p{L}\d]/u.test(name.slice(one.length)));
      const all = optionGroups().map((options, at) => ({ at, options, names: [...new Set(options.map(({ text }) => text))] }));
      groups = all.filter(({ options, names }) => (known.length ? 2 * names.filter(isKnown).length > names.length : isChoice(options)));
      return [groups.map(({ names }) => names), known.length > 0 || groups.every(({ options }) => isField(options))];
    },
    // "chosen", "disabled", "absent", "leaves" for another page, or "again" after a wait. Scripts may redraw the options.
    choose(number, name) {
      const all = optionGroups(), named = (options) => options?.find(({ text }) => text === name)?.el;
      const change = (select, option) => {
        guard();
        select.selectedIndex = option.index;
        for (const type of ["input", "change"]) select.dispatchEvent(new Event(type, { bubbles: true }));
      };
      for (const { at } of groups.slice(number + 1)) { // a later choice may rule this one out
        const select = all[at]?.[0].el.closest("select");
        if (select?.selectedIndex > 0 && !select.options[0].value) return change(select, select.options[0]), "again";
      }
      const el = named(all[groups[number].at]);
      if (!el || isOff(el)) return el ? "disabled" : "absent";
      el.matches("option") ? change(el.closest("select"), el) : el.matches(CHOSEN) || click(el);
      return destination ? "leaves" : "chosen";
    },
    // Makes links of what navigates by script, and takes away a control that has come to its end.
    finish(isExhausted) {
      for (const row of unlinked()) {
        const address = row.address ?? carried(row.el);
        if (address) link(titleOf(row.el), address);
      }
      const twin = (label) => [...document.querySelectorAll(`${BUTTON}, a`)].findLast((el) => said(el) === label);
      for (const [label, { el, address }] of addresses) link(el.isConnected ? el : twin(label) ?? el, address);
      const last = isExhausted && worked && !addresses.has(worked) && lists.main();
      if (last) [...after(last.el), ...last.el.children].findLast((el) => said(el) === worked)?.replaceChildren();
    },
  };
}
