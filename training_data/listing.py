"""Pages that are no single item: listings, and a site's pages about itself."""

from training_data.chrome import Page, link_list, links, pager
from training_data.prices import Entries, cards, item_path
from training_data.site import Site, text_of

ITEM_TYPES = {"forum": "thread", "journal": "paper"}


def entry_link(s: Site, text: str, entries: Entries | None, css: str = "") -> str:
    """The name of an entry, whose label is added to `entries`."""
    path = item_path(s, ITEM_TYPES.get(s.kind, "news"))
    if entries is not None:
        entries.append({"name": text, "url": s.origin + path})
    link = s.el("card_name", text, tag="a", css=css, href=path)
    return (
        s.el("", link, tag=s.pick("entry name", "h2", "h3", "div"), css="font-size:1em") if s.has("name box") else link
    )


def entry(s: Site, entries: Entries | None = None) -> str:
    day = s.span("date", s.date(s.moment(), "date_format"), css=s.small)
    frame, large = f"border-bottom:{s.line};padding:8px 0;", f"font-size:{s.size + 2}px"
    if s.kind == "forum":
        name, user = entry_link(s, s.say("thread_title"), entries), s.link(s.say("user"), "user", folder="user")
        cells = [(name, 56), (user + "<br>" + day, 18), (f"{s.rng.randrange(90)} / {s.rng.randrange(9000)}", 11)]
        return s.columns("item", *cells, (s.link(s.say("user"), folder="user"), 15), css=frame)
    name = entry_link(s, s.say("paper_title" if s.kind == "journal" else "news_title"), entries, large)
    teaser = s.el("summary", s.prose("finding" if s.kind == "journal" else "report", 1, 3), tag="p") * s.has("teasers")
    if s.kind == "journal":
        people = (s.say("person") for _ in s.times(1, 5))
        names = ", ".join(s.link(one, folder="author") if s.has("linked authors") else one for one in people)
        tools = s.row("tools", ["DOI: " + s.say("doi"), *links(s, "paper_tool", 2, 3)], s.small)
        parts = name, s.el("authors", names), teaser, tools
        return "".join(parts) if s.has("no boxes", 0.2) else s.el("item", *parts, css=frame)
    section = s.el("category", *links(s, "portal_menu", 1, 1), css=s.small) * s.has("entry section", 0.3)
    if teaser:
        return s.columns("item", (s.picture(160, 100), 24), (section + name + teaser + day, 76), css=frame)
    return s.el("item", section, name, day, css=frame + "display:flex;justify-content:space-between")


def job(s: Site, entries: Entries) -> str:
    """An advertisement names its employer as plainly as its post, and its pay is no price."""
    name = entry_link(s, s.say("job_title"), entries, "font-weight:700")
    employer = s.say("employer")
    employer = s.el("company", s.link(employer, folder="company") if s.has("employers link", 0.7) else employer)
    facts = s.row(
        "news_meta", [s.say("city"), s.say("job_terms"), s.say("salary") * s.maybe(0.6), s.say("ago")], s.small
    )
    text = s.el("summary", s.prose("about", 1, 2), tag="p") * s.has("teasers")
    text += s.link(s.word("apply"), "more", folder="apply") * s.has("apply", 0.4)
    head, frame = s.order("job", name, employer), f"border:{s.line};padding:10px;margin:8px 0;"
    if s.has("job table", 0.3):
        return s.columns("item", (head[0], 35), (head[1], 25), (facts, 40), css=frame)
    return s.el("item", s.picture(48, 48) * s.has("logos"), *head, facts, text, css=frame)


def facets(s: Site, keys: tuple[str, ...]) -> str:
    """Filters, each with the number of its matches."""
    boxes = []
    for key in keys:
        choices = (
            s.el("", f"{text} ({s.rng.randint(1, 90)})", tag="a", href=f"{s.path.partition('?')[0]}?{key}={number}")
            for number, text in enumerate(s.some(key, 3, 9))
        )
        boxes.append(
            s.el("filter", s.heading(s.say("refine")), *(s.el("", one, tag="li") for one in choices), tag="ul")
        )
    return s.el("filters", *boxes)


def departments(s: Site) -> str:
    """A category's sub-categories, set much like its products."""
    tiles = (
        s.el("category", s.link(s.picture(110, 80) + s.el("card_name", text), folder="c"), css="width:16%;padding:6px")
        for text in s.some("goods", 3, 6)
    )
    return s.el("categories", *tiles, css="display:flex;flex-wrap:wrap")


def listing(s: Site) -> Page:
    title, above, below, side = s.say(f"{s.kind}_menu"), "", "", ""
    entries: Entries = []
    count = s.rng.randint(8, 28) if s.maybe(0.8) else s.rng.randint(1, 5)
    if s.kind == "shop":
        items = cards(s, count, across := s.pick("across", 3, 4, 5), entries)
        above = departments(s) * s.has("departments", 0.35)
        above += s.field("filter", s.word("brand_label"), " ".join(links(s, "brand", 4, 9))) * s.has("brands")
        above += s.row("sort", links(s, "sort", 3, 5))
        below = s.el("related", s.heading(s.say("also")), cards(s, across, across)) * s.has("also", 0.3)
        side = facets(s, ("brand", "colour", "shop_menu")) * s.has("facets")
    elif s.kind == "portal" and s.has("job board", 0.4):
        title, items = s.say("jobs_title"), s.el("list", *(job(s, entries) for _ in range(count)))
        side = facets(s, ("city", "job_terms")) * s.has("facets", 0.7)
    else:
        items = s.el("list", *(entry(s, entries) for _ in range(count)))
        below = link_list(s, "related", "news_title") * s.has("also", 0.3)
    name, main = s.headline("heading", title, (16, 20, 24, 28)), above + items + pager(s) * (count > 5) + below
    main = s.columns("results", (side, 20), (main, 80)) if side else main
    return Page(name + main, {"title": title, "main_text": text_of(name + items), "entries": entries})


def other(s: Site) -> Page:
    title, body = s.say("about_title"), ""
    for _ in s.times(1, 4):
        body += s.heading(s.say("footer")) * s.has("sections")
        body += "".join(s.el("", s.prose(s.rng.choice(["about", "policy"]), 1, 4), tag="p") for _ in s.times(1, 3))
    if s.maybe(0.6):
        body += "".join(s.field("contact", *line.split("=")) for line in s.some("contact", 3, 6))
    main = s.headline("heading", title, (18, 22, 26, 32)) + s.el("article_body", body)
    return Page(main, {"title": title, "main_text": text_of(main)})
