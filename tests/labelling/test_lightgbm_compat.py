"""What labelling/lightgbm_compat.py and forest.py assume of LightGBM, against the installed release."""

import lightgbm
import numpy as np
import pytest

from vbspider.errors import ModelError
from vbspider.labelling import lightgbm_compat
from vbspider.labelling.forest import Forest


def test_the_library_is_the_one_that_lightgbm_loads():
    assert lightgbm_compat.c_library()._handle == lightgbm.libpath._LIB._handle


def test_a_build_that_keeps_the_library_elsewhere(monkeypatch):
    monkeypatch.setattr(lightgbm_compat, "find_spec", lambda name: None)
    assert lightgbm_compat.c_library.__wrapped__().LGBM_BoosterPredictForMat


@pytest.mark.parametrize("goal", [{"objective": "binary"}, {"objective": "multiclass", "num_class": 3}])
def test_the_c_api_scores_as_the_python_package_does(goal):
    rows = np.random.default_rng(0).random((200, 4), np.float32)
    classes = (rows[:, 0] * goal.get("num_class", 2)).astype(int)
    rows[::7, 0] = np.nan
    booster = lightgbm.train(goal | {"verbose": -1, "num_threads": 1}, lightgbm.Dataset(rows, classes), 5)
    np.testing.assert_allclose(Forest(booster.model_to_string()).logits(rows), booster.predict(rows, raw_score=True))


def test_the_librarys_error_is_passed_on():
    with pytest.raises(ModelError, match=r"LightGBM cannot use the model: \w+"):
        Forest("no trees")
