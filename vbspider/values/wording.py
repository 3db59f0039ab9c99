"""The word lists in ``words/``, and finding their phrases in text.

Phrases are looked up by their first word. One regular expression of a thousand alternatives would take longer to
compile than a page takes to extract, and would try each alternative at each character.
"""

import re
import tomllib
import unicodedata
from collections.abc import Iterable, Mapping
from functools import cache
from importlib import resources
from typing import Any, Generic, NamedTuple, TypeVar

Kind = TypeVar("Kind")

# Scripts whose words have no space between them (Thai, kana, Han), or take their particles without one (Hangul).
UNSPACED = "\u0e00-\u0e7f\u3005\u3040-\u30ff\u3400-\u9fff\uac00-\ud7af"
# Vowel signs and accents are part of a word, though not of ``\w``.
MARKS = "\u0300-\u036f\u064b-\u065f\u0900-\u0963\u0980-\u09e3\u0a00-\u0dff"

_TOKEN = re.compile(rf"[^\W\d_{UNSPACED}]+|[^\s\d]")
_ASCII_TOKEN = re.compile(r"[a-zA-Z]+|[^\s\d]")  # the same for ASCII text, and faster
_ODD = re.compile(
    "[\t-\r\xa0İ\u0660-\u0669\u066b\u066c\u06f0-\u06f9\u0966-\u096f\u2000-\u2011’\u202a-\u202f\u3000\ufeff！-～]"
)


@cache
def words(name: str) -> dict[str, Any]:
    """The lists in ``words/<name>.toml``, where each is one string with ``|`` or a line break between its entries."""

    def split(value: Any) -> Any:
        if isinstance(value, dict):
            return {key: split(inner) for key, inner in value.items()}
        if isinstance(value, str):
            return [entry.strip() for entry in value.replace("\n", "|").split("|") if entry.strip()]
        return value

    source = resources.files(__package__).joinpath("words", f"{name}.toml")
    return dict(split(tomllib.loads(source.read_text(encoding="utf-8"))))


def _plain(match: re.Match[str]) -> str:
    character = match[0]
    if character.isdecimal():
        return str(int(character))
    if character >= "！":
        return unicodedata.normalize("NFKC", character)
    return {"İ": "i", "’": "'", "\u066b": ".", "\u066c": ",", "\u2010": "-", "\u2011": "-"}.get(character, " ")


def fold(text: str) -> str:
    """Lower case, with plain digits, spaces and punctuation. The length is kept, so offsets hold in the original."""
    if text.isascii() and text.isprintable():
        return text.lower()
    return _ODD.sub(_plain, text).lower()


def is_unspaced(character: str) -> bool:
    return "\u3005" <= character <= "\ud7af" or "\u0e00" <= character <= "\u0e7f"


def is_spaced_letter(character: str) -> bool:
    """Whether a word of a script with spaces would run on through this character."""
    return character.isalpha() and not is_unspaced(character)


class Hit(NamedTuple, Generic[Kind]):
    start: int
    end: int
    kind: Kind


class Phrases(Generic[Kind]):
    """Finds whole phrases in folded text, the longest first. A phrase listed under two kinds has the earlier one."""

    def __init__(self, kinds: Mapping[Kind, Iterable[str]]) -> None:
        self._by_opening: dict[str, list[tuple[str, Kind]]] = {}
        for kind, phrases in kinds.items():
            for phrase in phrases:
                if opening := _TOKEN.match(phrase):
                    self._by_opening.setdefault(opening[0], []).append((phrase, kind))
        for entries in self._by_opening.values():
            entries.sort(key=lambda entry: -len(entry[0]))

    def at(self, text: str, start: int) -> Hit[Kind] | None:
        """The phrase that begins exactly at ``start``."""
        opening = _TOKEN.match(text, start)
        for phrase, kind in self._by_opening.get(opening[0], ()) if opening else ():
            if text.startswith(phrase, start):
                end = start + len(phrase)
                if not (is_spaced_letter(phrase[-1]) and is_spaced_letter(text[end : end + 1])):
                    return Hit(start, end, kind)
        return None

    def find(self, text: str) -> list[Hit[Kind]]:
        """Every phrase, from left to right and without overlaps."""
        if self._by_opening.keys().isdisjoint((_ASCII_TOKEN if text.isascii() else _TOKEN).findall(text)):
            return []
        hits: list[Hit[Kind]] = []
        end = 0
        for token in _TOKEN.finditer(text):
            if token[0] in self._by_opening and token.start() >= end and (hit := self.at(text, token.start())):
                hits.append(hit)
                end = hit.end
        return hits
