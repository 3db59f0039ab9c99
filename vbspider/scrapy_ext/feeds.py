"""Writing items to Scrapy's feeds."""

from __future__ import annotations

import gzip
import logging
import re
from collections.abc import Iterable, Mapping
from contextlib import suppress
from datetime import UTC, datetime
from decimal import Decimal
from functools import lru_cache
from io import BytesIO
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self
from xml.etree import ElementTree

from itemadapter import ItemAdapter
from scrapy.exporters import CsvItemExporter, JsonItemExporter, JsonLinesItemExporter, XmlItemExporter
from scrapy.utils.python import is_listlike

from vbspider.schema.items import Item
from vbspider.schema.own import BUILT_IN
from vbspider.schema.own_items import is_made
from vbspider.schema.page_types import ITEM_CLASSES
from vbspider.scrapy_ext.csv_files import continue_file
from vbspider.scrapy_ext.options import schema_of
from vbspider.scrapy_ext.outcomes import is_our_spider

if TYPE_CHECKING:
    from scrapy.crawler import Crawler

FORMULA = re.compile(r"[\t\r\n]|\s*[-+=@－＋＝＠]")  # how a cell begins that a spreadsheet would run
NOT_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")
LOGIN = re.compile(r"(?<=://)[^/\s]*@")


def _is_unchanged(item: Any) -> bool:
    """Whether it is one of our items, and not of a project's subclass, which may have serialisers."""
    return type(item) in ITEM_CLASSES or is_made(type(item))


class JsonLinesExporter(JsonLinesItemExporter):
    """Writes our items exactly as `vbspider extract` does. Other items, and feeds with options, are left to Scrapy."""

    def export_item(self, item: Any) -> None:
        from vbspider.schema.serialise import json_line

        plain = self.fields_to_export is None and (self.encoding or "utf-8").lower() in ("utf-8", "utf8")
        if plain and _is_unchanged(item):
            self.file.write(json_line(item, self.encoder.default))
        else:
            super().export_item(item)


class CsvExporter(CsvItemExporter):
    """In our items, text never starts a formula, and what is nested is JSON. A file that is added to has one header."""

    _mixed = True  # the feed may get items of several types
    _schema = BUILT_IN

    def __init__(self, file: BytesIO, **options: Any) -> None:
        super().__init__(file, **options)
        self._unread: BytesIO | None = file  # until the first item, which may decide the columns

    @classmethod
    def from_crawler(cls, crawler: Crawler, *args: Any, **kwargs: Any) -> Self:
        exporter = cls(*args, **kwargs)
        exporter._mixed = not is_our_spider(crawler.spider) or getattr(crawler.spider, "page_type", None) == "auto"
        exporter._schema = schema_of(crawler.settings)
        return exporter

    def export_item(self, item: Any) -> None:
        self._ours = isinstance(item, Item)
        if self._mixed and not self.fields_to_export and _is_unchanged(item):
            # Scrapy takes the columns from the first item, and a later product would lose its price.
            self.fields_to_export = list(self._schema.fields)
        if self._unread and self.include_headers_line:
            fields = self.fields_to_export or ItemAdapter(item).field_names()
            headings = dict(fields) if isinstance(fields, Mapping) else {name: name for name in fields}
            if columns := continue_file(self._unread, self.stream.encoding, self.csv_writer.dialect, headings):
                self.fields_to_export, self.include_headers_line = columns, False
            self._unread = None
        super().export_item(item)

    def serialize_field(self, field: Any, name: str, value: Any) -> Any:
        from vbspider.schema.serialise import to_json

        if not self._ours:
            return super().serialize_field(field, name, value)
        if isinstance(value, Decimal):
            return f"{value:f}"
        if isinstance(value, dict) or (isinstance(value, list) and not all(isinstance(one, str) for one in value)):
            return to_json(value).decode()
        cell = super().serialize_field(field, name, value)
        return f"'{cell}" if isinstance(cell, str) and FORMULA.match(cell) else cell


class XmlExporter(XmlItemExporter):
    """Replaces the characters that XML forbids, in text and in names. A page's own data has keys such as "@type"."""

    def get_serialized_fields(self, item: Any, *args: Any, **kwargs: Any) -> Iterable[tuple[str, Any]]:
        prefixes = not isinstance(item, Item)  # a project's own items may have names such as "g:price"

        def cleaned(value: Any) -> Any:
            if isinstance(value, Mapping):
                return {_xml_name(str(key), self.stream.encoding, prefixes): cleaned(one) for key, one in value.items()}
            return list(map(cleaned, value)) if is_listlike(value) else NOT_XML.sub("\ufffd", str(value))

        fields: dict[str, Any] = cleaned(dict(super().get_serialized_fields(item, *args, **kwargs)))
        return fields.items()


@lru_cache(maxsize=4096)
def _xml_name(name: str, encoding: str, prefixes: bool) -> str:
    """
    >>> [_xml_name(name, "utf-8", False) for name in ("@type", "价格", "2nd hand", "og:title", "")]
    ['_type', '价格', '_2nd_hand', 'og_title', '_']
    """

    def is_name(text: str) -> bool:
        with suppress(ElementTree.ParseError, UnicodeError):
            return bool(text.encode(encoding)) and ElementTree.fromstring(f"<{text}/>").tag == text
        return False

    name = "".join(one if is_name(f"_{one}") or (prefixes and one == ":") else "_" for one in name)
    return name if is_name(name[:1]) else f"_{name}"


def leave_empty(name: str, feed: dict[str, Any]) -> None:
    """After a run without items, leave a valid file that holds none. One that is added to keeps what it has."""
    path = Path(name.replace("%(time)s", f"{datetime.now(UTC):%Y-%m-%dT%H-%M-%S+00-00}"))
    if "%(" in str(path) or (path.exists() and not (path.is_file() and feed["mode"] == "overwrite")):
        return
    file = BytesIO()
    if kind := {"json": JsonItemExporter, "xml": XmlItemExporter}.get(feed["format"]):
        exporter = kind(file, encoding="utf-8")
        exporter.start_exporting()
        exporter.finish_exporting()
    data = b"" if feed["mode"] == "append" else file.getvalue()  # JSON and XML can be added to only while empty
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(gzip.compress(data) if path.suffix.lower() == ".gz" else data)


def hide_logins(record: logging.LogRecord) -> bool:
    """A log filter: Scrapy names a feed by its whole address, an FTP password or an S3 key included."""
    if LOGIN.search(message := record.getMessage()):
        record.msg, record.args = LOGIN.sub("", message), ()
    return True
