"""Where a correction applies, and what becomes of it under a newer shipped model."""

import json
import shutil
from dataclasses import replace
from pathlib import Path

from courses import course
from odd_site import odd_page, write_labels

from vbspider.analysis import Options, analyse
from vbspider.datasets.labels import read_labels
from vbspider.labelling import model as models
from vbspider.labelling.model import CORRECTIONS, SITES, Model, load_model
from vbspider.training.corrections import train_corrections
from vbspider.training.examples import examples

RELEASED = Path(__file__).parents[1] / "format1" / "taught"  # written by 0.1.0, from the first three odd pages


def folder_with(stored, folder, **changes):
    """The scorers are large, so today's stand in for those of the folder that these files came from."""
    files = {path.name: path.read_bytes() for path in (Path(__file__).parents[1] / stored / "taught").iterdir()}
    Model(load_model().manifest | changes, load_model().contents | files).save(folder)
    return str(folder)


def title(render, number, url, model):
    return analyse(render(odd_page(number)[0], url), Options("news", model)).item.title


def test_a_page_without_an_address_corrects_only_itself(render, tmp_path):
    path = write_labels(tmp_path, range(3))
    lines = [json.loads(line) for line in path.read_text().splitlines()]
    for line, url in zip(lines, ("file:///saved/0.html", "file:///saved/1.html", "about:blank"), strict=True):
        line["url"] = url
    path.write_text("\n".join(map(json.dumps, lines)))
    taught = [one for page in read_labels(path) for one in examples(page, render(page.path.read_text(), page.url))]
    train_corrections(load_model(), taught).save(tmp_path / "model")
    model = str(tmp_path / "model")
    assert title(render, 0, "file:///saved/0.html", model) == odd_page(0)[1]["title"]
    for url in ("file:///saved/5.html", "about:blank", "https://parish.example/5"):
        assert title(render, 5, url, model) == title(render, 5, url, None) != odd_page(5)[1]["title"]


def test_a_released_folder_gains_the_new_scorers_and_keeps_its_corrections(render, tmp_path, monkeypatch):
    """The released scorers are large, so today's stand in for them, without those that 0.1.0 lacked."""
    shipped = load_model()
    kept = {name: data for name, data in shipped.contents.items() if not name.startswith(("rating.", "brand."))}
    manifest = {key: value for key, value in shipped.manifest.items() if key != "base"}
    Model(manifest, kept | {CORRECTIONS: (RELEASED / CORRECTIONS).read_bytes()}).save(tmp_path / "old")
    shutil.copytree(tmp_path / "old", tmp_path / "scratch")
    assert load_model(str(tmp_path / "scratch")).scorer("brand") is None  # a model of the user's own stays as it is

    name = models.FIRST_SHIPPED[0]
    monkeypatch.setattr(models, "FIRST_SHIPPED", (name, shipped.manifest["files"][name]))
    old = str(tmp_path / "old")
    assert load_model(old).scorer("brand") and load_model(old).as_trained.scorer("brand")
    assert title(render, 5, "https://parish.example/5", old) == odd_page(5)[1]["title"]
    assert title(render, 5, "https://other.example/5", old) == title(render, 5, "https://other.example/5", None)


def test_a_released_label_file_reads_whole():
    pages = read_labels(RELEASED / "labels.jsonl", missing_ok=True)
    assert [page.labels for page in pages] == [odd_page(number)[1] for number in range(3)]


def test_corrections_and_own_fields_of_format_2_work_and_outlast_more_training(render, tmp_path):
    """Release 0.2.0 wrote them, from the first three odd pages and courses."""
    old = folder_with("format2", tmp_path / "old")
    pages = [
        replace(one, url=one.url.replace("parish", "town")) for one in read_labels(write_labels(tmp_path, range(3)))
    ]
    taught = [one for page in pages for one in examples(page, render(page.path.read_text(), page.url), copies=False)]
    train_corrections(load_model(old), taught).save(tmp_path / "new")
    html, labels = course(5)
    for model in (old, str(tmp_path / "new")):
        assert title(render, 5, "https://parish.example/5", model) == odd_page(5)[1]["title"]
        item = analyse(render(html, "https://college.example/courses/5"), Options("auto", model)).item
        assert (item.tutor, str(item.fee), item.topics) == (labels["tutor"], labels["fee"], labels["topics"])
    assert title(render, 5, "https://town.example/5", str(tmp_path / "new")) == odd_page(5)[1]["title"]


def test_stored_labels_work_on_a_newer_model(render, tmp_path):
    """This fails if places come to be numbered in another way, which needs a new format."""
    stored = folder_with("format3", tmp_path / "old", calibrations={})
    assert SITES in load_model(stored).contents and load_model(stored).calibrations == load_model().calibrations
    html, labels = odd_page(5)
    item = analyse(render(html, "https://parish.example/5"), Options("auto", stored)).item
    assert {name: getattr(item, name) for name in labels} == labels | {"publication_date": "2025-03-06"}
