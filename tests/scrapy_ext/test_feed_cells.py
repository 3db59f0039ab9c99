"""Values that a spreadsheet would run, or that JSON cannot hold."""

import csv
import io
import json
import re
from decimal import Decimal

import pytest
from hostile import article, headline
from hypothesis import given
from hypothesis import strategies as st

from vbspider.schema.items import Post
from vbspider.schema.serialise import json_line
from vbspider.schema.types.news import NewsItem
from vbspider.schema.types.product import ProductItem
from vbspider.scrapy_ext.feeds import CsvExporter


def rows(*items):
    exporter = CsvExporter(file := io.BytesIO())
    for item in items:
        exporter.export_item(item)
    return list(csv.DictReader(io.StringIO(file.getvalue().decode(), newline="")))


@given(st.text("=+-@\t\r\n \"',a1"))
def test_no_csv_cell_starts_a_formula(text):
    [row] = rows(NewsItem(url="u", title=text, authors=[text, "b"], comments=[Post(content=text)], raw={"a": text}))
    assert not [cell for cell in row.values() if re.match(r"[\t\r]|\s*[-+=@]", cell)]
    assert row["title"] in (text, f"'{text}")
    assert json.loads(row["comments"])[0]["content"] == text


def test_a_csv_feed_keeps_each_types_fields_and_leaves_other_items_alone():
    assert rows(NewsItem(url="u"), ProductItem(url="u", price=Decimal("1E+3")))[1]["price"] == "1000"
    assert rows({"own": "=1"}) == [{"own": "=1"}]


def test_a_crawls_csv_feed_keeps_a_headline_from_running(serve, run, tmp_path):
    site = serve({"/news/ferry": article("Alby").replace("Ferry to", "=SUM(1) Ferry to")})
    run("vbspider", "crawl", f"{site.url}/news/ferry", "--type", "news", "-sAUTOTHROTTLE_ENABLED=0", "-o", "items.csv")
    [row] = csv.DictReader(io.StringIO((tmp_path / "items.csv").read_text()))
    assert (row["title"], "price" in row) == (f"'=SUM(1) {headline('Alby')}", False)


@given(st.floats())
def test_no_line_holds_nan(number):
    line = json_line(NewsItem(url="u", confidence={"title": number}, extra={"own": [number]}))
    json.loads(line, parse_constant=pytest.fail)
