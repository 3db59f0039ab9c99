"""The snapshots that the quick tests read are what the browser gives today."""

import asyncio
import json

import pytest
from conftest import FETCHED_AT
from stored_snapshots import FOLDER, REFRESH, StoredRenderer, StoredStyles, digest, read_pages, stored_files

from vbspider.errors import BrowserError
from vbspider.render.chromium.static import StaticRenderer

URL, SHEET = "https://site.example/", "https://site.example/a.css"
LINKED = "<link rel=stylesheet href=a.css><p>Text"
# The leading columns that hold no pixels. Those differ with a machine's fonts.
COLUMNS = {"boxes": 3, "passages": 2, "spans": 7, "images": 5, "links": 2}


def without_pixels(text):
    layout = json.loads(text)
    return {name: [row[:end] for row in layout[name]] for name, end in COLUMNS.items()} | {"head": layout["head"]}


@pytest.mark.parametrize("file", stored_files(), ids=lambda file: str(file.relative_to(FOLDER)))
def test_no_stored_snapshot_is_stale(render, file):
    version = digest(StaticRenderer(1).version)
    for page in read_pages(file):
        assert page["version"] == version, f"the layout scripts have changed: run `{REFRESH}`"
        fresh = render(page["html"], page["url"], StoredStyles(page["sheets"]))
        assert without_pixels(page["layout"]) == without_pixels(fresh.layout), f"run `{REFRESH}`"


def laid_out(renderer, html, css):
    async def once():
        try:
            return await renderer.render(html, URL, StoredStyles({SHEET: [SHEET, css]}), FETCHED_AT)
        finally:
            await renderer.close()

    return asyncio.run(once())


def test_only_the_same_page_with_the_same_sheets_is_answered_from_the_store(tmp_path):
    first = StoredRenderer(StaticRenderer(1))
    snapshot = laid_out(first, LINKED, "p {color: red}")

    def without_browser():
        return StoredRenderer(StaticRenderer(1, browser_path=str(tmp_path / "absent")), first.rendered)

    assert laid_out(without_browser(), LINKED, "p {color: red}") == snapshot
    for html, css in ((LINKED + "!", "p {color: red}"), (LINKED, "p {color: blue}")):
        with pytest.raises(BrowserError, match=REFRESH):
            laid_out(without_browser(), html, css)
