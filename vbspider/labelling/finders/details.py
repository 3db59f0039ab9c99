"""A product's rating, specifications and variants, an article's tags, and any page's breadcrumbs."""

from decimal import Decimal

from vbspider.labelling.choice import Answers
from vbspider.labelling.fields.amounts import currency_on_page, notation_of
from vbspider.labelling.fields.breadcrumbs import BREADCRUMBS
from vbspider.labelling.fields.prices import PRICE
from vbspider.labelling.fields.ratings import RATING, REVIEW_COUNT
from vbspider.labelling.fields.specs import SPECS
from vbspider.labelling.fields.tags import find_tags
from vbspider.labelling.fields.variants import shown_variants
from vbspider.labelling.finders.finder import Finder, Values, answer_of
from vbspider.labelling.text import squash
from vbspider.schema.types.product import Variant
from vbspider.values.prices import in_cents, read_amount

STARS = 5  # the scale of a row of stars, and schema.org's where none is declared


def _rating(answers: Answers) -> Values:
    """The mean as the text shows it, where it does: "4.7" rather than the stars' or the metadata's 4.6667."""
    for chosen in answers.rows(RATING, "rating", "rating_scale"):
        twins = answers.twins(RATING, chosen)
        shown = min(twins, key=lambda one: (one.at < 0, bool(one.features.get("drawn")), not one.features.get("seen")))
        if shown.raw:
            answers.raw["rating"] = shown.raw
        scales = [one.features.get("scale", 0) for one in twins]
        if any(one.at < 0 for one in twins):
            scales += [float(answers.reading.declared.first("rating_scale") or STARS)]
        if any(
            one.features.get(sign) for one in twins for sign in ("drawn", "by_stars", "stars_before", "named_stars")
        ):
            scales += [STARS]
        scale = next((float(scale) for scale in scales if scale >= shown.value), None)
        return {"rating": round(float(shown.value), 2), "rating_scale": scale}
    return {}


def _review_count(answers: Answers) -> Values:
    for chosen in answers.rows(REVIEW_COUNT):
        if raw := next((one.raw for one in answers.twins(REVIEW_COUNT, chosen) if one.raw), None):
            answers.raw["review_count"] = raw
        return {"review_count": int(chosen.value)}
    return {}


def _variants(answers: Answers) -> Values:
    reading, notation = answers.reading, notation_of(answers.reading)
    if chosen := reading.tree.head.get("chosen_variants"):
        priced: list[Values] = [{**one, "price": one["price"] and Decimal(one["price"])} for one in chosen]
        return {"variants": [Variant(**one) for one in priced]}
    price = answers.value(PRICE, *(() if reading.declared.variants else ("variants",)))
    currency = price and currency_on_page(reading, price)
    if not (declared := reading.declared.variants):
        return {"variants": shown_variants(reading, notation, price and in_cents(price.value), currency)}
    # A product may have the same offers in each of several currencies.
    if {currency} < {one["currency"] for one in declared if one["currency"]}:
        own = [one for one in declared if one["currency"] in (None, currency)]
        declared = own if len(own) > 1 else []
    variants: list[Values] = [{**one, "price": in_cents(read_amount(one["price"] or "", notation))} for one in declared]
    return {"variants": [Variant(**one) for one in variants]}


def _keywords(answers: Answers) -> Values:
    """The declared ones, and after them the tags that are not among those."""
    claims = answers.reading.declared.claims("keywords")
    keywords = [claim.value for claim in claims if claim.source == claims[0].source]
    tags = {tag.casefold(): tag for tag in find_tags(answers.reading, answers.sources.get("content", []))}
    # Microdata on a list of tags gives the text of all of them as one value.
    keywords = [one for one in keywords if len(tags) < 2 or not squash(one).endswith(squash("".join(tags)))]
    known = set(map(str.casefold, keywords))
    return {"keywords": keywords + [tag for key, tag in tags.items() if key not in known]}


FINDERS = {
    "news.keywords": Finder(_keywords),
    "rating": Finder(_rating, (REVIEW_COUNT, RATING)),
    "review_count": Finder(_review_count, (REVIEW_COUNT,)),
    "specs": answer_of(SPECS),
    "breadcrumbs": answer_of(BREADCRUMBS),
    "variants": Finder(_variants, (PRICE,)),
}
