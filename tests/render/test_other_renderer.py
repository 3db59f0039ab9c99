"""The engine and training take any `Renderer`. This one stacks a page's paragraphs, with no browser."""

import asyncio
import json
from collections import Counter

import pytest
from conftest import FETCHED_AT
from parsel import Selector
from stories import SENTENCES, headline, story

from vbspider.blocks.layout import Layout
from vbspider.blocks.snapshot import Snapshot
from vbspider.datasets.labels import read_labels
from vbspider.datasets.snapshots import render_all
from vbspider.fetch.styles import NoStyles
from vbspider.labelling.model import load_model
from vbspider.runtime.engine import Engine
from vbspider.runtime.jobs import Job
from vbspider.training.corrections import train_corrections, unfound
from vbspider.training.examples import examples

pytestmark = pytest.mark.quick
URL = "https://site.example/quay"


class StackingRenderer:
    tabs = 1

    def __init__(self, version=b"1"):
        self.version, self.counts, self.closed = version, Counter(), False

    async def start(self):
        pass

    async def close(self):
        self.closed = True

    async def render(self, html, url, styles, fetched_at, ignore=()):
        self.counts["stacked"] += 1
        page = Selector(html)
        boxes, passages = [[-1, "html", "", 0, 0, 1280, 900, 0, ""]], []
        for number, element in enumerate(page.css("h1, p")):
            box, tag = (260, 80 * number, 1020, 80 * number + 70), element.root.tag
            passages.append([len(boxes), element.xpath("normalize-space()").get(), *box, int(tag == "h1"), 0])
            boxes.append([0, tag, element.attrib.get("class", ""), *box, 0, ""])
        layout = Layout(
            page={"width": 1280, "viewport_height": 900, "root_font_size": 16, "elements": 20, "stylesheets": 0},
            head={"title": page.css("title::text").get()},
            boxes=boxes,
            passages=passages,
            spans=[],
            images=[],
            links=[],
            fonts=[[size, weight, False, "rgb(0, 0, 0)", "start"] for size, weight in ((16, 400), (32, 700))],
        )
        return Snapshot(url, fetched_at, json.dumps(layout))


def test_the_engine_reads_a_page_without_a_browser(tmp_path):
    renderer = StackingRenderer()

    async def read():
        engine = Engine(renderer=renderer, workers=1, browser_path=str(tmp_path / "absent"))
        try:
            engine.warm_up(1)
            snapshot = await engine.render(story("Alby"), URL, NoStyles(), FETCHED_AT)
            return (await engine.analyse(Job(snapshot, "news"))).item, engine.counts
        finally:
            await engine.close()

    item, counts = asyncio.run(read())
    assert item.title == headline("Alby")
    assert SENTENCES[1].format("Alby") in item.content
    assert (counts["stacked"], renderer.closed) == (1, True)


def test_training_keeps_each_renderers_snapshots_apart(tmp_path):
    (tmp_path / "quay.html").write_text(story("Alby"), "utf-8")
    line = {"url": URL, "page": "quay.html", "page_type": "news", "labels": {"title": headline("Alby")}}
    (tmp_path / "labels.jsonl").write_text(json.dumps(line))
    pages, renderers = read_labels(tmp_path / "labels.jsonl"), [StackingRenderer(one) for one in (b"1", b"1", b"2")]
    snapshots = [render_all(pages, tmp_path / "cache", renderer)[0] for renderer in renderers]
    assert [renderer.counts["stacked"] for renderer in renderers] == [1, 0, 1]
    [example] = examples(pages[0], snapshots[1], copies=False)
    train_corrections(load_model(), [example])
    assert example.reading.passages[0].text == headline("Alby")
    assert not list(unfound(example))
