"""Listings that pass for an item: they hold whole posts, a single entry or none. Their text is not labelled."""

from training_data.chrome import Page, links, pager, tag
from training_data.listing import entry, entry_link
from training_data.posts import message
from training_data.prices import Entries, cards
from training_data.site import Site


def heading(s: Site, title: str) -> str:
    return s.headline("heading", title, (16, 20, 24, 28, 32))


def blog_post(s: Site, entries: Entries) -> str:
    """As an index shows it: whole or cut short, under a headline that leads to its own page."""
    address = f"/{s.say('slug')}/"
    entries.append({"name": (title := s.say("news_title")), "url": s.origin + address})
    name = s.el("", title, tag="a", href=address)
    size = s.pick("post headline size", 20, 24, 28, 36)
    by = s.span("author", s.word("by", s.link(s.say("person"), folder="author"))) * s.has("post authors", 0.6)
    meta = s.row("news_meta", s.order("meta", s.span("date", s.date(s.moment(), "date_format")), by), s.small)
    whole = s.has("whole posts", 0.55)
    text = "".join(s.el("", s.prose("report", 1, 4), tag="p") for _ in (s.times(1, 6) if whole else s.times(1, 1)))
    return s.el(
        "article",
        s.el("news_title", name, tag=s.pick("post headline", "h1", "h2", "h2", "h3"), css=f"font-size:{size}px"),
        *s.order("post", meta, s.el("article_body" if whole else "summary", text)),
        s.el("more", s.word("read_more"), tag="a", href=address) * (not whole and s.has("read more")),
        s.el("tags", s.word("filed", ", ".join(links(s, "portal_menu", 1, 3))), css=s.small) * s.has("filed"),
        tag=tag(s, "article"),
        css="margin:30px 0",
    )


def archive(s: Site) -> Page:
    title, count = s.say("archive_title"), s.rng.choice([1, 1, 2, 2, 3, 5, 8])
    top = heading(s, title) * s.has("archive heading", 0.7)
    top += s.el("description", s.prose("about", 1, 2), tag="p") * (bool(top) and s.maybe(0.25))
    end = s.el("pager", s.link(s.word("older"), folder="page")) * (count > 2)
    entries: Entries = []
    return Page(top + "".join(blog_post(s, entries) for _ in range(count)) + end, {"entries": entries}, name=title)


def table_head(s: Site) -> str:
    names = s.word("board_head").split("/")
    return s.columns("head", *zip(names, (56, 11, 11, 22), strict=True), css="font-weight:700;background:#eee")


def short_listing(s: Site) -> Page:
    title, count = s.say(f"{s.kind}_menu"), s.rng.choice([1, 1, 2, 2, 3, 4])
    about = s.el("description", s.prose("pitch" if s.kind == "shop" else "about", 1, 3), tag="p") * s.maybe(0.4)
    entries: Entries = []
    if s.kind == "shop":
        tools = s.row("sort", [s.word("found"), *links(s, "sort", 2, 4) * s.has("sorts")], s.small)
        items = tools + cards(s, count, s.pick("across", 3, 4), entries)
    else:
        tools = s.button("submit", s.word("new_topic")) + table_head(s) if s.kind == "forum" else ""
        items = tools + s.el("list", *(entry(s, entries) for _ in range(count)))
    return Page(heading(s, title) + about + items, {"entries": entries}, name=title)


def empty_listing(s: Site) -> Page:
    title = s.say(s.pick("empty", f"{s.kind}_menu", "archive_title"))
    about = s.el("description", s.prose("about", 1, 2), tag="p") * s.maybe(0.4)
    search = f"<form><input type=search> <button>{s.word('search')}</button></form>" * s.has("search again", 0.3)
    return Page(
        heading(s, title) + about + s.el("notice", s.say("nothing"), tag="p") + search, {"entries": []}, name=title
    )


