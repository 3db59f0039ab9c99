"""What surrounds a page's main region: head, header, menus, sidebar and footer."""

import json
from dataclasses import dataclass, field
from html import escape
from typing import Any

from training_data.prices import cards, money
from training_data.product_details import shop_rating
from training_data.site import Site
from training_data.trail import trail


@dataclass
class Page:
    main: str
    labels: dict[str, Any]
    meta: list[tuple[str, str]] = field(default_factory=list)
    json_ld: dict[str, Any] = field(default_factory=dict)
    name: str = ""  # for the tab and the trail, where the page has no title label

    @property
    def title(self) -> str:
        return self.name or self.labels["title"]


def links(s: Site, key: str, low: int, high: int) -> list[str]:
    return [s.link(text) for text in s.some(key, low, high)]


def link_list(s: Site, role: str, key: str, low: int = 4, high: int = 10) -> str:
    dated = key != "shop_menu" and s.has(f"dated {role}")
    items = []
    for _ in s.times(low, high):
        day = s.span("date", " ", s.date(s.moment(), "date_format"), css=s.small) if dated else ""
        items.append(s.el("item", s.link(s.say(key)), day, tag="li", css="padding:4px 0"))
    return s.el(role, s.heading(s.say("more_heading")), s.el("list", *items, tag="ul"))


def pager(s: Site) -> str:
    return s.row("pager", [*(s.link(str(number + 1)) for number in s.times(2, 8)), s.link(s.word("next"))])


def header(s: Site) -> str:
    top = links(s, "account", 2, 5)
    if s.kind == "shop":
        top.append(s.el("cart", s.word("cart", money(s, s.rng.choice([0, 0, 59, 128.5, 342]))), tag="a", href="/cart"))
    elif s.has("today", 0.3):
        top.insert(0, s.date(s.moment(), "date_format"))
    name = s.picture(160, 48, s.name) if s.has("logo picture") else s.name
    logo = s.el("logo", s.link(name), tag="h1" if s.has("logo h1", 0.15) else "div", css="font-size:28px;margin:12px 0")
    search = s.el("search", '<input size="30"> ', f"<button>{s.word('search')}</button>", tag="form", css="margin:20px")
    bar = s.pick(
        "bar", f"background:{s.accent};color:#fff;--link:#fff;", f"border-bottom:{s.line};", "background:#eee;"
    )
    return s.el(
        "header",
        s.row("topbar", top, s.small),
        s.el("banner", s.say("promo"), css="background:#fff3d6;text-align:center")
        if s.kind == "shop" and s.has("promo")
        else "",
        shop_rating(s) if s.kind == "shop" and s.has("shop rating above", 0.12) else "",
        s.columns("masthead", (logo, 40), (search, 60)),
        s.el("nav", s.row("menu", links(s, f"{s.kind}_menu", 5, 12)), tag=tag(s, "nav"), css=bar + "padding:2px 12px"),
        s.el("ad", s.link(s.picture(940, 90))) if s.has("banner ad", 0.25) else "",
        tag=tag(s, "header"),
    )


def tag(s: Site, semantic: str) -> str:
    return semantic if s.has("html5", 0.35 if s.zh else 0.75) else "div"


def sidebar(s: Site) -> str:
    key = {"shop": "shop_menu", "journal": "paper_title", "forum": "thread_title", "portal": "news_title"}[s.kind]
    boxes = [link_list(s, "widget", key) for _ in s.times(1, 2)]
    if s.kind == "shop":
        boxes.append(s.el("related", s.heading(s.say("also")), cards(s, s.rng.randint(2, 5), 1)))
    elif s.has("side text"):
        boxes.append(s.el("widget", s.heading(s.say("about_title")), s.el("", s.prose("about", 1, 3), tag="p")))
    if s.has("side ad"):
        boxes.append(s.el("ad", s.link(s.picture(170, 200))))
    return s.el("sidebar", *s.order("sidebar", *boxes), tag=tag(s, "aside"))


