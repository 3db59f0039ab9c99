"""One invented site. Its habits (markup, looks, wording) hold on all its pages; its text is new each time."""

import re
from datetime import datetime, timedelta
from hashlib import sha256
from html import escape, unescape
from random import Random
from typing import Any

from training_data.phrases import expand, options, pools

BLOCK_TAG = re.compile(r"</?(?:div|p|h\d|li|ul|ol|dl|dt|dd|tr|td|th|br|section|blockquote|pre|table)\b[^>]*>")


def text_of(html: str) -> str:
    lines = unescape(re.sub(r"<[^>]+>", "", BLOCK_TAG.sub("\n", html))).split("\n")
    return "\n".join(" ".join(line.split()) for line in lines if line.strip())


def digest(text: str, length: int = 6) -> str:
    return sha256(text.encode()).hexdigest()[:length]


class Site:
    def __init__(self, seed: str, language: str, kind: str, posted: set[str]) -> None:
        self.posted = posted  # shared by all sites, so that no post is written twice
        self.seed, self.language, self.zh = seed, language, language == "zh"
        self.kind = kind  # shop, journal, forum or portal
        self.rng = Random(seed)
        self.rules: dict[str, str] = {}
        self.path = "/"  # of the page that is being written
        self.name = self.word("journal" if kind == "journal" and not self.has("portal", 0.3) else "site")
        self.origin = f"https://{self.pick('host', 'www.', 'www.', '')}s{digest(seed, 8)}.example"
        habits = ["english"] * 5 + ["bem", "bem", "utility", "hashed", "none"] + ["pinyin"] * 2 * self.zh
        self.naming = self.pick("naming", *habits)
        self.size = self.pick("size", *((12, 12, 13, 14, 14, 16) if self.zh else (13, 14, 15, 16, 16, 17)))
        self.slim = self.has("slim", 0.3)  # with little around the main region
        self.accent = self.pick("accent", *pools("looks")["accent"])
        self.small = f"font-size:{self.pick('small', 12, 12, 13, self.size)}px;color:{self.look('grey')};"
        self.line = f"1px solid {self.look('line')}"

    def pick(self, habit: str, *choices: Any) -> Any:
        return Random(f"{self.seed}/{habit}").choice(choices)

    def has(self, habit: str, share: float = 0.5) -> bool:
        return Random(f"{self.seed}/{habit}").random() < share

    def order(self, habit: str, *parts: str) -> list[str]:
        return [part for part in Random(f"{self.seed}/{habit}").sample(parts, len(parts)) if part]

    def look(self, key: str) -> str:
        return self.pick(key, *pools("looks")[key])

    def maybe(self, share: float) -> bool:
        return self.rng.random() < share

    def times(self, low: int, high: int) -> range:
        return range(self.rng.randint(low, high))

    def word(self, key: str, value: object = "") -> str:
        """The site's own wording for `key`, with `value` in the place of `~`."""
        return expand(self.pick(key, *options(self.language, key)), self.language, self.rng).replace("~", str(value))

    def say(self, key: str, language: str = "") -> str:
        return expand(f"{{{key}}}", language or self.language, self.rng)

    def some(self, key: str, low: int, high: int, language: str = "") -> list[str]:
        pool = options(language or self.language, key)
        chosen = self.rng.sample(pool, min(len(pool), self.rng.randint(low, high)))
        return [expand(one, language or self.language, self.rng) for one in chosen]

    def prose(self, key: str, low: int, high: int, language: str = "") -> str:
        gap = "" if (language or self.language) in ("zh", "ja") else " "
        return gap.join(self.some(key, low, high, language))

    def moment(self) -> datetime:
        return datetime(2009, 1, 1) + timedelta(seconds=self.rng.randrange(17 * 365 * 86400))

    def date(self, moment: datetime, key: str = "time_format") -> str:
        form = self.word(key)
        for code, number in (("%-m", moment.month), ("%-d", moment.day)):
            form = form.replace(code, str(number))
        return moment.strftime(form)

    def class_name(self, role: str, css: str) -> str:
        if self.naming == "none" or not role:
            return ""
        if self.naming == "hashed":
            return self.pick("hash prefix", "css-", "sc-", "_", "jsx-") + digest(self.seed + role)
        if self.naming == "utility":
            return " ".join(name for part, (name,) in pools("utilities").items() if part in css)
        pool = pools("pinyin").get(role) if self.naming == "pinyin" else None
        name: str = self.pick(f"class {role}", *(pool or pools("classes").get(role, [role])))
        if self.naming == "bem":
            return f"{self.pick('bem', 'c-', '', 'm-', 'ui-')}{role.split('_')[0]}__{name}"
        if self.has("camel case", 0.2):
            return re.sub(r"-(\w)", lambda dash: dash[1].upper(), name)
        return name.replace("-", self.pick("dash", "-", "-", "_", ""))

    def el(self, role: str, *children: str, tag: str = "div", css: str = "", **attributes: str) -> str:
        """An element, or nothing when it would be empty."""
        inner = "".join(children)
        if not inner:
            return ""
        if name := self.class_name(role, css):
            attributes["class"] = name
        if css:
            # Rules select by a scoping attribute, so two roles may share a class name as they do on real sites.
            attributes[self.rules.setdefault(css, f"data-v-{digest(css)}")] = ""
        written = "".join(f' {key}="{escape(value)}"' for key, value in attributes.items())
        html = f"<{tag}{written}>{inner}</{tag}>"
        return f"<div>{html}</div>" if tag == "div" and not css and self.has(f"wrap {role}", 0.25) else html

    def span(self, role: str, *children: str, css: str = "") -> str:
        return self.el(role, *children, tag="span", css=css)

    def link(self, text: str, role: str = "", css: str = "", folder: str = "p") -> str:
        return self.el(role, text, tag="a", css=css, href=f"/{folder}/{self.rng.randrange(10**6)}")

    def picture_url(self) -> str:
        return f"{self.origin}/{self.look('image_folder')}/{self.rng.getrandbits(40):x}.jpg"

    def picture(self, width: int, height: int, alt: str = "", src: str = "") -> str:
        src = (src or self.picture_url()).removeprefix(self.origin if self.has("relative pictures") else "")
        return f'<img src="{src}" width="{width}" height="{height}" alt="{escape(alt)}">'

    def row(self, role: str, parts: list[str], css: str = "") -> str:
        """Short things side by side: as spans, list items, flex boxes or one run of text."""
        parts = [part for part in parts if part]
        way = self.pick(f"row {role}", "spans", "spans", "list", "flex", "text")
        css += "margin:8px 0;"
        if way == "text":
            return self.el(role, self.pick("separator", " | ", "&nbsp;&nbsp; ", " · ", " ").join(parts), css=css)
        if way == "list":
            items = (self.el("", part + " ", tag="li", css="display:inline-block;margin-right:14px") for part in parts)
            return self.el(role, *items, tag="ul", css=css)
        if way == "flex":
            return self.el(role, *(self.el("", p) for p in parts), css=css + "display:flex;flex-wrap:wrap;gap:4px 16px")
        return self.el(role, *(self.span("", part + " ", css="margin-right:12px") for part in parts), css=css)

    def field(self, role: str, label: str, value: str, css: str = "") -> str:
        """A labelled value on a line of its own."""
        way = self.pick("field", "text", "span", "span", "dl", "table", "flex")
        colon = "" if label.endswith(("】", "]")) else self.word("colon")
        css += "margin:7px 0;"
        if way == "text":
            return self.el(role, label, colon, " " * (not self.zh), value, tag="p", css=css)
        key_css = self.pick("key", self.small, "font-weight:700;", "")
        if way == "span":
            return self.el(role, self.span("label", label, colon, " ", css=key_css), self.span("value", value), css=css)
        outer, left, right = {"dl": ("dl", "dt", "dd"), "table": ("tr", "td", "td"), "flex": ("div",) * 3}[way]
        label += colon * self.has("colon")
        cells = self.el("label", label, tag=left, css=key_css + "min-width:76px;white-space:nowrap;padding-right:8px")
        cells += self.el("value", value, tag=right)
        if way == "table":
            return self.el(role, f"<tr>{cells}</tr>", tag="table", css=css)
        return self.el(role, cells, tag=outer, css=css + "display:flex;align-items:baseline")

    def columns(self, role: str, *columns: tuple[str, int], css: str = "") -> str:
        """Boxes side by side, each with its share of the width in percent."""
        way = self.pick(f"columns {role}", "float", "flex", "flex", "grid", "table")
        if way == "table":
            cell = "vertical-align:top;padding:0 8px;width:{}%"
            cells = "".join(self.el("", html, tag="td", css=cell.format(share)) for html, share in columns)
            return self.el(role, f"<tr>{cells}</tr>", tag="table", css=css + "width:100%;table-layout:fixed")
        outer = {"float": "display:flow-root", "flex": "display:flex"}.get(way)
        outer = outer or "display:grid;grid-template-columns:" + " ".join(f"{share}%" for _, share in columns)
        inner = {"float": "float:left;width:{}%", "flex": "width:{}%", "grid": "min-width:0"}[way] + ";padding:0 8px"
        return self.el(role, *(self.el("", html, css=inner.format(share)) for html, share in columns), css=css + outer)

    def heading(self, text: str) -> str:
        css = f"font-size:{self.size + self.pick('heading size', 0, 2, 4, 6)}px;margin:16px 0 8px;"
        return self.el(
            "heading", text, tag=self.pick("heading", "h2", "h3", "h4", "div"), css=css + self.look("heading")
        )

    def headline(self, role: str, text: str, sizes: tuple[int, ...], css: str = "") -> str:
        tag = self.pick("headline", *["h1"] * 6, "h2", "h2", "h3", "div", "p")
        css += (
            f"font-size:{self.pick('headline size', *sizes)}px;font-weight:{self.pick('weight', 400, 600, 700, 700)};"
        )
        if self.has("headline links to its page", 0.2 * (self.kind in ("portal", "forum"))) and "href" not in text:
            text = self.el("", text, tag="a", href=self.path)
        return self.el(role, text, tag=tag, css=css + "line-height:1.35;margin:12px 0")

    def button(self, role: str, text: str, enabled: bool = True) -> str:
        css = f"display:inline-block;padding:{self.look('button')};margin:10px 10px 10px 0;border:0;color:#fff;"
        css += f"font-size:{self.size + 2}px;background:{self.accent if enabled else '#bbb'}"
        tag = self.pick("button", "button", "button", "a", "div")
        state = {"disabled": ""} if tag == "button" and not enabled else {"href": "#"} if tag == "a" else {}
        return self.el(role, text, tag=tag, css=css, **state)
