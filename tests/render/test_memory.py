"""Tabs give back the memory that they no longer need."""

import asyncio

from conftest import FETCHED_AT, PATIENCE

from vbspider.fetch.styles import NoStyles
from vbspider.render.chromium import static, tabs
from vbspider.render.chromium.manager import BrowserManager
from vbspider.render.chromium.tabs import TabPool


def test_a_static_tab_does_not_keep_the_trees_of_earlier_pages(monkeypatch):
    page = "<!doctype html>" + "<p>Some <b>words</b>" * 500
    monkeypatch.setattr(static, "COLLECTED_AFTER", len(page))

    async def nodes_left():
        async with static.StaticRenderer(1, deadline=PATIENCE) as renderer:
            for _ in range(5):
                await renderer.render(page, "https://site.example/", NoStyles(), FETCHED_AT)
            [tab] = renderer.manager.chromium.tabs
            return (await tab.session.send("Memory.getDOMCounters"))["nodes"]

    assert asyncio.run(nodes_left()) < 2 * 2000  # fewer than two pages have


def test_a_pool_that_has_grown_closes_all_unused_tabs_but_one(monkeypatch):
    monkeypatch.setattr(tabs, "SPARE_SECONDS", 0.01)

    async def as_it_is(tab):
        return tab

    async def closed():
        manager = BrowserManager()
        pool = TabPool(2, as_it_is, manager, open_after=0.01)
        try:
            async with pool.tab() as outer, pool.tab() as inner:
                pass
            while len(manager.chromium.tabs) > 1:
                await asyncio.sleep(0.02)
            await asyncio.sleep(0.1)
            return inner.is_lost, outer.is_lost
        finally:
            await manager.close()

    assert asyncio.run(closed()) == (True, False)