def footer(s: Site) -> str:
    if s.has("footer columns"):
        lists = ("".join(s.el("", link) for link in links(s, "footer", 3, 5)) for _ in range(4))
        menu = s.columns("links", *((one, 25) for one in lists))
    else:
        menu = s.row("links", links(s, "footer", 4, 8))
    legal = (s.el("copyright", line.replace("~", s.name), tag="p") for line in s.some("legal", 1, 3))
    return s.el("footer", menu, *legal, tag=tag(s, "footer"), css=s.small + s.look("footer") + ";padding:20px")


def head(s: Site, page: Page, declared_trail: dict[str, Any]) -> str:
    title = s.name if s.has("plain title", 0.12) else page.title + s.word("title_tail", s.name)
    html = f'<meta charset="utf-8"><title>{escape(title)}</title>'
    if s.has("metadata", 0.35):
        for name, value in [*page.meta, ("og:title", page.title), ("og:site_name", s.name)]:
            attribute = "property" if ":" in name else "name"
            html += f'<meta {attribute}="{name}" content="{escape(value)}">' if value else ""
        for node in filter(None, (page.json_ld, declared_trail)) if s.has("json-ld", 0.8) else ():
            given = {key: value for key, value in node.items() if value}
            data = json.dumps({"@context": "https://schema.org", **given}, ensure_ascii=False)
            html += f'<script type="application/ld+json">{data}</script>'
    return html


def slim_frame(s: Site, main: str) -> str:
    """A small site's theme: its name, a few links and one line at the foot."""
    logo = s.el("logo", s.el("", s.name, tag="a", href="/"), tag=s.pick("logo", "h1", "p", "div"), css="font-size:26px")
    menu = s.row("menu", links(s, s.pick("slim menu", "account", f"{s.kind}_menu"), 2, 4))
    foot = s.el("footer", s.word("legal", s.name), tag=tag(s, "footer"), css=s.small + "margin-top:40px")
    return s.el("header", logo, menu, tag=tag(s, "header")) + main + foot


def document(s: Site, page: Page) -> str:
    main = s.el("main", page.main, tag=tag(s, "main"))
    if s.has("sidebar", 0.3 if s.slim else {"shop": 0.35, "forum": 0.3}.get(s.kind, 0.7)):
        share = s.pick("sidebar width", 20, 22, 25) + 4 * (s.kind == "portal")
        pair = [(main, 100 - share), (sidebar(s), share)]
        main = s.columns("container", *pair[:: s.pick("sidebar side", 1, 1, -1)])
    crumbs, names, declared_trail = trail(s, page.title)
    has_trail = s.has("crumbs", 0.4 if s.slim else 0.7)
    page.labels["breadcrumbs"] = names if has_trail else []
    width = f"width:{s.pick('width', 1000, 1100, 1190, 1200, 1240)}px;margin:0 auto;background:#fff"
    main = crumbs * has_trail + main
    body = s.el("wrapper", slim_frame(s, main) if s.slim else header(s) + main + footer(s), css=width)
    if s.has("floating menu", 0.25):
        body += s.el("toolbar", *links(s, "account", 2, 3), css="position:fixed;right:0;top:300px;width:40px")
    css = (
        f"*{{box-sizing:border-box}}body{{margin:0;font:{s.size}px/{s.look('leading')} {s.look('font')};"
        f"color:{s.look('ink')};background:{s.look('paper')}}}a{{text-decoration:none;color:var(--link,{s.look('link')})}}"
        "ul,dl,dd{margin:0;padding:0;list-style:none}img{max-width:100%;background:#ccc;display:inline-block}"
        "table{border-collapse:collapse;font-size:inherit}"
    ) + "".join(f"[{name}]{{{rule}}}" for rule, name in s.rules.items())
    top = head(s, page, declared_trail if has_trail and s.has("declared trail") else {})
    language = f' lang="{"zh-CN" if s.zh else s.language}"' * s.has("lang", 0.7)
    return f"<!DOCTYPE html>\n<html{language}><head>{top}<style>{css}</style></head><body>{body}</body></html>\n"
