"""What a product's page tells besides its name and price. Each writer notes what it shows in `labels`."""

from typing import Any

from training_data.site import Site, text_of
from training_data.themes.declarations import Theme
from training_data.themes.goods import Product

Labels = dict[str, Any]


def identifiers(s: Site, product: Product, labels: Labels, place: str) -> list[tuple[str, str]]:
    """The names and values of the codes and the brand that this shop shows in `place`: "facts" or "specs"."""
    rows = []
    if not labels["sku"] and s.pick("sku place", "facts", "facts", "specs", "") == place:
        labels["sku"] = [product.code]
        rows.append((s.word("sku"), product.code))
    if s.pick("model place", "facts", "specs", "specs", "", "") == place:
        rows.append((s.word("makers_number"), product.model))
    if s.pick("brand place", "facts", "facts", "specs", "") == place:
        labels["brand"] = [product.brand]
        rows.append((s.word("brand_label"), product.brand))
    return rows[:: s.pick("code first", 1, -1)]


def _stars(score: float) -> str:
    return "★" * round(score) + "☆" * (5 - round(score))


def rating(s: Site, labels: Labels) -> str:
    if not s.has("ratings", 0.7) or s.maybe(0.15):
        return ""
    mean, number = s.rng.randint(28, 50) / 10, int(10 ** s.rng.uniform(0.5, 3))
    labels["review_count"] = str(number)
    form = s.pick("rating form", "stars", "mean", "both", "both", "both")
    parts = [s.span("stars", _stars(mean), css="color:#f5a623")] * (form != "mean")
    if form != "stars":
        labels["rating"] = str(mean)
        parts.append(s.span("score", s.word("mean_rating", str(mean).replace(".", s.word("digits")[1]))))
    else:
        del labels["rating"]  # whole stars do not tell the mean
    total = s.word("review_total", number)
    return s.el("rating", " ".join([*parts, f'<a href="#reviews">{total}</a>' if s.has("review link") else total]))


def description(s: Site, labels: Labels, short: bool) -> str:
    sentences = s.some("pitch", 2, 4 if short else 9)
    listed = sentences[-3:] if len(sentences) > 3 and s.maybe(0.4) else []
    sentences, gap = sentences[: len(sentences) - len(listed)], "" if s.language in ("zh", "ja") else " "
    step = s.rng.randint(2, 4)
    html = "".join(f"<p>{gap.join(sentences[start : start + step])}</p>" for start in range(0, len(sentences), step))
    html += s.el("", *(f"<li>{line}</li>" for line in listed), tag="ul")
    labels["description"] = text_of(html)
    return s.el("description", html)


def specs(s: Site, theme: Theme, product: Product, labels: Labels) -> str:
    if not s.has("specs", 0.7):
        return ""
    rows = identifiers(s, product, labels, "specs") + [tuple(row.split("=")) for row in s.some("spec", 3, 7)]
    labels["specs"] = "\n".join(part for row in rows for part in row)
    table = f'<table class="{theme.table}"><tbody>~</tbody></table>'
    outer, row = s.pick(
        "specs markup",
        (table, "<tr><th>{0}</th><td>{1}</td></tr>"),
        (table, "<tr><td>{0}</td><td>{1}</td></tr>"),
        ('<dl class="dl-horizontal">~</dl>', "<dt>{0}</dt><dd>{1}</dd>"),
        ("<ul>~</ul>", f"<li><b>{{0}}{s.word('colon')}</b> {{1}}</li>"),
    )
    html = outer.replace("~", "".join(row.format(*cells) for cells in rows))
    return s.el("specs", f"<h4>{s.word('specs')}</h4>" * s.has("specs heading", 0.8), html)


def reviews(s: Site, labels: Labels) -> str:
    if not labels["review_count"] or not s.has("reviews", 0.6):
        return ""
    items = []
    for _ in range(min(int(labels["review_count"]), s.rng.randint(2, 5))):
        score = s.rng.randint(2, 5)
        given = s.pick("review score", _stars(score), f"{score}/5", s.word("mean_rating", score))
        byline = s.row("review_meta", [s.say("user"), given, s.date(s.moment(), "date_format")], s.small)
        items.append(s.el("review", *s.order("review", byline, f"<p>{s.prose('review', 1, 3)}</p>"), "<hr>"))
    heading = s.word("reviews").replace("（", "(").split("(")[0]  # a number in it would be a second count
    return s.el("reviews", f"<h4>{heading}</h4>", *items)
