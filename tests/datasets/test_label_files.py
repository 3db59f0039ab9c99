"""Label files, and finding their text on the page."""

import json

import numpy as np
import pytest
from odd_site import write_labels

from vbspider.datasets.align import align
from vbspider.datasets.labels import read_labels
from vbspider.errors import InputError
from vbspider.labelling.text import squash
from vbspider.report import label_file


@pytest.mark.parametrize(
    "save",
    [
        lambda text: ("\ufeff" + text).encode(),
        lambda text: ("\r\n" + text.replace("\n", "\r\n\r\n")).encode(),
        lambda text: text.encode("utf-16"),
        lambda text: text.encode("gbk"),
        lambda text: text.replace('"labels"', '"Labels"').replace('"news"', '"News"').encode(),
    ],
)
def test_label_files_read_the_same_as_people_save_them(tmp_path, save):
    path = write_labels(tmp_path, range(2), title="老码头大桥下月封闭维修，过往车辆需绕行滨海路")
    clean = [(page.url, page.page_type, page.labels) for page in read_labels(path)]
    path.write_bytes(
        save("".join(json.dumps(json.loads(line), ensure_ascii=False) + "\n" for line in path.read_text().splitlines()))
    )
    assert [(page.url, page.page_type, page.labels) for page in read_labels(path)] == clean


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("{oops", "line 1 is not JSON"),
        ('{"url": "u", "page": "gone.html", "labels": {}}', "gone.html, which does not exist"),
        ('{"url": "u", "page": "labels.jsonl", "page_type": "recipe", "labels": {}}', "must be one of news"),
        ("", "no labelled pages"),
    ],
)
def test_a_bad_label_file_is_refused_with_its_cause(tmp_path, line, message):
    (tmp_path / "labels.jsonl").write_text(line)
    with pytest.raises(InputError, match=message):
        read_labels(tmp_path / "labels.jsonl")


def test_alignment_takes_short_lines_in_order_and_a_repeat_once():
    long = "A paragraph that is long enough not to be matched by chance at all."
    passages = ["Costs", "Home", long, "Costs", "Yes", "Share", long]
    targets = align(list(map(squash, passages)), [True] * 7, f"{long}\nCosts\nYes")
    np.testing.assert_array_equal(targets, [0, 0, 1, 1, 1, 0, np.nan])


def test_the_lines_of_one_page_are_read_together(tmp_path, caplog):
    path, about = tmp_path / "labels.jsonl", {"url": "https://shop.example/a", "page": "a.html"}
    lines = [
        about | {"page_type": "product", "split": "dev", "labels": {"name": "Kettle", "sku": "K1"}},
        about | {"labels": {"brand": "Acme", "sku": "K2"}},
    ]
    path.write_text("\n".join(map(json.dumps, lines)))
    [page] = read_labels(path, missing_ok=True)
    assert (page.page_type, page.split) == ("product", "dev")
    assert page.labels == {"title": "Kettle", "brand": ["Acme"], "sku": ["K2"]}
    assert caplog.messages == [f"{path}, line 2 replaces the sku of {path}, line 1"]

    label_file.update(path, about, {}, removed=["sku"])
    assert read_labels(path, missing_ok=True)[0].labels == {"title": "Kettle", "brand": ["Acme"]}

    path.write_text(path.read_text() + json.dumps(about | {"page": "later.html", "labels": {"sku": "K3"}}))
    assert read_labels(path, missing_ok=True)[0].labels == {"sku": ["K3"]}
    assert "line 1 and line 2 is left out" in caplog.text
