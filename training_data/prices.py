"""Prices and counts as shops print them, and the product cards of strips and listings."""

import re

from training_data.phrases import expand, pools
from training_data.site import Site, digest

Entries = list[dict[str, str | None]]  # a listing's label


def item_path(s: Site, page_type: str) -> str:
    """A new address, of the form that the site gives such pages."""
    forms = [form for form in pools("paths")[page_type] if "{id}" in form or "{slug}" in form]
    return expand(s.pick(f"{page_type} path", *forms).replace("{slug}", "{slug}-{id}"), "en", s.rng)


def currency(s: Site) -> str:
    return s.word("money").split(" ", 1)[0]


def amount(s: Site) -> float:
    whole = int(10 ** s.rng.uniform(0.9, 3.9 if s.zh else 3.2))
    if s.language in ("ja", "ru"):
        return whole * 30
    return whole + s.rng.choice([0, 0, 0, 0.9, 0.8, 0.5] if s.zh else [0, 0.99, 0.99, 0.95, 0.5])


def money(s: Site, value: float, split: bool = False) -> str:
    """With `split`, the sign and the cents may get elements of their own."""
    group, point = s.word("digits").replace("_", "\xa0")
    whole, cents = f"{value:,.2f}".split(".")
    whole = whole.replace(",", group * s.has("grouping", 0.3 if s.zh else 0.85))
    if cents == "00" and (s.language in ("ja", "ru") or s.has("bare amounts", 0.35)):
        cents = ""
    before, after = s.word("money", "~").split(" ", 1)[1].split("~")
    way = s.pick("price markup", "plain", "plain", "sign", "sign", "cents", "raised") if split else "plain"
    tail = point + cents if cents else ""
    if way == "plain":
        return before + whole + tail + after
    if way == "cents":
        tail = s.span("cents", tail, css="font-size:.6em")
    elif way == "raised":
        tail = s.el("cents", cents if s.has("no point") else tail, tag="sup", css="font-size:.5em")
    sign = "font-size:.65em"
    return s.span("symbol", before, css=sign) + s.span("amount", whole) + tail + s.span("symbol", after, css=sign)


def struck(s: Site, value: float) -> str:
    tag = s.pick("struck", "del", "s", "span", "span")
    return s.el("old_price", money(s, value), tag=tag, css=s.small + "text-decoration:line-through;margin:0 6px")


def count(s: Site) -> tuple[int, str]:
    """A number of sales, and how the shop prints it."""
    number = int(10 ** s.rng.uniform(0.5, 5.2))
    if number < 100 or s.has("exact counts", 0.55):
        return number, f"{number:,}" if s.language == "en" else str(number)
    if s.zh and number >= 10_000:
        return number // 1000 * 1000, f"{number // 1000 / 10:g}万" + "+" * s.has("plus")
    if s.language == "en" and number >= 1000:
        return number // 100 * 100, f"{number // 100 / 10:g}k"
    rounded = re.sub(r"(?<=\d)\d", "0", str(number))
    return int(rounded), rounded + "+"


def card_offer(s: Site, value: float) -> str:
    """The price, among the other amounts that a tile may show."""
    css = f"color:{s.accent};font-size:{s.pick('card price', 14, 16, 20)}px"
    price, regular = s.span("price", money(s, value, True), css=css), round(value * s.rng.uniform(1.2, 1.8))
    notes = [
        s.el(key, s.word(key, money(s, round(value * share, 2))), css=s.small)
        for key, share in (("instalment", 1 / 12), ("unit_price", s.rng.choice([0.25, 2, 4])), ("shipping", 0.15))
        if s.has(f"card {key}", 0.12) and s.maybe(0.7)
    ]
    if s.maybe(0.35):
        was = struck(s, regular)
        if s.has("card says was", 0.25):
            was = s.span("old_price", f" {s.word('was')} {money(s, regular)} ", css=s.small)
        price = " ".join(s.order("card prices", price, was))
        if s.has("card saving", 0.25):
            notes.append(s.el("save", s.word("save", money(s, round(regular - value, 2))), css=s.small))
    elif s.has("card ranges", 0.25) and s.maybe(0.3):
        price += " – " + s.span("price", money(s, regular, True), css=css)
    return "".join(s.order("card offer", s.el("card_price", price), "".join(notes)))


def card(s: Site, entries: Entries | None = None) -> str:
    """A product's tile. Its label is added to `entries`."""
    value, text, path = amount(s), s.say("product"), item_path(s, "product")
    is_priced, is_one_link = s.maybe(0.94), s.has("card is one link", 0.2)
    if entries is not None:
        entries.append({"name": text, "url": s.origin + path, "price": f"{value:.2f}" if is_priced else None})

    def link(html: str, to: str = path, role: str = "") -> str:
        return s.span(role, html) if is_one_link else s.el(role, html, tag="a", href=to)

    name = link(text) if s.has("card name links", 0.9) else text
    name = s.el("card_name", name, tag=s.pick("card name", "div", "p", "h3"), css="font-size:1em")
    brand = s.say("brand")
    brand = s.el(
        "brand", link(brand, f"/brand/{digest(brand)}"), css=s.pick("card brand look", s.small, "font-weight:700")
    )
    parts = [
        s.el("badge", s.say("badge"), css=s.small) if s.has("card badges", 0.3) and s.maybe(0.4) else "",
        link(s.picture(*[s.pick("card picture", 120, 160, 200)] * 2, alt=text * s.has("card alt"))),
        *s.order("card", brand * s.has("card brand", 0.25) + name, card_offer(s, value) * is_priced),
        s.el("rating", s.word("rating", s.rng.randint(1, 300)), css=s.small) * s.has("card rating", 0.2),
        s.el("sales", s.word("sales", count(s)[1]), css=s.small) if s.has("card sales", 0.5 * s.zh + 0.1) else "",
        s.el("stock", s.word("gone" if s.maybe(0.2) else "in_stock"), css=s.small) * s.has("card stock", 0.25),
        link(s.word("buy"), f"/cart?add={digest(path)}", "buy") if s.has("card button", 0.3) else "",
    ]
    return s.el("", *parts, tag="a", css="display:block", href=path) if is_one_link else "".join(parts)


def cards(s: Site, number: int, across: int, entries: Entries | None = None) -> str:
    outer, inner = s.pick("cards", ("ul", "li"), ("div", "div"))
    css = f"width:{100 // across}%;padding:8px"
    items = [s.el("card", card(s, entries), tag=inner, css=css) for _ in range(number)]
    step = across if s.has("cards in rows", 0.25) else number
    rows = (items[at : at + step] for at in range(0, number, step))
    return "".join(s.el("cards", *row, tag=outer, css="display:flex;flex-wrap:wrap") for row in rows)
