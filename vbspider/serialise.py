"""The public name of `json_line`, which writes an item as the feeds do."""

from vbspider.schema.serialise import json_line

__all__ = ["json_line"]