def board(s: Site) -> Page:
    title, rows = s.say("board_title"), ""
    entries: Entries = []
    for name in s.some("forum_menu", 2, 7):
        forum = s.el("", entry_link(s, name, entries)) + s.el("", s.say("board_about"))
        last = s.link(s.say("thread_title")) * s.has("last topic") + s.el("", s.link(s.say("user"), "user", "", "user"))
        last += s.span("post_time", s.date(s.moment()), css=s.small)
        counts = [(str(s.rng.randrange(top)), 11) for top in (90, 900)]
        rows += s.columns("item", (forum, 56), *counts, (last, 22), css=f"border-bottom:{s.line};padding:8px 0;")
    stats = "".join(s.el("stats", line, css=s.small) for line in s.some("board_stats", 0, 3))
    main = heading(s, title) * s.has("board heading") + table_head(s) + s.el("list", rows) + stats
    return Page(main, {"entries": entries}, name=title)


def topic_row(s: Site, of_forums: bool) -> str:
    """A board's row, set much as a post is: a name, a time and a line of text in boxes with a forum's class names."""

    def signed(role: str) -> str:
        user, time = s.link(s.say("user"), "user", "", "user"), s.span("post_time", s.date(s.moment()))
        return s.el(role, s.word("by", user), s.pick("signed", " ", "<br>", " » ", ", "), time, css=s.small)

    name = s.el("topic_name", s.link(s.say("forum_menu" if of_forums else "thread_title"), folder="forum"))
    below = s.el("description", s.say("board_about")) if of_forums else signed("topic_starter") * s.has("starter", 0.7)
    cells = [(name + below, 56), *((s.el("topic_count", str(s.rng.randrange(top))), 11) for top in (40, 300))]
    return s.columns("topic_row", *cells, (signed("last_post"), 22), css=f"border-bottom:{s.line};padding:8px 0;")


def forum(s: Site) -> Page:
    """Its sub-forums, its topics, both, or the notice that it has none."""
    title = s.say("forum_menu")
    forums = "".join(topic_row(s, True) for _ in s.times(1, 4)) * s.maybe(0.4)
    topics = "".join(topic_row(s, False) for _ in range(s.rng.choice([0, 1, 2, 3, 5, 8, 12])))
    topics = topics or s.el("notice", s.say("nothing")) * (not forums)
    boxes = (
        s.el("topic_list", table_head(s), rows, css=f"border:{s.line};margin:12px 0")
        for rows in (forums, topics)
        if rows
    )
    return Page(
        heading(s, title) + s.button("submit", s.word("new_topic")) * s.has("new topic") + "".join(boxes),
        {},
        name=title,
    )


def quoted_post(s: Site, author: str) -> str:
    """A post away from its thread, which a link names."""
    topic = s.el("card_name", s.word("in_topic", s.link(s.say("thread_title"), folder="t")), css="font-weight:700")
    head = s.row("post_head", [s.link(author, "user", "", "user"), s.span("post_time", s.date(s.moment()))], s.small)
    text = s.el("post_text", message(s, [], comment=True))
    return s.el("post", *s.order("found", topic, head), text, css=f"border-bottom:{s.line};padding:10px 0")


def found_posts(s: Site) -> Page:
    title, author = s.say("found_title"), s.say("user")
    posts = [quoted_post(s, author if s.has("one author", 0.6) else s.say("user")) for _ in s.times(1, 9)]
    return Page(heading(s, title) + s.el("posts", *posts) + pager(s) * (len(posts) > 6), {}, name=title)


def directory(s: Site) -> Page:
    title, key = s.say("directory_title"), "user" if s.kind == "forum" else s.pick("listed", "project", "news_title")
    rows = []
    for _ in s.times(3, 20):
        note = s.date(s.moment(), "date_format") if key != "project" else f"({s.rng.randint(1, 30)})"
        rows.append(s.el("item", *s.order("row", s.link(s.say(key)), f" {s.span('date', note)} "), tag="li"))
    return Page(heading(s, title) + s.el("list", *rows, tag="ul"), {}, name=title)
