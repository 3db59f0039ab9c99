"""What a page declares of its fields, in the form of labels."""

from __future__ import annotations

from collections import defaultdict
from datetime import datetime
from typing import Any

from vbspider.schema.fields import Field, Kind
from vbspider.schema.page_types import LABELS
from vbspider.values.dates import read_date
from vbspider.values.declared import Declared
from vbspider.values.names import read_names
from vbspider.values.prices import read_amount


def _values(field: Field, declared: Declared, now: datetime, locale: str | None) -> list[Any]:
    # A <title> is written for people and carries the site's name, so it declares no headline.
    claims = [claim for claim in declared.claims(field.claim) if claim.source != "title"]
    if field.kind is Kind.NAMES:
        lists: dict[str, list[str]] = defaultdict(list)
        for claim in claims:
            lists[claim.source] += read_names(claim.value)
        return list(filter(None, lists.values()))
    if field.kind is Kind.DATE:
        return [moment.day for claim in claims if (moment := read_date(claim.value, now, locale)) and moment.day]
    if field.kind is Kind.MONEY:
        return [str(amount) for claim in claims if (amount := read_amount(claim.value))]
    return [claim.value for claim in claims]


def declared_labels(declared: Declared, now: datetime, locale: str | None) -> dict[str, list[Any]]:
    """For each label, the values that the page's sources declare, the most trusted first."""
    found = {name: _values(field, declared, now, locale) for name, field in LABELS.items() if field.claim}
    return {name: values for name, values in found.items() if values}
