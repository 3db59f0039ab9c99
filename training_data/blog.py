"""A blog's posts and its standing pages. One theme sets both, and only a post has a date and a byline."""

from datetime import timedelta
from typing import Any

from training_data.chrome import Page, links, tag
from training_data.manual import guide
from training_data.posts import posts, reply_form
from training_data.site import Site, text_of


def paragraphs(s: Site, *keys: str) -> str:
    count = s.rng.choice([1, 1, 2, 2, 3, 5, 8])
    return "".join(s.el("", s.prose(s.rng.choice(keys), 1, 4), tag="p", css="margin:14px 0") for _ in range(count))


def entry(s: Site, title: str, text: str, above: str = "", below: str = "") -> str:
    head = s.el("entry_header", s.headline("news_title", title, (24, 28, 36, 48)), above, tag=tag(s, "header"))
    foot = s.el("entry_footer", below, tag=tag(s, "footer"))
    return s.el("article", head, s.el("article_body", text), foot, tag=tag(s, "article"))


def post(s: Site) -> Page:
    technical = s.has("technical", 0.35)
    title, moment = s.say("manual_title" if technical else "news_title"), s.moment()
    text = guide(s) + guide(s) if technical else paragraphs(s, "report", "report", "chat")
    authors = [s.say("person")] * s.has("signed", 0.7)
    meta = s.order(
        "meta",
        s.el("date", s.word("news_time", s.date(moment, "date_format")), tag=s.pick("date tag", "time", "span")),
        *(s.span("author", s.word("by", s.link(name, folder="author"))) for name in authors),
        s.span("tags", s.word("filed", ", ".join(links(s, "portal_menu", 1, 3)))) * s.has("filed", 0.7),
    )
    line = s.row("news_meta", meta, s.small)
    main = entry(s, title, text, *((line, "") if s.has("meta above", 0.6) else ("", line)))
    turns = s.row("pager", [s.link(s.say("news_title")) for _ in s.times(1, 2)]) * s.has("page turns", 0.7)
    number = s.rng.choice([0, 0, 1, 2, 3, 5])
    records, comments = posts(s, number, moment + timedelta(hours=2), s.pick("posts", "flat", "nested"), comment=True)
    talk = s.el("comments", s.heading(s.word("comments", number)), *records, reply_form(s))
    labels: dict[str, Any] = {"title": title, "authors": authors, "publication_date": [f"{moment:%Y-%m-%d}"]}
    labels |= {"content": text_of(text), "comments": comments}
    return Page(main + "".join(s.order("after", turns, talk * (bool(number) or s.has("form")))), labels)


def standing_page(s: Site) -> Page:
    title, text = s.say("about_title"), paragraphs(s, "about", "about", "policy", "report")
    main = entry(s, title, text)
    return Page(main + reply_form(s) * s.has("form", 0.25), {"title": title, "main_text": text_of(main)})
