"""A site's forms, profiles, baskets and pages of reviews. Only their type is labelled."""

from training_data.archives import heading, quoted_post
from training_data.chrome import Page, links
from training_data.prices import amount, card, money
from training_data.site import Site

CONTROLS = {"textarea": '<textarea rows="5" cols="60"></textarea>', "select": "<select><option>1</option></select>"}


def fields(s: Site) -> str:
    rows = []
    for line in s.some("form_field", 2, 6):
        label, kind = line.split("=")
        control = CONTROLS.get(kind, f'<input type="{kind}">')
        hint = s.el("hint", s.say("form_hint"), css=s.small) * s.maybe(0.3)
        rows.append(s.el("field", f"<label>{label}</label> ", control, hint, css="margin:10px 0"))
    return s.el("form", *rows, s.button("submit", s.say("send")), tag="form")


def form(s: Site) -> Page:
    title = s.say("form_title")
    intro = s.el("", s.prose("form_hint", 1, 2), tag="p") * s.maybe(0.5)
    return Page(heading(s, title) + intro + fields(s), {}, name=title)


def profile(s: Site) -> Page:
    user = s.say("user")
    title = s.word("profile_title", user)
    facts = [s.field("fact", *line.split("=")) for line in s.some("profile_fact", 2, 5)]
    facts.append(s.el("joined", s.word("joined", s.date(s.moment(), "date_format"))))
    panel = s.el("avatar", s.picture(120, 120)) + s.row("tools", links(s, "profile_tool", 1, 4)) + "".join(facts)
    rest = s.el("signature", s.say("signature"), tag="p")
    if s.has("recent posts", 0.7):
        rest += s.heading(s.word("recent")) + s.el("posts", *(quoted_post(s, user) for _ in s.times(1, 7)))
    main = s.columns("profile", (panel, 28), (rest, 72)) if s.has("profile columns") else panel + rest
    return Page(heading(s, title) + main, {}, name=title)


def basket(s: Site) -> Page:
    title, main = s.say("basket_title"), s.el("notice", s.say("basket_empty"), tag="p")
    if s.maybe(0.5):
        main = "".join(s.el("item", card(s), '<input type="number" value="1">') for _ in s.times(1, 3))
        main += s.field("total", s.word("total"), money(s, amount(s)))
    return Page(heading(s, title) + main + s.button("submit", s.say("checkout")), {}, name=title)


def reviews(s: Site) -> Page:
    """The product stands beside its reviews, with its price and a link to its own page."""
    name = s.say("product")
    title = s.word("reviews_title", name)
    summary = s.el(
        "product",
        s.picture(*[s.pick("picture", 120, 200, 320)] * 2),
        s.el("product_name", s.link(name), tag=s.pick("name", "h1", "h2", "h3", "p")),
        s.el("price", money(s, amount(s)), css="font-size:20px"),
        s.el("stock", s.word("in_stock")) * s.has("stock"),
        s.button("buy", s.word("buy")) * s.has("buy"),
    )
    said = [
        s.el("review_meta", s.say("user"), " ", s.date(s.moment(), "date_format"), css=s.small)
        + s.el("review_text", s.prose("review", 1, 3), tag="p")
        for _ in s.times(0, 6)
    ]
    rest = "".join(s.el("review", one) for one in said) or s.el("notice", s.say("no_reviews"), tag="p")
    rest += fields(s) * s.has("review form", 0.4)
    main = s.columns("container", (summary, 35), (rest, 65)) if s.has("beside") else summary + rest
    return Page(heading(s, title) + main, {}, name=title)
