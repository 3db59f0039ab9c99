"""A page of a manual: a guide with examples, or a reference of functions."""

from training_data.chrome import Page, tag
from training_data.site import Site, text_of

MONO = "font-family:monospace;"


def _prose(s: Site, low: int = 1, high: int = 3) -> str:
    text = s.prose("manual", low, high)
    while "`" in text:
        text = text.replace("`", "<code>", 1).replace("`", "</code>", 1)
    return s.el("", text, tag="p", css="margin:12px 0")


def _example(s: Site) -> str:
    return s.el("code", "\n".join(s.some("code_line", 1, 6)), tag="pre", css=MONO + "background:#f5f5f5;padding:8px")


def _definitions(s: Site) -> str:
    terms = (
        s.el("", s.say("call"), tag="dt", css=MONO + "font-weight:700")
        + s.el("", _prose(s, 1, 2), _example(s) * s.maybe(0.2), tag="dd", css="margin-left:30px")
        for _ in s.times(2, 8)
    )
    return s.el("function", *terms, tag="dl")


def _options(s: Site) -> str:
    def row(cell: str, *texts: str) -> str:
        return s.el("", *(s.el("", text, tag=cell, css=f"border:{s.line};padding:4px") for text in texts), tag="tr")

    rows = (row("td", s.say("identifier"), s.say("type_name"), _prose(s, 1, 1)) for _ in s.times(2, 7))
    return s.el("", row("th", *s.word("option_columns").split("/")), *rows, tag="table")


def guide(s: Site) -> str:
    return "".join(_prose(s) + _example(s) * s.maybe(0.4) for _ in s.times(1, 3))


def manual(s: Site) -> Page:
    title, parts = s.say("manual_title"), s.pick("parts", [guide], [guide, _options], [guide, _definitions])
    headings = s.some("manual_heading", 1, 6)
    sections = (
        s.el("", heading, tag="h2", css="font-size:21px;margin:20px 0 8px") + s.rng.choice(parts)(s)
        for heading in headings
    )
    text = _prose(s) + "".join(s.el("section", one) if s.has("section boxes") else one for one in sections)
    turn = s.row("pager", [s.link(s.say("manual_title")) for _ in range(2)]) * s.has("page turns", 0.7)
    stamp = s.el("updated", s.word("updated", s.date(s.moment(), "date_format")), css=s.small) * s.has("dated", 0.3)
    main = s.el("document", s.headline("title", title, (24, 28, 32)), text, tag=tag(s, "article")) + stamp + turn
    if s.has("contents", 0.7):
        links = (s.el("", s.link(one), tag="li") for one in (*s.some("manual_title", 3, 8), *headings))
        main = s.columns("container", (s.el("toc", s.el("", *links, tag="ul"), tag=tag(s, "nav")), 22), (main, 78))
    return Page(main, {"title": title, "main_text": f"{title}\n{text_of(text)}"})
