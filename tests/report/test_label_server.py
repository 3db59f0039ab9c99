"""The server of `vbspider label`, and the files that it writes."""

import json
from http.client import HTTPConnection
from urllib.parse import urlsplit

from conftest import PATIENCE
from label_page import label_server
from stories import SENTENCES, story

from vbspider.datasets.labels import read_labels
from vbspider.report import label_file

THREAD = "<!doctype html><h1>Creaking pedals</h1>" + "".join(
    f"<div><p>{name}</p><p>{day} March 2025</p><p>{SENTENCES[day].format('Ash')}</p></div>"
    for day, name in ((1, "fenrider"), (2, "marta_k"))
)


def ask(address, path="", change=None, **headers):
    parts = urlsplit(address)
    connection = HTTPConnection(parts.netloc, timeout=PATIENCE)
    headers = {name: value for name, value in ({"Origin": f"http://{parts.netloc}"} | headers).items() if value}
    connection.request("POST" if change else "GET", parts.path + path, change and json.dumps(change), headers)
    response = connection.getresponse()
    status, body = response.status, response.read()
    connection.close()
    return status, json.loads(body)


def test_only_the_labelling_page_may_read_or_write(tmp_path):
    (tmp_path / "a.html").write_text(story("Ash"))
    with label_server(tmp_path) as address:
        parts, confirm = urlsplit(address), {"do": "enter", "field": "title", "text": "New"}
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
    with label_server(tmp_path) as address:
        ask(address, "pages/0", {"do": "type", "page_type": "thread"})
        ask(address, "pages/0", {"do": "enter", "field": "posts", "text": ""})
        for what, at in (({"field": "posts"}, 6), ({"field": "posts"}, 3), ({"part": "author", "post": None}, 1)):
            assert ask(address, "pages/0", {"do": "assign", "passages": [at]} | what)[0] == 200
    with label_server(tmp_path) as address:
        assert (
            ask(address, "pages/0", {"do": "assign", "part": "publication_date", "post": None, "passages": [5]})[0]
            == 200
        )
    assert read_labels(tmp_path / "labels.jsonl")[0].labels["posts"] == [
        {"content": SENTENCES[1].format("Ash"), "author": "fenrider"},
        {"content": SENTENCES[2].format("Ash"), "publication_date": ["2025-03-02"]},
    ]


def test_the_least_confident_page_comes_first_and_confirmed_ones_last(tmp_path):
    for name, html in {"a": story("Ash"), "b": "<p></p>", "c": "<p></p>"}.items():
        (tmp_path / f"{name}.html").write_text(html)
    (tmp_path / "labels.jsonl").write_text('{"url": "https://b.example/b.html", "page": "b.html", "labels": {}}')
    with label_server(tmp_path) as address:
        assert [ask(address, f"pages/{number}")[1]["view"]["url"][-6] for number in range(3)] == ["c", "a", "b"]


def test_a_save_keeps_the_lines_and_keys_that_it_does_not_know(tmp_path):
    file, other = tmp_path / "labels.jsonl", '{"url":  "b", "labels": {"title": "乙\u2028"}}'
    old = '{"URL": "a", "note": [1], "Labels": {"Name": "Old", "Colour": "red", "sku": "1"}}'
    file.write_bytes(f"\ufeff{old}\r\n{other}\r\nhalf a line".encode())
    label_file.update(file, {"url": "a"}, {"title": "New"}, removed=["sku", "name"])
    first, *rest = file.read_text().split("\n")
    assert json.loads(first) == {"url": "a", "format": 1, "note": [1], "labels": {"Colour": "red", "title": "New"}}
    assert rest == [other, "half a line", ""] and list(tmp_path.iterdir()) == [file]


def test_a_damaged_label_file_is_refused_and_left_alone(run, tmp_path):
    (tmp_path / "labels.jsonl").write_text("{oops")
    outcome = run("vbspider", "label", ".")
    assert outcome.code == 1 and "line 1" in outcome.err
    assert (tmp_path / "labels.jsonl").read_text() == "{oops"


def test_a_deleted_page_stops_nothing_and_its_labels_stay(tmp_path):
    for name in "ab":
        (tmp_path / f"{name}.html").write_text(story(name))
    line = {"url": "https://a.example/gone", "page": "gone.html", "labels": {"title": "Kept"}}
    (tmp_path / "labels.jsonl").write_text(json.dumps(line))
    with label_server(tmp_path) as address:
        (tmp_path / ask(address, "pages/0")[1]["view"]["url"][-6:]).unlink()
        status, answer = ask(address, "pages/0", {"do": "enter", "field": "title", "text": "Lost"})
        assert status == 400 and "is gone" in answer["error"]
        status, answer = ask(address, "pages/1", {"do": "enter", "field": "title", "text": "New"})
        assert status == 200 and answer["statuses"] == ["gone", "open"]
    first, second = map(json.loads, (tmp_path / "labels.jsonl").read_text().splitlines())
    assert first == line and second["labels"] == {"title": "New"}


def test_an_edit_of_the_files_by_hand_counts_and_no_label_is_hidden(tmp_path):
    (tmp_path / "a.html").write_text(story("Ash"))
    file, schema = tmp_path / "labels.jsonl", tmp_path / "schema.toml"
    with label_server(tmp_path) as address:
        ask(address, "pages/0", {"do": "enter", "field": "title", "text": "Typed"})
        file.write_text(
            file.read_text().replace(
                '"title":"Typed"', '"Name":"By hand","must_have":["tide"],"publication_date":"2025-02-30"'
            )
        )
        schema.write_text('# Mine\n[news]\nplace = "text"  # the town\n')
        answer = ask(address, "pages/0", {"do": "add_field", "name": "Cost", "kind": "money"})[1]
        assert [(one["name"], one["value"]) for one in answer["fields"][:3]] == [
            ("title", "By hand"),
            ("place", ""),
            ("cost", ""),
        ]
        assert "2025-02-30" in [one["value"] for one in answer["fields"]]
        assert answer["others"] == [{"name": "must_have", "value": "tide"}]
        assert schema.read_text() == '# Mine\n[news]\nplace = "text"  # the town\ncost = "money"\n'
        for name, cause in (("cost", "already"), ("authors", "already"), ("my field", "my_field")):
            assert cause in ask(address, "pages/0", {"do": "add_field", "name": name, "kind": "text"})[1]["error"]
        ask(address, "pages/0", {"do": "undo"})
        assert "cost" not in schema.read_text()
        assert "nothing to undo" in ask(address, "pages/0", {"do": "undo"})[1]["error"]
        ask(address, "pages/0", {"do": "enter", "field": "title", "text": "Again"})
    assert json.loads(file.read_text())["labels"] == {
        "title": "Again",
        "must_have": ["tide"],
        "publication_date": "2025-02-30",
    }
