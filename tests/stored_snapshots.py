"""Snapshots of the tests' own pages, kept in git so that the quick tests need no browser.

Each test module has one file under snapshots/, which `pytest --store-snapshots` writes."""

import hashlib
import json
import lzma
from collections import Counter
from pathlib import Path
from uuid import uuid4

from vbspider.blocks.snapshot import Snapshot
from vbspider.errors import BrowserError
from vbspider.fetch.styles import Sheet

TESTS = Path(__file__).parent
FOLDER = TESTS / "snapshots"
SUFFIX = ".json.xz"
REFRESH = "pytest --store-snapshots"


def file_of(module):
    return FOLDER / module.relative_to(TESTS).with_suffix(SUFFIX)


def module_of(file):
    return TESTS / file.relative_to(FOLDER).with_name(file.name.removesuffix(SUFFIX) + ".py")


def stored_files():
    return sorted(FOLDER.rglob(f"*{SUFFIX}"))


def digest(data):
    return hashlib.sha256(data).hexdigest()[:16]


def read_pages(file):
    """Each has its `url`, `html`, `ignore` and `sheets`, the `layout` that they gave, and the renderer's `version`."""
    return json.loads(lzma.decompress(file.read_bytes())) if file.exists() else []


def write_pages(file, pages):
    if pages != read_pages(file):
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_bytes(lzma.compress(json.dumps(pages).encode()))


class StoredStyles:
    def __init__(self, sheets):
        self._sheets, self.scope = sheets, digest(json.dumps(sheets).encode())

    async def get(self, url):
        return Sheet(*self._sheets[url]) if self._sheets.get(url) else None


class _NotedStyles:
    """Notes which stylesheets a page asks for. Its scope is its own, so that the tab remembers none."""

    def __init__(self, styles):
        self._styles, self.sheets, self.scope = styles, {}, uuid4().hex

    async def get(self, url):
        sheet = await self._styles.get(url)
        self.sheets[url] = sheet and list(sheet)
        return sheet


class StoredRenderer:
    """A `Renderer` that answers from stored pages, and hands a page that is not among them to `browser`."""

    tabs = 1

    def __init__(self, browser, pages=()):
        self._browser = browser
        self._stored = list(pages)
        self.rendered = []  # the pages that the browser had to lay out
        self.counts = Counter()
        self.version = browser.version

    async def start(self):
        pass

    async def close(self):
        await self._browser.close()

    async def render(self, html, url, styles, fetched_at, ignore=()):
        wanted = {"url": url, "html": html, "ignore": list(ignore), "version": digest(self.version)}
        for page in self._stored + self.rendered:
            if wanted.items() <= page.items() and await _has_sheets(styles, page["sheets"]):
                return Snapshot(url, fetched_at, page["layout"])
        noted = _NotedStyles(styles)
        try:
            snapshot = await self._browser.render(html, url, noted, fetched_at, ignore)
        except BrowserError as error:
            error.add_note(f"This page has no stored snapshot. Run `{REFRESH}` on a machine with Chromium.")
            raise
        self.rendered.append(wanted | {"sheets": dict(sorted(noted.sheets.items())), "layout": snapshot.layout})
        return snapshot


async def _has_sheets(styles, sheets):
    noted = _NotedStyles(styles)
    for url in sheets:
        await noted.get(url)
    return noted.sheets == sheets
