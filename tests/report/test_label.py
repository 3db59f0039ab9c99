"""`vbspider label`, driven through a real browser and over HTTP."""

import json
import signal
import subprocess
import sys
from contextlib import contextmanager
from http.client import HTTPConnection
from urllib.parse import urlsplit

import pytest
from browsing import at_passage, browser_tab
from conftest import PATIENCE
from stories import CSS, SENTENCES, headline, story

from vbspider.blocks.tree import build_tree
from vbspider.datasets.labels import read_labels
from vbspider.errors import InputError
from vbspider.labelling.reading import Reading
from vbspider.report import label_file
from vbspider.report.entries import entries_of, read_label
from vbspider.schema.page_types import LABELS, TYPES

THREAD = "<!doctype html><h1>Creaking pedals</h1>" + "".join(
    f"<div><p>{name}</p><p>{day} March 2025</p><p>{SENTENCES[day].format('Ash')}</p></div>"
    for day, name in ((1, "fenrider"), (2, "marta_k"))
)


@contextmanager
def labelling(folder):
    line = [sys.executable, "-m", "vbspider", "label", folder]
    with subprocess.Popen(line, stdout=subprocess.PIPE, text=True) as process:
        try:
            yield process.stdout.readline().strip()
        finally:
            process.send_signal(signal.SIGINT)
            process.wait(PATIENCE)


def ask(address, path="", change=None, **headers):
    parts = urlsplit(address)
    connection = HTTPConnection(parts.netloc, timeout=PATIENCE)
    headers = {name: value for name, value in ({"Origin": f"http://{parts.netloc}"} | headers).items() if value}
    connection.request("POST" if change else "GET", parts.path + path, change and json.dumps(change), headers)
    response = connection.getresponse()
    status, body = response.status, response.read()
    connection.close()
    return status, json.loads(body)


def test_labelling_in_the_browser_saves_what_the_user_says_and_no_guess(tmp_path):
    for town in ("Ash", "Birch"):
        (tmp_path / f"{town}.html").write_text(story("Ash", head=f"<style>{CSS}</style>"))
    file = tmp_path / "labels.jsonl"
    with labelling(tmp_path) as address, browser_tab() as (tab, faults):

        def saved_by(key):
            with tab.expect_response(lambda response: response.request.method == "POST"):
                tab.keyboard.press(key)
            tab.evaluate("queue")
            return read_labels(file)[0] if file.exists() else None

        tab.goto(address)
        assert tab.input_value("textarea[name=title]") == headline("Ash")
        tab.mouse.click(*at_passage(tab, "Fishing crews"))
        assert saved_by("d") is None
        assert "does not hold a date" in tab.inner_text("#message")

        tab.mouse.click(*at_passage(tab, "Edith Marsh"))
        assert saved_by("d").labels == {"publication_date": ["2025-03-12"]}

        tab.mouse.click(*at_passage(tab, "Fishing crews"))
        tab.keyboard.down("Shift")
        tab.mouse.click(*at_passage(tab, "Engineers expect"))
        tab.keyboard.up("Shift")
        texts = [sentence.format("Ash") for sentence in SENTENCES]
        assert saved_by("b").labels["content"] == "\n".join(texts[1:4])
        tab.mouse.click(*at_passage(tab, "waited long enough"))
        assert saved_by("Shift+B").labels["content"] == "\n".join([texts[1], texts[3]])
        tab.mouse.click(*at_passage(tab, "Fishing crews"))
        tab.keyboard.press("w")
        assert saved_by("b").labels["content"] == "\n".join(texts)

        tab.fill("textarea[name=authors]", "Lee, Ann; 王磊")
        page = saved_by("Enter")
        assert page.labels["authors"] == ["Lee, Ann", "王磊"] and "title" not in page.labels

        page = saved_by("Enter")
        assert page.labels["title"] == headline("Ash") and "source" not in page.labels
        assert (page.page_type, page.record["format"], page.record["confirmed"]) == ("news", 1, True)
        assert page.record["fetched_at"]
        tab.wait_for_selector("textarea[name=title]")
        assert "Birch" in tab.inner_text("#url") and len(read_labels(file)) == 1

        saved_by("2")
        tab.wait_for_selector("textarea[name=price]")
        assert [(page.page_type, page.labels) for page in read_labels(file)][1] == ("product", {})
        assert not faults


