"""Renderings stored beside the HTTP cache, so that a rerun gives equal items with the site down.

The cached responses alone would not: scripts put the time into the addresses that they ask for.
"""

from __future__ import annotations

import gzip
import hashlib
import zlib
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING
from uuid import uuid4

import orjson
from scrapy.utils.project import data_path

from vbspider.blocks.snapshot import Snapshot
from vbspider.errors import InputError
from vbspider.render.renderer import Rendering
from vbspider.runtime.incomplete import FAILED_REQUEST, OFFER
from vbspider.values.addresses import route_of

if TYPE_CHECKING:
    from scrapy import Request
    from scrapy.crawler import Crawler
    from scrapy.http import Response

    from vbspider.runtime.engine import LivePage

FORMAT = 1  # part of each file's name: another release renders the page again


def place_of(crawler: Crawler, request: Request, response: Response, page: LivePage) -> Path | None:
    """The file for this body, rendered in this way. None for a request that is not cached."""
    if request.meta.get("dont_cache") or not crawler.settings.getbool("HTTPCACHE_ENABLED"):
        return None
    way = repr((FORMAT, page.mode, page.waiting, page.override.ignore, page.keeps_html or bool(page.override.fields)))
    parts = crawler.request_fingerprinter.fingerprint(request), (way + route_of(response.url)).encode(), response.body
    name = hashlib.sha256(b"".join(parts)).hexdigest()[:40]
    return Path(data_path(crawler.settings["HTTPCACHE_DIR"]), "vbspider-snapshots", name[:2], name)


def load(place: Path) -> Rendering | None:
    with suppress(OSError, EOFError, zlib.error, ValueError, TypeError, InputError):  # it is rendered again
        data = place.read_bytes()
        cut = 8 + int.from_bytes(data[:8])
        path, html, gaps = orjson.loads(gzip.decompress(data[8:cut]))
        if isinstance(gaps, list):  # 0.1.0 stored the addresses of the failed requests
            lacks_price = any("pric" in url.lower() for url in gaps)
            gaps = {"incomplete": FAILED_REQUEST, "withheld": OFFER} if lacks_price else {}
        incomplete, withheld, unloaded = gaps.get("incomplete"), gaps.get("withheld", ()), gaps.get("unloaded", ())
        snapshot = Snapshot.from_bytes(data[cut:])
        return Rendering(snapshot, path, html, None, incomplete, tuple(withheld), tuple(unloaded), final=True)
    return None


def store(place: Path, rendering: Rendering) -> None:
    gaps = {"incomplete": rendering.incomplete, "withheld": rendering.withheld, "unloaded": rendering.unloaded}
    about = gzip.compress(orjson.dumps([rendering.path, rendering.html, gaps]), 3)
    place.parent.mkdir(parents=True, exist_ok=True)
    draft = place.with_suffix(f".{uuid4().hex}")
    draft.write_bytes(len(about).to_bytes(8) + about + rendering.snapshot.to_bytes())
    draft.replace(place)
