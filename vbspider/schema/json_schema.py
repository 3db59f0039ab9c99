"""The JSON Schema of exported items, derived from their declarations.

itemadapter's `get_json_schema` does not fit: it describes what a constructor takes, and knows no `Decimal`."""

from __future__ import annotations

import dataclasses
from collections.abc import Iterable
from decimal import Decimal
from types import NoneType, UnionType
from typing import Any, get_args, get_origin, get_type_hints

from vbspider.schema.fields import Kind, fields_of
from vbspider.schema.page_type import PageType
from vbspider.schema.page_types import FIELDS

JsonSchema = dict[str, Any]

DIALECT = {"$schema": "https://json-schema.org/draft/2020-12/schema"}
BY_TYPE: dict[object, JsonSchema] = {
    str: {"type": "string"},
    int: {"type": "integer"},
    float: {"type": "number"},
    Decimal: {"type": "string", "pattern": r"^-?[0-9]+(\.[0-9]+)?$", "description": "A decimal number."},
    Any: {},
}
# A time is no "date-time", which needs seconds and a zone. An address is no "uri", which is all ASCII.
BY_KIND: dict[Kind, JsonSchema] = {
    Kind.DATE: {"format": "date"},
    Kind.TIME: {"description": "ISO 8601, as exact as the page gives it."},
    Kind.CURRENCY: {"pattern": "^[A-Z]{3}$"},
    Kind.AVAILABILITY: {"enum": ["InStock", "OutOfStock", None]},
    Kind.DURATION: {"description": "Whole minutes."},
    Kind.MARKDOWN: {"contentMediaType": "text/markdown"},
}


def item_schema(page_type: PageType) -> JsonSchema:
    return DIALECT | _item(page_type)


def feed_schema(page_types: Iterable[PageType]) -> JsonSchema:
    """For an item of any of these types. Each has its own schema under `$defs`."""
    items = {one.name: _item(one) for one in page_types}
    return DIALECT | {"title": "Item", "oneOf": [{"$ref": f"#/$defs/{name}"} for name in items], "$defs": items}


def _item(page_type: PageType) -> JsonSchema:
    schema = _record(page_type.item)
    schema["properties"]["page_type"]["const"] = page_type.name
    return schema


def _record(record: type) -> JsonSchema:
    """Every field is always exported. Others are allowed, since a project's subclass or a later release adds some."""
    hints, declared = get_type_hints(record), fields_of(record)
    properties = {}
    for field in dataclasses.fields(record):
        # The undeclared `currency` of a variant is like that of a product.
        kind = (declared if field.metadata else {**declared, **FIELDS})[field.name].kind
        properties[field.name] = _value(hints[field.name]) | BY_KIND.get(kind, {})
    heading = {"title": record.__name__, "description": record.__doc__}
    return heading | {"type": "object", "properties": properties, "required": list(properties)}


def _value(hint: Any) -> JsonSchema:
    origin, arguments = get_origin(hint), get_args(hint)
    if origin is UnionType:
        (schema,) = (_value(one) for one in arguments if one is not NoneType)
        return schema | {"type": [schema["type"], "null"]}
    if origin is list:
        return {"type": "array", "items": _value(arguments[0])}
    if origin is dict:
        return {"type": "object", "additionalProperties": _value(arguments[1])}
    return dict(BY_TYPE[hint]) if hint in BY_TYPE else _record(hint)
