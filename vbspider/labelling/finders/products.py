"""A product's offer, pictures and codes."""

from __future__ import annotations

from functools import partial

from vbspider.blocks.snapshot import INVISIBLE
from vbspider.labelling.choice import Answers, best_of_each_value
from vbspider.labelling.fields.amounts import currency_on_page, declared_prices, notation_of
from vbspider.labelling.fields.brands import BRAND
from vbspider.labelling.fields.codes import SKU, find_gtin
from vbspider.labelling.fields.description_lines import DESCRIPTION_LINES
from vbspider.labelling.fields.name import NAME
from vbspider.labelling.fields.pictures import IMAGE
from vbspider.labelling.fields.prices import PRICE, REGULAR_PRICE
from vbspider.labelling.fields.stock import AVAILABILITY, SALES_COUNT, STOCK_COUNT
from vbspider.labelling.fields.stretches import DESCRIPTION
from vbspider.labelling.finders.finder import Finder, Values, answer_of
from vbspider.labelling.task import Task
from vbspider.values.prices import in_cents, read_amount

MOST_IMAGES = 20


def _price(answers: Answers) -> Values:
    reading = answers.reading
    if not (rows := answers.rows(PRICE, "price", "currency", "price_max")):
        return {}
    chosen, notation = rows[0], notation_of(reading)
    price, twins = chosen.value.value, [one for one in answers.twins(PRICE, chosen) if one.at >= 0]
    marked = (one for one in twins if one.value.mark and not reading.passages[one.at].flags & INVISIBLE)
    shown = next(marked, twins[0] if twins else chosen)
    answers.raw["price"], upper = shown.value.raw, shown.value.upper
    is_declared = read_amount(reading.declared.first("price") or "", notation) == price
    if not upper and is_declared and (not twins or shown.value.cue == "from"):
        upper = read_amount(reading.declared.first("price_max") or "", notation)
    values: Values = {
        "price": in_cents(price),
        "currency": currency_on_page(reading, shown.value),
        "price_max": in_cents(upper) if upper and upper > price else None,
    }
    for regular in answers.rows(REGULAR_PRICE):
        if regular.value.value > price:
            values["regular_price"], answers.raw["regular_price"] = in_cents(regular.value.value), regular.value.raw
    if "regular_price" not in values:  # the offer of this very price may declare one
        offers = (one for one in declared_prices(reading).get(price, ()) if one.currency in (None, values["currency"]))
        former = read_amount(next((one.regular or "" for one in offers), ""), notation)
        if former and former > price:
            values["regular_price"] = in_cents(former)
    return values


def _count(task: Task, answers: Answers) -> Values:
    for chosen in answers.rows(task):
        answers.raw[task.name] = chosen.raw
        return {task.name: int(chosen.value)}
    return {}


def _images(answers: Answers) -> Values:
    """The main picture, then the declared ones and those in the same gallery."""
    reading = answers.reading
    if not (main := answers.value(IMAGE, "image", "images")):
        return {"image": None}
    best = next((one for one, _ in best_of_each_value(reading, IMAGE.name) if one.at >= 0), None)
    gallery = [
        one.value
        for one in reading.tables[IMAGE.name].rows
        if best and one.features.get("in_gallery") and abs(one.at - best.at) < 2
    ]
    declared = [reading.address(claim.value) for claim in reading.declared.claims("image") if claim.source == "jsonld"]
    return {"image": main, "images": list(dict.fromkeys(filter(None, [main, *declared, *gallery])))[:MOST_IMAGES]}


FINDERS = {
    **{task.name: answer_of(task, after=(PRICE,)) for task in (NAME, AVAILABILITY, SKU)},
    "description": answer_of(DESCRIPTION, after=(PRICE, DESCRIPTION_LINES)),
    **{task.name: Finder(partial(_count, task), (task,)) for task in (STOCK_COUNT, SALES_COUNT)},
    "price": Finder(_price, (PRICE, REGULAR_PRICE)),
    "image": Finder(_images, (IMAGE,)),
    "brand": answer_of(BRAND),
    "gtin": Finder(lambda answers: {"gtin": find_gtin(answers.reading)}, (PRICE,)),
}
