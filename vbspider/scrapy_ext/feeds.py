"""Writing items to Scrapy's feeds."""

from __future__ import annotations

import os
from pathlib import Path
from typing import TYPE_CHECKING, Any
from urllib.parse import urlsplit

from scrapy.exporters import JsonLinesItemExporter
from w3lib.url import file_uri_to_path

from vbspider.errors import InputError
from vbspider.items import Item

if TYPE_CHECKING:
    from scrapy.settings import BaseSettings

WHOLE_FILE_FORMATS = ("json", "xml")  # a second run's items after the closing bracket would spoil the file


class JsonLinesExporter(JsonLinesItemExporter):
    """Writes our items exactly as `vbspider extract` does. Other items, and feeds with options, are left to Scrapy."""

    def export_item(self, item: Any) -> None:
        from vbspider.serialise import json_line

        plain = self.fields_to_export is None and (self.encoding or "utf-8").lower() in ("utf-8", "utf8")
        if plain and type(item).__module__ == Item.__module__:
            self.file.write(json_line(item, self.encoder.default))
        else:
            super().export_item(item)


def check_feeds(settings: BaseSettings) -> None:
    """Refuse a local feed that cannot take the items. Scrapy would run the whole crawl, and lose them."""
    for uri, options in settings.getdict("FEEDS").items():
        name = str(uri)
        scheme = urlsplit(name).scheme
        if "%(" in name or (len(scheme) > 1 and scheme != "file"):  # one letter is a Windows drive
            continue
        path = Path(file_uri_to_path(name) if scheme == "file" else name).absolute()
        mode = "overwrite" if options.get("overwrite") else options.get("mode", settings["FEED_MODE"])
        fix = "Choose another name, or replace it (-O with scrapy)"
        if path.is_file() and mode == "create":
            raise InputError(f"the feed {name} exists, and its mode is create. {fix}.")
        if (
            path.is_file()
            and mode != "overwrite"
            and options.get("format") in WHOLE_FILE_FORMATS
            and path.stat().st_size
        ):
            raise InputError(f"the feed {name} exists, and {options['format']} cannot be added to. {fix}.")
        nearest = next(place for place in (path, *path.parents) if place.exists())
        if nearest.is_dir() == (nearest == path) or not os.access(nearest, os.W_OK):
            raise InputError(f"the feed {name} cannot be written: choose a file in a folder that you may write to")
