"""Label files, and finding their text on the page."""

import json

import numpy as np
import pytest
from odd_site import write_labels

from vbspider.datasets.align import align
from vbspider.datasets.labels import read_labels
from vbspider.errors import InputError
from vbspider.labelling.text import squash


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
