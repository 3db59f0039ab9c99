"""Prices and counts as shops print them, and the product cards that distract from them."""

import re

from training_data.site import Site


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


def card(s: Site) -> str:
    value = amount(s)
    price = s.el(
        "card_price",
        s.span("price", money(s, value, True), css=f"color:{s.accent};font-size:{s.pick('card price', 14, 16, 20)}px"),
        struck(s, round(value * 1.3)) if s.maybe(0.35) else "",
    )
    name = s.el("card_name", s.link(s.say("product")), tag=s.pick("card name", "div", "p", "h3"), css="font-size:1em")
    return "".join(
        [
            s.link(s.picture(*[s.pick("card picture", 120, 160, 200)] * 2)),
            *s.order("card", name, price),
            s.el("sales", s.word("sales", count(s)[1]), css=s.small) if s.has("card sales", 0.5 * s.zh + 0.1) else "",
            s.el("stock", s.word("gone" if s.maybe(0.2) else "in_stock"), css=s.small) * s.has("card stock", 0.25),
            s.link(s.word("buy"), "buy") if s.has("card button", 0.3) else "",
        ]
    )


def cards(s: Site, number: int, across: int) -> str:
    outer, inner = s.pick("cards", ("ul", "li"), ("div", "div"))
    css = f"width:{100 // across}%;padding:8px"
    items = (s.el("card", card(s), tag=inner, css=css) for _ in range(number))
    return s.el("cards", *items, tag=outer, css="display:flex;flex-wrap:wrap")
