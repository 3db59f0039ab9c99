"""Weak labels for breadcrumbs, which corpora label only for products: many pages declare the trail that they show."""

from __future__ import annotations

import re

from vbspider.labelling.fields.breadcrumbs import is_named_trail
from vbspider.labelling.fields.trails import ARROWS, Ends
from vbspider.labelling.reading import Reading

SEPARATOR = re.compile(rf"[{ARROWS}]|^\W*\w+ /|^/$")


def _shows_no_sign(reading: Reading) -> bool:
    """Whether no markup is named like a trail, and no short line has an arrow or a slash that may part two steps."""
    short = (one.text for one in reading.passages if len(one.text) < 300)
    names = {*reading.bags["own"], *reading.bags["near"], *reading.bags["far"]}
    return not any(map(is_named_trail, names)) and not any(map(SEPARATOR.search, short))


def declared_trail(reading: Reading) -> list[str] | None:
    """The names between the home page and the page itself. Empty where there is no sign of a trail, None if unsure."""
    if len(reading.declared.trails) != 1:
        return [] if not reading.declared.trails and _shows_no_sign(reading) else None
    ends, (first, *steps) = Ends(reading, ""), reading.declared.trails[0]
    if not steps or not ends.is_home(first):
        return None
    if not steps[-1].link or ends.is_this_page(steps[-1]):
        steps.pop()
    return [step.name for step in steps] or None
