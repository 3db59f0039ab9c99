"""Text as the model and the measures see it. Nothing here depends on spaces or on a language."""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Set
from functools import lru_cache

CJK = "\u3040-\u30ff\u3400-\u9fff"
VOWEL_SIGNS = "\u0300-\u036f\u0900-\u0963\u0966-\u0eff"  # \w leaves these out
TOKEN = re.compile(f"[{CJK}]|(?:[^\\W{CJK}]++|[{VOWEL_SIGNS}])+")
NOT_TOKEN = re.compile(f"[^\\w{CJK}{VOWEL_SIGNS}]+")
TIME = re.compile(r"\d:\d\d|\b(?:19|20)\d\d(?!\d)|\d[./-]\d\d?[./-]\d| ago|前|vor \d|hace \d|il y a")
HAS_CJK = re.compile(f"[{CJK}]")
CJK_PAIR = re.compile(f"(?=([{CJK}]{{2}}))")
WORD = re.compile(f"[^\\W\\d{CJK}]+|[:：©@|»›→/%$€£¥￥?…]")
# Most text is ASCII, where these give the same results in a fraction of the time.
ASCII = list(map(chr, range(128)))
TOKEN_BYTES = "".join(one.lower() if TOKEN.match(one) else " " for one in ASCII).encode().ljust(256)
BETWEEN_TOKENS = "".join(one for one in ASCII if not TOKEN.match(one)).encode()
ASCII_WORD = re.compile("[a-z_]+|[:@|/%$?]")
NAME_WORD = re.compile(r"@\w+|[A-Z]?[a-z]{2,}|[A-Z]{2,}(?![a-z])")


def _fold(text: str) -> str:
    return unicodedata.normalize("NFKC", text).replace("\xad", "").casefold()


def tokens(text: str) -> list[str]:
    """
    >>> tokens("Café 咖啡, 2 cups")
    ['café', '咖', '啡', '2', 'cups']
    """
    return text.encode().translate(TOKEN_BYTES).decode().split() if text.isascii() else TOKEN.findall(_fold(text))


def squash(text: str) -> str:
    """The text without case, spaces or punctuation: equal for two spellings of one value."""
    if text.isascii():
        return text.encode().translate(TOKEN_BYTES, BETWEEN_TOKENS).decode()
    return NOT_TOKEN.sub("", _fold(text))


@lru_cache(maxsize=2000)
def name_key(name: str) -> str:
    """
    >>> name_key("Lee, Ann") == name_key("Ann Lee")
    True
    """
    return squash(name) if HAS_CJK.search(name) else "".join(sorted(tokens(name)))


def words(text: str) -> list[str]:
    """Words and telling marks for a lexicon; pairs of characters stand in for Chinese and Japanese words."""
    if not text.isascii():
        return WORD.findall(text.lower()) + (CJK_PAIR.findall(text) if HAS_CJK.search(text) else [])
    return ASCII_WORD.findall(text.lower())


@lru_cache(maxsize=5000)
def _interned(words: frozenset[str]) -> frozenset[str]:
    """One object for equal sets, which then compare at a glance."""
    return words


@lru_cache(maxsize=20_000)
def name_words(tag: str, names: str) -> frozenset[str]:
    """
    >>> sorted(name_words("div", "postMeta entry-date_2"))
    ['<div', 'date', 'entry', 'meta', 'post']
    """
    return _interned(frozenset(["<" + tag, *" ".join(NAME_WORD.findall(names)).lower().split()]))


@lru_cache(maxsize=5000)
def joined(a: frozenset[str], b: frozenset[str]) -> frozenset[str]:
    """Their union, as one object for all the boxes that are named alike: a lexicon then weighs it once."""
    return _interned(a | b)


def likeness(a: Set[object], b: Set[object]) -> float:
    """Dice's coefficient, from 0 to 1."""
    return 2 * len(a & b) / (len(a) + len(b) or 1)
