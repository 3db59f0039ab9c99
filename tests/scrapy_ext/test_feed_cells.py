"""Values that a spreadsheet would run, or that JSON cannot hold."""

import csv
import gzip
import io
import json
import re
from decimal import Decimal
from xml.etree import ElementTree

import pytest
from hostile import article, headline
from hypothesis import given
from hypothesis import strategies as st
from scrapy.extensions.postprocessing import GzipPlugin, PostProcessingManager

from vbspider.errors import InputError
from vbspider.schema.items import Post
from vbspider.schema.serialise import json_line
from vbspider.schema.types.news import NewsItem
from vbspider.schema.types.product import ProductItem
from vbspider.scrapy_ext.feeds import CsvExporter, XmlExporter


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


def add_to(path, item, **options):
    with (
        path.open("ab") as file,
        PostProcessingManager([GzipPlugin], file, {}) if path.suffix == ".gz" else file as feed,
    ):
        exporter = CsvExporter(feed, **options)
        exporter.export_item(item)
        exporter.finish_exporting()


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "gbk", "utf-16"])
@pytest.mark.parametrize("ending", ["\r\n", ""])
def test_a_csv_file_that_is_added_to_keeps_one_header_and_its_columns(tmp_path, encoding, ending):
    path, long = tmp_path / "items.csv", "一\n" * 100_000
    path.write_bytes(f'mine,title,url\r\nx,"{long}",a{ending}'.encode(encoding))
    add_to(path, {"url": "b", "title": "二"}, encoding=encoding)
    add_to(path, {"cost": "3", "url": "c"}, encoding=encoding, fields_to_export={"cost": "price", "url": "url"})
    with path.open(encoding=encoding, newline="") as file:
        header, *found = csv.reader(file)
    assert header == ["mine", "title", "url", "price"]
    assert found == [["x", long, "a", ""], ["", "二", "b", ""], ["", "", "c", "3"]]
    assert list(tmp_path.iterdir()) == [path]


def test_a_gzipped_csv_file_is_added_to_but_gets_no_new_column(tmp_path):
    path = tmp_path / "items.csv.gz"
    add_to(path, {"url": "a", "title": "One"})
    add_to(path, {"title": "Two", "url": "b"})
    with pytest.raises(InputError, match="no column price"):
        add_to(path, {"url": "c", "price": "3"})
    assert gzip.decompress(path.read_bytes()).split() == [b"url,title", b"a,One", b"b,Two"]


@given(st.text(st.characters()), st.sampled_from(["utf-8", "ascii"]))
def test_an_xml_feed_is_well_formed(text, encoding):
    exporter = XmlExporter(file := io.BytesIO(), encoding=encoding)
    exporter.start_exporting()
    declared = {"@type": "NewsArticle", "og:title": [{text: text}]}
    exporter.export_item(NewsItem(url="u", title=f"a\x08{text}", comments=[Post(content=text)], schema_org=declared))
    exporter.finish_exporting()
    [item] = ElementTree.fromstring(file.getvalue())
    assert (item.findtext("title")[:2], item.findtext("schema_org/_type")) == ("a\ufffd", "NewsArticle")
