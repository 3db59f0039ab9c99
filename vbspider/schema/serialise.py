"""An item as a line of JSON, the same in feeds and on the command line."""

from collections.abc import Callable
from decimal import Decimal

import orjson

from vbspider.schema.items import Item


def to_json(data: object, fallback: Callable[[object], object] = str) -> bytes:
    """UTF-8, with prices as strings. `fallback` converts whatever else a user has put into `extra`."""
    return orjson.dumps(
        data, lambda value: f"{value:f}" if isinstance(value, Decimal) else fallback(value), orjson.OPT_NON_STR_KEYS
    )


def json_line(item: Item, fallback: Callable[[object], object] = str) -> bytes:
    return to_json(item, fallback) + b"\n"
