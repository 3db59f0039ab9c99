"""A product's rating, specifications and variants, and any page's breadcrumbs."""

from vbspider.labelling.choice import Answers
from vbspider.labelling.fields.amounts import notation_of
from vbspider.labelling.finders.finder import Finder, Values
from vbspider.schema.types.product import Variant
from vbspider.values.prices import in_cents, read_amount


def _variants(answers: Answers) -> Values:
    if not (declared := answers.reading.declared.variants):
        return {}
    notation = notation_of(answers.reading)
    variants: list[Values] = [{**one, "price": in_cents(read_amount(one["price"] or "", notation))} for one in declared]
    return {"variants": [Variant(**one) for one in variants]}


FINDERS = {"variants": Finder(_variants)}
