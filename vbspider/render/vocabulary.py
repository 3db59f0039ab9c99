"""The tags, attributes, selectors and patterns of vocabulary.toml."""

from __future__ import annotations

import re
import tomllib
from importlib.resources import files

VOCABULARY: dict[str, dict[str, str]] = tomllib.loads(files(__package__).joinpath("vocabulary.toml").read_text("utf-8"))
WORDS = {name: tuple(words.split()) for name, words in VOCABULARY["words"].items()}
SELECTORS = VOCABULARY["selectors"]
PATTERNS = {name: re.compile(source, re.IGNORECASE | re.ASCII) for name, source in VOCABULARY["patterns"].items()}