def test_only_the_labelling_page_may_read_or_write(tmp_path):
    (tmp_path / "a.html").write_text(story("Ash"))
    with labelling(tmp_path) as address:
        parts, confirm = urlsplit(address), {"do": "confirm"}
        assert parts.hostname == "127.0.0.1"
        for headers in (
            {"Origin": "https://other.example"},
            {"Origin": "null"},
            {"Origin": None},
            {"Host": f"other.example:{parts.port}", "Origin": f"http://other.example:{parts.port}"},
        ):
            assert ask(address, "pages/0", confirm, **headers)[0] == 403
        assert ask(f"http://{parts.netloc}/wrong/", "pages/0", confirm)[0] == 403
        assert ask(f"http://{parts.netloc}/")[0] == 403
        for change in (["x"], {"do": "enter", "field": []}, {"do": "assign", "field": "title", "passages": [-1]}):
            assert ask(address, "pages/0", change)[0] == 400
        assert not (tmp_path / "labels.jsonl").exists()
        assert ask(address, "pages/0", confirm)[0] == 200


def test_posts_are_labelled_and_a_later_sitting_goes_on_from_them(tmp_path):
    (tmp_path / "thread.html").write_text(THREAD)
    with labelling(tmp_path) as address:
        ask(address, "pages/0", {"do": "type", "page_type": "thread"})
        ask(address, "pages/0", {"do": "enter", "field": "posts", "text": ""})
        for field, at in (("posts", 6), ("posts", 3), ("post_author", 1)):
            assert ask(address, "pages/0", {"do": "assign", "field": field, "passages": [at]})[0] == 200
    with labelling(tmp_path) as address:
        assert ask(address, "pages/0", {"do": "assign", "field": "post_date", "passages": [5]})[0] == 200
    assert read_labels(tmp_path / "labels.jsonl")[0].labels["posts"] == [
        {"content": SENTENCES[1].format("Ash"), "author": "fenrider"},
        {"content": SENTENCES[2].format("Ash"), "publication_date": ["2025-03-02"]},
    ]


def test_the_least_confident_page_comes_first_and_confirmed_ones_last(tmp_path):
    for name, html in {"a": story("Ash"), "b": "<p></p>", "c": "<p></p>"}.items():
        (tmp_path / f"{name}.html").write_text(html)
    (tmp_path / "labels.jsonl").write_text('{"url": "https://b.example/b.html", "page": "b.html", "labels": {}}')
    with labelling(tmp_path) as address:
        assert [ask(address, f"pages/{number}")[1]["view"]["url"][-6] for number in range(3)] == ["c", "a", "b"]


def test_a_save_keeps_the_lines_and_keys_that_it_does_not_know(tmp_path):
    file, other = tmp_path / "labels.jsonl", '{"url":  "b", "labels": {"title": "乙\u2028"}}'
    old = '{"URL": "a", "note": [1], "Labels": {"Name": "Old", "Colour": "red", "sku": "1"}}'
    file.write_bytes(f"\ufeff{old}\r\n{other}\r\nhalf a line".encode())
    label_file.update(file, {"url": "a"}, {"title": "New"}, removed=["sku"])
    first, *rest = file.read_text().split("\n")
    assert json.loads(first) == {"url": "a", "format": 1, "note": [1], "labels": {"Colour": "red", "title": "New"}}
    assert rest == [other, "half a line", ""] and list(tmp_path.iterdir()) == [file]


def test_a_damaged_label_file_is_refused_and_left_alone(run, tmp_path):
    (tmp_path / "labels.jsonl").write_text("{oops")
    outcome = run("vbspider", "label", ".")
    assert outcome.code == 1 and "line 1" in outcome.err
    assert (tmp_path / "labels.jsonl").read_text() == "{oops"


@pytest.mark.parametrize(
    ("name", "text", "value"),
    [
        ("publication_date", "发布时间：2025年3月2日 10:15", ["2025-03-02"]),
        ("authors", "By Ann Lee and Tom Hale", ["Ann Lee", "Tom Hale"]),
        ("price", "Was $1,299.00 Now $999.50 Save $299.50", ["999.50"]),
        ("regular_price", "Was $1,299.00 Now $999.50 Save $299.50", ["1299.00"]),
        ("currency", "12,50 €", "EUR"),
        ("availability", "Sold out", ["OutOfStock"]),
        ("sales_count", "已售 1.2万", "12000"),
        ("sku", "SKU: KT-204", ["KT-204"]),
        ("keywords", "Keywords: tides; salt marsh", ["tides", "salt marsh"]),
        ("doi", "https://doi.org/10.5555/a.1", "10.5555/a.1"),
    ],
)
def test_clicked_text_is_normalised(render, name, text, value):
    snapshot = render("<p>Text")
    reading = Reading(build_tree(snapshot), snapshot.url, snapshot.fetched_at)
    assert read_label(LABELS[name], text, reading) == value
    with pytest.raises(InputError):
        read_label(LABELS[name], " ", reading)


def test_no_two_fields_of_a_type_share_a_key():
    for names in map(entries_of, TYPES):
        assert len({"w", *(one.key for one in names.values())}) == len(names) + 1
