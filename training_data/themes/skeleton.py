"""A theme's page before its products are put in: its own markup, with our words and no outside address."""

import re
from copy import deepcopy
from functools import cache
from html import escape

from lxml.etree import Comment, strip_elements
from lxml.html import HtmlElement, document_fromstring

from training_data.prices import money
from training_data.site import Site, digest
from training_data.themes.declarations import Template, Theme
from training_data.themes.markup import drop, every, fill, one, put_after, put_before, set_picture
from training_data.themes.packages import ThemeError, package_file
from training_data.themes.templates import PLACEHOLDER, Templates

UNWANTED = (Comment, "script", "noscript", "iframe", "link", "meta", "title", "svg", "template", "style")
# The other attributes name addresses, run scripts, declare values or hold the theme's own text.
KEPT_ATTRIBUTES = ("class", "id", "style", "type", "role", "hidden")
OUTSIDE = re.compile(r"@import\s*(?:url\([^)]*\)|\"[^\"]*\"|'[^']*')[^;]*;|@font-face\s*\{[^}]*\}")
ADDRESS = re.compile(r"url\((?!\s*[\"']?(?:data:|%23|#))[^)]*\)")
HEAD = re.compile(r"<head>.*?</head>", re.S)
WORDING = re.compile(rf"[^\W\d]|[${PLACEHOLDER}]")
# The word pool for text that the theme does not declare, by what it lies in. The last that fits counts.
POOLS = {
    "body": "",
    "a, button, .btn": "service",
    "header, nav, aside": "account",
    "footer": "footer",
    ".sr-only": "home",
}

_templates = cache(lambda folder, false, pasted: Templates(package_file(folder), false, dict(pasted)))


@cache
def stylesheet(place: str) -> tuple[str, str]:
    """Its name and its text, without fonts, pictures and imports."""
    text = package_file(place).read_text("utf-8-sig")
    return f"{digest(place)}.css", ADDRESS.sub("none", OUTSIDE.sub("", text))


@cache
def _html(folder: str, file: str, false: str, pasted: tuple[tuple[str, str], ...], body: str) -> str:
    templates = _templates(folder, false, (*pasted, ("body", body)))
    if html := HEAD.sub("", templates.html(file)):
        return html
    raise ThemeError(f"{folder}/{file} is missing")


def _clean(s: Site, body: HtmlElement) -> None:
    strip_elements(body, *UNWANTED, with_tail=False)
    drop(body, "input[type=hidden]")
    for element in body.iter():
        kept = {name: value for name, value in element.items() if name in KEPT_ATTRIBUTES}
        element.attrib.clear()
        element.attrib.update({name: ADDRESS.sub("none", v).replace(PLACEHOLDER, "") for name, v in kept.items()})
        if element.tag == "a":
            element.set("href", f"/page/{s.rng.randrange(10**4)}")


def reword(s: Site, root: HtmlElement, words: dict[str, str]) -> None:
    """Give each element that a selector finds a phrase from that selector's pool. An empty name takes its text away."""
    pools = {inner: pool for selector, pool in words.items() for top in every(root, selector) for inner in top.iter()}
    for element, pool in pools.items():
        for holder, place in ((element, "text"), *((child, "tail") for child in element)):
            if WORDING.search(getattr(holder, place) or ""):
                phrase = s.name if pool == "site" else pool and s.say(pool)
                value = money(s, s.rng.choice([0, 49, 99])) if pool in ("cart", "shipping") else s.name
                value = str(s.rng.randint(2, 900)) if pool in ("sales", "rating") else value
                setattr(holder, place, phrase.replace("~", value))


def _repeat_menu(s: Site, body: HtmlElement, selector: str) -> None:
    items = every(body, selector)
    for item in {item.getparent(): item for item in items}.values():
        for name in s.some("shop_menu", 4, 6):
            item.addnext(copy := deepcopy(item))
            copy.classes.discard("active")
            link = one(copy, "a")
            fill(link, escape(name))
            link.set("href", f"/category/{digest(name, 4)}")
    for item in items:
        item.drop_tree()


def skeleton(s: Site, theme: Theme, template: Template) -> HtmlElement:
    """The page's body. All pages of a shop that use one template get the same."""
    rng, s.rng = s.rng, type(s.rng)(s.seed)
    html = _html(template.folder, template.file, theme.false, tuple(theme.pasted.items()), template.body)
    body = document_fromstring(html).body
    _clean(s, body)
    drop(body, theme.drop)
    drop(body, template.drop)
    for selector, markup in template.add.items():
        put_after(one(body, selector), markup)
    reword(s, body, POOLS | theme.words)
    _repeat_menu(s, body, theme.menu)
    for picture in every(body, "img"):
        set_picture(s, picture, 56, 56)
    s.rng = rng
    return body


def add_trail(s: Site, place: HtmlElement, names: list[str], title: str) -> list[str]:
    """Show the breadcrumbs, if the shop has them, and give the names that it shows between home and the page."""
    is_list = place.tag in ("ol", "ul")
    if not s.has("crumbs", 0.9 if is_list else 0.6):
        if is_list:
            place.drop_tree()
        return []
    steps = [f'<a href="/">{s.word("home")}</a>', *(s.link(escape(name), folder="category") for name in names)]
    steps += [escape(title)] * s.has("last crumb", 0.7)
    if is_list:
        item = place[0].get("class", "").replace("active", "").strip()
        fill(place, "".join(f'<li class="{item}">{step}</li>' for step in steps))
    else:
        trail = s.pick("crumb", " &gt; ", " / ", " » ").join(steps)
        put_before(place, s.el("breadcrumb", trail, css=s.small + "margin:10px 0"))
    return names
