"""A news article, most often with readers' comments."""

import re
from datetime import timedelta
from typing import Any

from training_data.chrome import Page, link_list, links, tag
from training_data.posts import posts, reply_form
from training_data.site import Site, text_of


def story(s: Site, dateline: str, paragraphs: range) -> tuple[str, str]:
    """The body's markup, and its text without the captions."""
    html, text = "", ""
    css = f"font-size:{s.pick('body size', 14, 16, 16, 18)}px;margin:14px 0;" + "text-indent:2em" * (
        s.zh and s.has("indent")
    )
    for index in paragraphs:
        part = s.el("", dateline * (not index), s.prose("report", 1, 4), tag="p", css=css)
        if index and s.maybe(0.12):
            part = s.el("", f"<strong>{s.say('subhead')}</strong>", tag=s.pick("subhead", "p", "h2"), css=css) + part
        if index and s.maybe(0.08):  # a numbered list, typed line by line
            lines = (f"{number}{'、' if s.zh else '. '}{s.say('subhead')}" for number in s.times(4, 30))
            part += s.el("", "<br>".join(lines), tag="p", css=css)
        html, text = html + part, text + part
        if s.maybe(0.14):
            caption = s.el("caption", s.say("caption"), tag="p", css=s.small)
            html += s.el("figure", s.picture(600, 380), caption, css="text-align:center")
    if s.has("old style", 0.25 * s.zh):
        html = "<table><tr><td>" + re.sub("<p[^>]*>", "", html).replace("</p>", "<br><br>") + "</td></tr></table>"
    return html, text_of(text)


def news(s: Site, paragraphs: tuple[int, int] = (3, 14)) -> Page:
    title, moment, source = s.say("news_title"), s.moment(), s.say("outlet")
    place = s.pick(
        "byline", *(("meta", "meta", "meta", "dateline", "end", "", "") if s.zh else ("meta", "line", "line", ""))
    )
    authors = list(dict.fromkeys(s.say("person") for _ in range(s.rng.choice([1, 1, 1, 2, 3])))) if place else []
    is_blog = place == "meta" and s.has("blog", 0.3)
    if is_blog:
        authors = [s.say("user")]
    gap = s.pick("name gap", " ", "、") if s.zh else " and "
    names = gap.join(s.link(name, folder="author") if s.has("author links", 0.25) else name for name in authors)
    byline = s.span("author", s.word("by", names))
    if is_blog and s.has("bare handle"):
        byline = s.link(authors[0], "user", folder="user")
    editor = s.word("editor", s.say("person"))
    editor_above = s.has("editor above", 0.25 * s.zh)
    dates = [s.span("date", s.word("news_time", s.date(moment)))]
    if s.has("updated", 0.2):
        dates.append(s.span("updated", s.word("updated", s.date(moment + timedelta(s.rng.randint(1, 40))))))
    credit = s.span("source", s.word("source", s.link(source) if s.has("source link") else source))
    credit *= s.has("source", 0.85 if s.zh else 0.15)
    meta = s.order("meta", " ".join(dates), credit, byline * (place == "meta"))
    meta += [s.span("editor", editor) * editor_above, s.span("views", s.word("news_tools")) * s.has("tools")]
    dateline = s.word("dateline", gap.join(authors)) if place == "dateline" else ""
    html, content = story(s, dateline, s.times(*paragraphs))
    centre = "text-align:center;" * (s.zh and s.has("centred"))
    article = s.el(
        "article",
        s.headline("news_title", title, (20, 22, 24, 28, 32, 38), centre),
        s.el("byline", byline) * (place == "line"),
        s.row("news_meta", meta, s.small + centre + f"border-bottom:{s.line};"),
        s.el("article_body", html),
        s.el("byline", byline, tag="p") * (place == "end"),
        s.el("editor", editor, css="text-align:right") * (not editor_above and s.has("editor", 0.8 if s.zh else 0.15)),
        s.el("notice", s.word("disclaimer"), css=s.small) * s.has("disclaimer", 0.4),
        s.row("share", links(s, "share", 2, 4), s.small) * s.has("share"),
        tag=tag(s, "article"),
    )
    number = s.rng.randint(1, 12) if s.maybe(0.7) else 0
    records, comments = posts(s, number, moment + timedelta(hours=2), s.pick("posts", "flat", "nested"), comment=True)
    talk = s.el("comments", s.heading(s.word("comments", number)), *s.order("talk", reply_form(s), "".join(records)))
    after = s.order("after", talk * (bool(number) or s.has("form")), link_list(s, "related", "news_title"))
    labels: dict[str, Any] = {"title": title, "authors": authors, "publication_date": [f"{moment:%Y-%m-%d}"]}
    labels |= {"content": content, "comments": comments}
    json_ld = {"@type": "NewsArticle", "headline": title, "datePublished": moment.isoformat()}
    json_ld["author"] = [{"@type": "Person", "name": name} for name in authors]
    declared = [("og:type", "article"), ("article:published_time", moment.isoformat())]
    return Page(article + "".join(after), labels, declared, json_ld)


def brief(s: Site) -> Page:
    return news(s, (1, 2))
