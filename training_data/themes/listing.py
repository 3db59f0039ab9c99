"""A category page, and the strips of other products on a product's page."""

from copy import deepcopy
from html import escape
from typing import Any

from lxml.html import HtmlElement

from training_data.site import Site
from training_data.themes.declarations import Card, Template, Theme
from training_data.themes.goods import invent, price_markup
from training_data.themes.markup import fill, one, put_after, put_before, set_picture
from training_data.themes.skeleton import add_trail, reword, skeleton


def _link(box: HtmlElement, name: HtmlElement, path: str) -> None:
    if name.tag != "a" and not any(True for _ in name.iterancestors("a")):
        fill(name, f'<a style="color:inherit">{escape(name.text)}</a>')
    for link in box.iter("a"):
        link.set("href", path)


def fill_cards(s: Site, theme: Theme, body: HtmlElement, card: Card, number: int) -> list[dict[str, Any]]:
    """Put so many products in the place of the template's own, and give their entries."""
    first, *others = body.cssselect(card.box) or [one(body, card.box)]
    entries = []
    for product in {product.path: product for product in (invent(s) for _ in range(number))}.values():
        first.addprevious(box := deepcopy(first))
        box.classes.update(card.classes.split())
        reword(s, box, card.words)
        name, price = one(box, card.name), one(box, card.price)
        fill(name, escape(product.name))
        _link(box, name, product.path)
        image = set_picture(s, one(box, card.image), 300, s.pick("card height", 300, 300, 220, 380))
        fill(price, price_markup(s, theme, product) if product.price else "")
        if not product.in_stock and (s.has("card stock") or not product.price):
            put_after(price, s.el("stock", s.word("gone"), css=s.small))
        entry = {"name": product.name, "url": s.origin + product.path, "image": image, "price": None}
        entries.append(entry | product.prices)
    for unused in (first, *others):
        unused.drop_tree()
    return entries


def _pager(s: Site) -> str:
    pages = [(str(number), number) for number in range(1, s.rng.randint(3, 7))] + [(s.word("next"), 2)]
    link = '<li class="page-item"><a class="page-link" style="padding:6px 12px" href="?page={1}">{0}</a></li>'
    items = "".join(link.format(*page) for page in pages)
    return f'<ul class="pagination" style="display:flex;clear:both;list-style:none">{items}</ul>'


def listing_page(s: Site, theme: Theme, template: Template) -> tuple[HtmlElement, dict[str, Any]]:
    assert template.card, "a listing is made of cards"
    body = skeleton(s, theme, template)
    title, *parents = s.some("shop_menu", 1, 3)
    s.path = f"/{s.pick('category path', 'category', 'c', 'collections')}/{s.say('term_slug')}-{s.rng.randrange(9999)}"
    fill(one(body, template.name), escape(title))
    trail = add_trail(s, one(body, template.crumbs), parents, title)
    grid = one(body, template.card.box).getparent()
    entries = fill_cards(s, theme, body, template.card, s.rng.choice([3, 6, 8, 9, 12, 12, 16, 20, 24]))
    if s.has("filters", 0.6):
        brands = " ".join(s.link(brand, folder="brand") for brand in s.some("brand", 4, 8))
        put_before(grid, s.field("filter", s.word("brand_label"), brands))
    if len(entries) >= 9:
        put_after(grid, _pager(s))
    return body, {"title": title, "entries": entries, "breadcrumbs": trail}
