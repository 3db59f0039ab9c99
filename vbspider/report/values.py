"""Any value of an item, a label or a candidate as text for a person to read."""

from __future__ import annotations

from dataclasses import asdict, is_dataclass
from decimal import Decimal
from typing import Any

from vbspider.values.dates import Moment
from vbspider.values.prices import Amount


def as_text(value: Any) -> str:
    """A list of records, or of long texts, has a line for each entry."""
    if isinstance(value, list | tuple):
        is_short = all(isinstance(one, str) and ";" not in one for one in value)
        return ("; " if is_short else "\n").join(map(as_text, value))
    if isinstance(value, Moment | Amount):
        return value.iso if isinstance(value, Moment) else as_text(value.value)
    if is_dataclass(value) and not isinstance(value, type):
        value = asdict(value)
    if isinstance(value, dict):
        parts = [text for key, part in value.items() if key != "published_at" and (text := as_text(part))]
        return (": " if list(value) == ["name", "value"] else " · ").join(parts)
    return "" if value is None else f"{value:f}" if isinstance(value, Decimal) else str(value)
