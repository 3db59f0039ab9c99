"""A product's rating, reviews and specifications, and what a shop sets like them."""

from typing import Any, NamedTuple

from training_data.prices import count
from training_data.site import Site, text_of


class Rating(NamedTuple):
    mean: float
    reviews: int  # 0 for a product that nobody has reviewed
    written: str  # the count as the shop prints it


def draw_rating(s: Site) -> Rating:
    reviews, written = (few := s.rng.randint(1, 9), str(few)) if s.maybe(0.3) else count(s)
    mean = float(s.rng.randint(3, 5)) if reviews == 1 else round(5 - s.rng.random() ** 2 * 2, 1)
    return Rating(mean, reviews, written) if s.has("reviews", 0.65) and s.maybe(0.72) else Rating(0, 0, "0")


def _decimal(s: Site, mean: float) -> str:
    return f"{mean:.1f}".replace(".", s.word("digits")[1])


def _stars(s: Site, mean: float, labelled: bool) -> str:
    glyphs = "★" * round(mean) + "☆" * (5 - round(mean))
    label = f' role="img" aria-label="{s.word("out_of", _decimal(s, mean))}"' * labelled
    return f"<span{label}>{s.span('stars', glyphs, css='color:#e90')}</span>"


def rating_line(s: Site, rating: Rating, labels: dict[str, Any]) -> str:
    """What stands by the name. It labels what it shows."""
    if not rating.reviews:
        return s.span("rating", s.word("unrated")) * (s.has("reviews", 0.65) and s.has("says unrated", 0.7))
    way = s.pick("mean", "none", "drawn", "named", "number", "number", "scale", "label", *["none"] * 2 * s.zh)
    mean = _decimal(s, rating.mean)
    said = {"number": mean, "scale": s.word("out_of", mean), "label": s.word("mean", mean)}.get(way, "")
    stars = _stars(s, rating.mean, way == "drawn") * (way in ("drawn", "number") or s.has("stars", 0.4))
    counted = f"({rating.written})" if stars and s.has("bare count", 0.35) else s.word("review_count", rating.written)
    counted = s.el("review_count", counted, tag="a", href="#reviews") if s.has("count link") else counted
    if way == "named":  # a stylesheet draws the stars, to the nearest half
        labels |= {"review_count": rating.reviews, "rating": str(halves := round(rating.mean * 2) / 2)}
        name = s.pick("stars name", "stars-~", "star-rating rating-~").replace("~", f"{halves:g}".replace(".", "-"))
        return f'<span class="{name}">{counted}</span>'
    labels |= {"review_count": rating.reviews} | ({"rating": str(rating.mean)} if way != "none" else {})
    return s.span("rating", " ".join(filter(None, [stars, s.span("score", said), counted])))


def reviews(s: Site, rating: Rating, labels: dict[str, Any]) -> str:
    if not rating.reviews:
        return s.el("reviews", s.heading(s.word("reviews_heading")), s.el("", s.word("unrated"), tag="p"))
    parts = [s.heading(s.word("reviews_heading") + f" ({rating.written})" * s.has("counted heading"))]
    if s.has("review summary", 0.4):
        labels["rating"] = str(rating.mean)
        mean = s.el("score", s.word("out_of", _decimal(s, rating.mean)), css="font-size:28px")
        shares = (s.row("bar", [s.word("stars", 5 - at), str(rating.reviews // 2 ** (at + 1))]) for at in range(5))
        parts += [s.el("rating", mean, s.el("", s.word("review_count", rating.written))), *shares]
    for _ in range(min(rating.reviews, s.rng.randint(1, 6))):
        own = rating.mean if rating.reviews == 1 else s.rng.choice([2, 3, 4, 4, 5, 5, 5])
        stars = s.word("out_of", int(own)) if s.has("worded stars", 0.3) else _stars(s, own, s.has("labelled stars"))
        byline = s.row("review_meta", [s.say("user"), stars, s.date(s.moment(), "date_format")], s.small)
        texts = s.order("review", byline, s.el("review_text", s.prose("review", 1, 3)))
        parts.append(s.el("review", *texts, css=f"border-bottom:{s.line};padding:8px 0"))
    return s.el("reviews", *parts)


def shop_rating(s: Site) -> str:
    """What buyers think of the shop, which is not the product's rating."""
    mean, reviews = _decimal(s, s.pick("shop mean", 4.5, 4.7, 4.8, 4.9)), s.pick("shop reviews", 812, 2340, 17200, 96)
    parts = [s.word("shop_rating"), s.word("out_of", mean), s.word("review_count", reviews) * s.has("shop count", 0.7)]
    return s.row(s.pick("shop rating name", "trust", "seller", "rating"), parts, s.small)


def _pairs(s: Site, role: str, pairs: list[tuple[str, str]]) -> str:
    way = s.pick(f"{role} as", "fields", "fields", "table", "table", "terms", "list", *["wide"] * s.zh)
    if way == "fields":
        return "".join(s.field("spec", *pair) for pair in pairs)
    if way == "list":
        lines = (s.el("", name, s.word("colon"), " " * (not s.zh), value, tag="li") for name, value in pairs)
        return s.el("", *lines, tag="ul")
    if way == "terms":
        terms = (f"<dt>{name}</dt><dd>{value}</dd>" for name, value in pairs)
        return s.el("", *terms, tag="dl", css="display:grid;grid-template-columns:160px auto")
    head, across = "th" if way == "wide" else s.pick("name cell", "th", "td"), 1 + (way == "wide")
    cells = [s.el("", name, tag=head, css="padding:4px 20px 4px 0") + f"<td>{value}</td>" for name, value in pairs]
    return s.el(
        "", *(f"<tr>{''.join(cells[at : at + across])}</tr>" for at in range(0, len(cells), across)), tag="table"
    )


def _drawn_pairs(s: Site, key: str, low: int, high: int) -> list[tuple[str, str]]:
    return [(name, value) for name, _, value in (line.partition("=") for line in s.some(key, low, high))]


def specs(s: Site, labels: dict[str, Any], codes: list[tuple[str, str]]) -> str:
    """`codes` are rows that the table must hold."""
    pairs = _drawn_pairs(s, "spec", 3, 9)
    at = s.pick("codes at", 0, 0, 2, 9)
    table = _pairs(s, "specs", [*pairs[:at], *codes, *pairs[at:]])
    labels["specs"] = text_of(table)
    return s.el("specs", s.heading(s.word("specs")) * s.has("specs heading"), table)


def terms_of_sale(s: Site) -> str:
    """Names and values that are no specifications: delivery times, or the firm's address and hours."""
    key = s.pick("terms", "delivery", "contact")
    return s.el(key, s.heading(s.word(f"{key}_heading")), _pairs(s, key, _drawn_pairs(s, f"{key}_line", 2, 5)))
