"""The cue words of cues.toml, as patterns."""

from __future__ import annotations

import re
import tomllib
from functools import cache, lru_cache
from importlib.resources import files

_CUES = tomllib.loads(files(__package__).joinpath("cues.toml").read_text(encoding="utf-8"))
PARTS = {part: frozenset(words) for part, words in _CUES["parts"].items()}
WALLS: tuple[str, ...] = tuple(_CUES["walls"])


def has_cue(section: str, cue: str) -> bool:
    return cue in _CUES[section]


@cache
def pattern(section: str, cue: str, form: str = "{}") -> re.Pattern[str]:
    return re.compile(form.format(f"(?:{'|'.join(_CUES[section][cue])})"), re.IGNORECASE)


@cache
def _in_lower_case(cue: str) -> re.Pattern[str]:
    return re.compile("|".join(_CUES["names"][cue]))  # a case-blind search is several times slower


@lru_cache(maxsize=50_000)
def named(cue: str, names: str) -> bool:
    """Whether class names, an id or an address carry the cue."""
    return _in_lower_case(cue).search(names.lower()) is not None


@lru_cache(maxsize=20_000)
def any_named(cue: str, words: frozenset[str]) -> bool:
    return named(cue, " ".join(words))


def after_label(cue: str, text: str) -> str | None:
    """What follows the cue where it opens the text as a label; "" where the text is the label alone.

    >>> [after_label("abstract", text) for text in ("【摘要】 土壤", "Abstract", "Abstraction")]
    ['土壤', '', None]
    """
    found = pattern("text", cue, r"[\s\[【〔]*{}(?:\s*[:：\]】〕.—–#-]+\s*|\s+|$|(?<=[词字要])(?=\w))").match(text)
    return text[found.end() :] if found else None
