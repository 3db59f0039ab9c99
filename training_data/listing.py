"""Pages that are no single item: listings, and a site's pages about itself."""

from training_data.chrome import Page, links, pager
from training_data.prices import cards
from training_data.site import Site, text_of


def entry(s: Site) -> str:
    day = s.span("date", s.date(s.moment(), "date_format"), css=s.small)
    frame = f"border-bottom:{s.line};padding:8px 0;"
    if s.kind == "forum":
        cells = [(s.link(s.say("thread_title"), "card_name"), 56), (s.link(s.say("user"), "user") + "<br>" + day, 18)]
        cells += [(f"{s.rng.randrange(90)} / {s.rng.randrange(9000)}", 11), (s.link(s.say("user")), 15)]
        return s.columns("item", *cells, css=frame)
    name = s.link(
        s.say("paper_title" if s.kind == "journal" else "news_title"), "card_name", f"font-size:{s.size + 2}px"
    )
    teaser = s.el("summary", s.prose("finding" if s.kind == "journal" else "report", 1, 3), tag="p") * s.has("teasers")
    if s.kind == "journal":
        names = s.el("authors", ", ".join(s.say("person") for _ in s.times(1, 5)))
        tools = s.row("tools", ["DOI: " + s.say("doi"), *links(s, "paper_tool", 2, 3)], s.small)
        return s.el("item", name, names, teaser, tools, css=frame)
    if teaser:
        return s.columns("item", (s.picture(160, 100), 24), (name + teaser + day, 76), css=frame)
    return s.el("item", name, day, css=frame + "display:flex;justify-content:space-between")


def listing(s: Site) -> Page:
    title, filters = s.say(f"{s.kind}_menu"), ""
    if s.kind == "shop":
        items = cards(s, s.rng.randint(8, 28), s.pick("across", 3, 4, 5))
        filters = s.field("filter", s.word("brand_label"), " ".join(links(s, "brand", 4, 9)))
        filters += s.row("sort", links(s, "sort", 3, 5))
    else:
        items = s.el("list", *(entry(s) for _ in s.times(8, 24)))
    name = s.headline("heading", title, (16, 20, 24, 28))
    return Page(name + filters + items + pager(s), {"title": title, "main_text": text_of(name + items)})


def other(s: Site) -> Page:
    title, body = s.say("about_title"), ""
    for _ in s.times(1, 4):
        body += s.heading(s.say("footer")) * s.has("sections")
        body += "".join(s.el("", s.prose(s.rng.choice(["about", "policy"]), 1, 4), tag="p") for _ in s.times(1, 3))
    if s.maybe(0.6):
        body += "".join(s.field("contact", *line.split("=")) for line in s.some("contact", 3, 6))
    main = s.headline("heading", title, (18, 22, 26, 32)) + s.el("article_body", body)
    return Page(main, {"title": title, "main_text": text_of(main)})
