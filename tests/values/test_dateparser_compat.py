"""What values/calendars.py assumes of dateparser's private data files, against the installed release."""

import subprocess
import sys

import pytest

from vbspider.values.dateparser_compat import language_data
from vbspider.values.wording import words


@pytest.mark.parametrize("language", ["en", "zh", "zh-Hant", "sr-Latn", "nb", *words("dates")["fallback_languages"]])
def test_each_language_that_is_asked_for_has_its_words(language):
    data = language_data(language)
    for key in ("january", "december", "monday", "hour", "day"):
        assert data[key] and all(isinstance(name, str) for name in data[key])
    assert data["date_order"] in ("DMY", "MDY", "YMD")


def test_the_shape_of_relative_phrases_and_regions():
    german, english = language_data("de"), language_data("en")
    assert "vor" in german["ago"]
    assert "gestern" in german["relative-type"]["1 day ago"]
    assert any(r"(\d" in pattern for pattern in german["relative-type-regex"][r"\1 hour ago"])
    assert {"an": "1"} in english["simplifications"]
    assert english["locale_specific"]["en-GB"]["date_order"] == "DMY"


def test_an_unknown_language_has_no_data():
    assert language_data("xx") == {}


def test_the_package_itself_is_not_imported():
    code = "import sys; from vbspider.values.dateparser_compat import language_data as data; "
    code += "print(bool(data('fr')), 'dateparser' in sys.modules)"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).split() == ["True", "False"]
