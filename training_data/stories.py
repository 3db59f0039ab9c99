"""Articles of unusual build: a teaser before a subscription offer, a live blog, and a story that embeds posts."""

from datetime import timedelta

from training_data.chrome import Page, link_list, tag
from training_data.site import Site, text_of


def _paragraphs(s: Site, low: int, high: int) -> str:
    css = f"font-size:{s.pick('body size', 15, 16, 17, 18)}px;margin:14px 0"
    return "".join(s.el("", s.prose("report", 1, 3), tag="p", css=css) for _ in s.times(low, high))


def _article(s: Site, body: str, content: str, after: str = "") -> Page:
    title, moment, author = s.say("news_title"), s.moment(), s.say("person")
    meta = s.order("meta", s.span("author", s.word("by", author)), s.span("date", s.date(moment)))
    head = s.headline("news_title", title, (24, 28, 32, 38)) + s.row("news_meta", meta, s.small)
    article = s.el("article", head, s.el("article_body", body), after, tag=tag(s, "article"))
    labels = {"title": title, "authors": [author], "publication_date": [f"{moment:%Y-%m-%d}"]}
    json_ld = {"@type": "NewsArticle", "headline": title, "datePublished": moment.isoformat()}
    related = link_list(s, "related", "news_title") * s.has("related")
    return Page(article + related, labels | {"content": text_of(content)}, [("og:type", "article")], json_ld)


def teaser(s: Site) -> Page:
    text, way = _paragraphs(s, 1, 3), s.pick("offer lines", "p", "p", "li", "div")
    lines = "".join(s.el("", line, tag=way, css="margin:10px 0") for line in s.some("offer", 2, 4))
    offer = s.el(
        "paywall",
        s.heading(s.word("offer_title", s.name)),
        s.el("", lines, tag="ul") if way == "li" else lines,
        s.button("submit", s.word("offer_button")),
        s.el("", s.word("offer_member"), " ", s.link(s.word("offer_login"), folder="login"), tag="p"),
        css=s.pick("offer", f"border:{s.line};", "background:#f3f3f3;", "") + "padding:16px;text-align:center",
    )
    return _article(s, text + offer, text) if s.has("offer inside", 0.6) else _article(s, text, text, offer)


def live_blog(s: Site) -> Page:
    body = content = _paragraphs(s, 1, 2)
    moment = s.moment()
    for _ in s.times(3, 12):
        moment -= timedelta(minutes=s.rng.randint(5, 70))
        stamp = s.el("date", f"{moment:%H:%M}", tag=s.pick("time tag", "time", "div", "span"), css=s.small)
        text = s.heading(s.say("news_title")) * s.maybe(s.pick("titled", 1, 1, 0.6)) + _paragraphs(s, 1, 3)
        tools = s.row("share", [s.link(word) for word in s.word("entry_tools").split("/")], s.small)
        css = s.pick("entry", f"border-top:{s.line};", "background:#f7f7f7;") + "padding:10px 16px;margin:16px 0"
        body += s.el("entry", stamp, text, tools * s.has("tools", 0.8), tag=tag(s, "article"), css=css)
        content += text
    return _article(s, body, content)


def embedding(s: Site) -> Page:
    body = content = _paragraphs(s, 1, 3)
    for _ in s.times(1, 3):
        said = s.el("", s.prose("chat", 1, 2), tag=s.pick("post tag", "p", "div"))
        card = s.el("", f"<b>{s.say('person')}</b> @user{s.rng.randrange(9999)}") + said
        card += s.el("", s.date(s.moment()), css=s.small)
        card = s.link(card, css="color:inherit", folder="status") if s.has("linked card") else card
        css, more = f"border:{s.line};padding:14px;max-width:520px;margin:16px auto", _paragraphs(s, 1, 3)
        body += s.el("embed", card, tag=s.pick("embed", "div", "blockquote"), css=css) + more
        content += said + more
    return _article(s, body, content)
