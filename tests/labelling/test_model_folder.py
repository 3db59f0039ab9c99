"""The files of a model."""

import shutil
from importlib.resources import files

import pytest

from vbspider.errors import ModelError
from vbspider.labelling.model import load_model


@pytest.mark.parametrize(
    ("name", "change", "message"),
    [
        ("news.crfsuite", lambda data: data[:-5], "news.crfsuite is damaged"),
        ("manifest.json", lambda data: data[:50], "manifest.json is damaged"),
        ("manifest.json", lambda data: data.replace(b'"format": 1', b'"format": 99'), "later release"),
    ],
)
def test_a_damaged_or_too_new_model_is_refused_by_name(tmp_path, name, change, message):
    folder = shutil.copytree(files("vbspider") / "models", tmp_path / "model")
    (folder / name).write_bytes(change((folder / name).read_bytes()))
    with pytest.raises(ModelError, match=message):
        load_model(str(folder))


def test_the_shipped_models_are_small():
    assert sum(file.stat().st_size for file in (files("vbspider") / "models").rglob("*")) < 15e6
