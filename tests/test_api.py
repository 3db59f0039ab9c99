import asyncio
import json
import signal
from datetime import UTC, datetime
from decimal import Decimal

import psutil
import pytest
from stories import CSS, headline, story

import vbspider
from vbspider.runtime.workers import Job, Workers
from vbspider.schema.serialise import json_line


def workers():
    return {child for child in psutil.Process().children() if "popen_loky" in " ".join(child.cmdline())}


def test_extract_leaves_no_browser_or_worker_behind():
    before = set(psutil.Process().children(recursive=True))
    item = vbspider.extract(story("Alby").encode(), url="https://site.example/a")
    assert isinstance(item, vbspider.NewsItem)
    assert (item.url, item.title) == ("https://site.example/a", headline("Alby"))
    left = set(psutil.Process().children(recursive=True)) - before
    assert not [child for child in left if "resource_tracker" not in " ".join(child.cmdline())]


def test_stylesheets_are_downloaded_only_when_asked_for_and_then_once(extractor, serve):
    site = serve({"/a.css": CSS})
    html = story("Alby", head="<link rel=stylesheet href=/a.css>")
    extractor.extract(html, f"{site.url}/a")
    assert site.connections == 0
    for _ in range(3):
        extractor.extract(html, f"{site.url}/a", fetch_styles=True)
    assert site.paths == ["/a.css"]


def test_async_and_sync_calls_inside_an_event_loop(extractor):
    async def main():
        items = await asyncio.gather(*(extractor.extract_async(story(town)) for town in ("Alby", "Brack")))
        return [*items, extractor.extract(story("Corran"))]

    assert [item.title for item in asyncio.run(main())] == list(map(headline, ["Alby", "Brack", "Corran"]))


def test_the_type_and_the_fetch_time_are_taken_as_given(extractor):
    item = extractor.extract(story("Alby"), page_type="paper", fetched_at=datetime(2025, 4, 1, tzinfo=UTC))
    assert isinstance(item, vbspider.PaperItem)
    assert item.fetched_at.startswith("2025-04-01T00:00:00")


def test_errors(extractor):
    with pytest.raises(vbspider.PageError) as caught:
        extractor.extract("<div id=app></div>")
    assert caught.value.reason == "empty"
    with pytest.raises(vbspider.VbspiderError, match="use one of auto, news"):
        extractor.extract(story("Alby"), page_type="recipe")
    closed = vbspider.Extractor()
    closed.close()
    with pytest.raises(vbspider.VbspiderError, match="closed"):
        closed.extract(story("Alby"))


def test_a_killed_or_stuck_worker_is_replaced(render):
    snapshot, others = render(story("Alby")), workers()

    async def main():
        pool = Workers(1, None, None, deadline=5)
        try:
            await pool.analyse(Job(snapshot, "news"))
            (workers() - others).pop().kill()
            await pool.analyse(Job(snapshot, "news"))
            (workers() - others).pop().send_signal(signal.SIGSTOP)
            with pytest.raises(vbspider.PageError, match="more than 5 seconds"):
                await pool.analyse(Job(snapshot, "news"))
            return await pool.analyse(Job(snapshot, "news"))
        finally:
            pool.close()

    assert asyncio.run(main()).item.title == headline("Alby")
    assert workers() == others


def test_a_line_is_utf8_with_prices_as_plain_strings():
    line = json_line(vbspider.ProductItem(url="u", name="茶壶", price=Decimal("1299.00"), price_max=Decimal("1.2E+4")))
    assert "茶壶".encode() in line
    assert (json.loads(line)["price"], json.loads(line)["price_max"]) == ("1299.00", "12000")
