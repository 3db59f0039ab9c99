"""Records the pages that give items, and their stylesheets, as WARC."""

from __future__ import annotations

import logging
from dataclasses import replace
from datetime import UTC, datetime
from http import HTTPStatus
from io import BytesIO
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self
from uuid import uuid4

from scrapy import Request, signals
from scrapy.exceptions import CloseSpider
from scrapy.http import Response
from warcio.statusandheaders import StatusAndHeaders
from warcio.warcwriter import BufferWARCWriter

from vbspider.errors import PageError
from vbspider.fetch.addresses import without_password
from vbspider.saved.recording import FORMAT, HEADER, PROFILE_TYPE, SNAPSHOT_TYPE, Note
from vbspider.scrapy_ext.page import Page
from vbspider.scrapy_ext.processor import PageProcessor
from vbspider.version import __version__

if TYPE_CHECKING:
    from scrapy.crawler import Crawler

    from vbspider.analysis import Analysis

logger = logging.getLogger(__name__)

SHEET_HEADERS = ("Content-Type", "Location")  # no others are kept, so neither are cookies or credentials


class Recorder:
    """A pipeline. Each run writes a file of its own, and each item's records reach it in one write."""

    def __init__(self, crawler: Crawler) -> None:
        self._crawler = crawler
        self._path: Path | None = None
        crawler.signals.connect(self._received, signals.response_received)

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        return cls(crawler)

    def open_spider(self) -> None:
        assert self._crawler.spider
        name = f"{self._crawler.spider.name}-{datetime.now(UTC):%Y%m%dT%H%M%S}-{uuid4().hex[:6]}.warc.gz"
        self._path = Path(self._crawler.settings["VB_WARC_DIR"]).expanduser() / name
        writer = BufferWARCWriter()
        about = {"software": f"vbspider/{__version__}", "format": "WARC File Format 1.0", "vbspider-format": FORMAT}
        writer.write_record(writer.create_warcinfo_record(name, about))
        self._save(writer)
        if not self._path:
            raise CloseSpider("vb_cannot_record", error=True)

    def close_spider(self) -> None:
        if not self._path:
            self._crawler.stats.set_value("vb/recording/failed", 1)

    async def process_item(self, item: Any) -> Any:
        if isinstance(item, Page) and not isinstance(
            result := await PageProcessor.of(self._crawler).analysis(item), PageError
        ):
            writer = BufferWARCWriter()
            _write_page(writer, item, result, continues=False)
            for following in item.following:
                _write_page(writer, following, result, continues=True)
            self._save(writer)
            self._crawler.stats.inc_value("vb/recording/pages", 1 + len(item.following))
        return item

    def _received(self, response: Response, request: Request) -> None:
        if request.meta.get("vb_stylesheet") and response.status in (200, 301, 302, 303, 307, 308):
            found = {name: (response.headers.get(name) or b"").decode("latin-1") for name in SHEET_HEADERS}
            headers = {name: without_password(value) for name, value in found.items() if value}
            writer = BufferWARCWriter()
            _write(writer, response.url, response.body, _http(response.status, headers), {"VB-Stylesheet": "true"})
            self._save(writer)

    def _save(self, writer: Any) -> None:
        try:
            if self._path:
                self._path.parent.mkdir(parents=True, exist_ok=True)
                with self._path.open("ab") as file:
                    file.write(writer.get_contents())
        except OSError as error:
            logger.error("Cannot record to VB_WARC_DIR: %s", error)
            self._path = None


def _write_page(writer: Any, page: Page, result: Analysis, *, continues: bool) -> None:
    assert page.rendering
    item, snapshot = result.item, page.rendering.snapshot
    date = {"WARC-Date": f"{snapshot.fetched_at.astimezone(UTC):%Y-%m-%dT%H:%M:%SZ}"}

    def write_resource(data: bytes, kind: str) -> None:
        url = without_password(page.url)
        writer.write_record(writer.create_warc_record(url, "resource", BytesIO(data), len(data), kind, date))

    if page.path != "static":  # its HTML alone would not give the item again
        write_resource(replace(snapshot, url=without_password(snapshot.url)).to_bytes(), SNAPSHOT_TYPE)
    if page.profile and result.site and result.site.alone:
        write_resource(page.profile, PROFILE_TYPE)
    note = Note(page.asked_type, without_password(item.url), continues, page.rendering.withheld, item.incomplete)
    http = _http(200, {"Content-Type": "text/html; charset=utf-8"})
    _write(writer, page.url, page.html.encode(errors="replace"), http, date | {HEADER: note.dumps()})


def _write(writer: Any, url: str, body: bytes, http: Any, headers: dict[str, str]) -> None:
    record = writer.create_warc_record(
        without_password(url), "response", BytesIO(body), len(body), warc_headers_dict=headers, http_headers=http
    )
    writer.write_record(record)


def _http(status: int, headers: dict[str, str]) -> Any:
    return StatusAndHeaders(f"{status} {HTTPStatus(status).phrase}", list(headers.items()), protocol="HTTP/1.1")
