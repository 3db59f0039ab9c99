"""A product."""

from __future__ import annotations

from vbspider.blocks.snapshot import INVISIBLE
from vbspider.schema.items import ProductItem, Variant
from vbspider.labelling.assemblers.common import common_fields
from vbspider.labelling.choice import Answers, best_of_each_value
from vbspider.labelling.fields.amounts import notation_of
from vbspider.labelling.fields.facts import BRAND, SKU, find_gtin
from vbspider.labelling.fields.name import NAME
from vbspider.labelling.fields.pictures import IMAGE
from vbspider.labelling.fields.prices import PRICE, REGULAR_PRICE
from vbspider.labelling.fields.stock import AVAILABILITY, SALES_COUNT, STOCK_COUNT
from vbspider.labelling.fields.stretches import DESCRIPTION
from vbspider.labelling.reading import Reading, Task
from vbspider.values.currencies import currency_of
from vbspider.values.notation import Notation
from vbspider.values.prices import in_cents, read_amount

MOST_IMAGES = 20


def _price(answers: Answers, item: ProductItem, notation: Notation) -> None:
    reading = answers.reading
    for chosen in answers.rows(PRICE, "price", "currency", "price_max"):
        twins = [one for one in answers.twins(PRICE, chosen) if one.at >= 0]
        shown = next(
            (one for one in twins if one.value.mark and not reading.passages[one.at].flags & INVISIBLE),
            twins[0] if twins else chosen,
        )
        item.price, answers.raw["price"] = in_cents(chosen.value.value), shown.value.raw
        item.currency = currency_of(shown.value.mark, reading.locale, notation.currency)
        upper = shown.value.upper
        if (
            not upper
            and read_amount(reading.declared.first("price") or "", notation) == chosen.value.value
            and (not twins or shown.value.cue == "from")
        ):
            upper = read_amount(reading.declared.first("price_max") or "", notation)
        item.price_max = in_cents(upper) if upper and upper > chosen.value.value else None
        for regular in answers.rows(REGULAR_PRICE):
            if regular.value.value > chosen.value.value:
                item.regular_price, answers.raw["regular_price"] = in_cents(regular.value.value), regular.value.raw


def _count(answers: Answers, task: Task) -> int | None:
    for chosen in answers.rows(task):
        answers.raw[task.name] = chosen.raw
        return int(chosen.value)
    return None


def _images(reading: Reading, main: str | None) -> list[str]:
    """The main picture, then the declared ones and those in the same gallery."""
    if not main:
        return []
    ranked = [one for one, _ in best_of_each_value(reading, IMAGE.name)]
    best = next((one for one in ranked if one.at >= 0), None)
    gallery = [
        one.value
        for one in reading.tables[IMAGE.name].rows
        if best and one.features.get("in_gallery") and abs(one.at - best.at) < 2
    ]
    declared = [reading.address(claim.value) for claim in reading.declared.claims("image") if claim.source == "jsonld"]
    return list(dict.fromkeys(filter(None, [main, *declared, *gallery])))[:MOST_IMAGES]


def assemble_product(answers: Answers) -> ProductItem:
    reading = answers.reading
    notation = notation_of(reading)
    image = answers.value(IMAGE, "image", "images")
    item = ProductItem(
        **common_fields(answers) | {"description": answers.value(DESCRIPTION), "image": image},
        name=answers.value(NAME),
        availability=answers.value(AVAILABILITY),
        stock_count=_count(answers, STOCK_COUNT),
        sales_count=_count(answers, SALES_COUNT),
        sku=answers.value(SKU),
        gtin=find_gtin(reading),
        brand=answers.value(BRAND),
        images=_images(reading, image),
        variants=[
            Variant(
                name=one["name"],
                sku=one["sku"],
                gtin=one["gtin"],
                price=in_cents(read_amount(one["price"] or "", notation)),
                currency=one["currency"],
                availability=one["availability"],
            )
            for one in reading.declared.variants
        ],
    )
    _price(answers, item, notation)
    return item
