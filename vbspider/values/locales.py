"""A page's language and country, which settle the order of a date and the meaning of "$"."""

import re
import unicodedata
from collections import Counter
from functools import lru_cache

from vbspider.values.wording import words

_SAMPLE = 3000  # characters of text that are looked at
_TAG = re.compile(r"\s*([a-z]{2,3})(?:[-_]([a-z]{4}))?(?:[-_]([a-z]{2}))?(?![a-z])", re.IGNORECASE | re.ASCII)
_DOMAIN = re.compile(r"[^/?#]*//[^/?#]*?(\.com?|\.gov|\.edu|\.org)?\.([a-z]{2})\.?(?::\d+)?(?:[/?#]|$)")
# Old codes, and countries' codes that pages give for their language.
_MISTAKEN = {"cn": "zh", "jp": "ja", "kr": "ko", "cz": "cs", "ua": "uk", "dk": "da", "gr": "el", "in": "id", "iw": "he"}
_MISTAKEN |= {"eng": "en", "deu": "de", "ger": "de", "fra": "fr", "spa": "es", "zho": "zh", "chi": "zh", "us": "en"}


@lru_cache(maxsize=256)
def split_locale(locale: str | None) -> tuple[str | None, str | None]:
    """(language, region) of a tag such as "zh-Hant-TW" or "en_gb"."""
    match = _TAG.match(locale or "")
    if not match or (language := match[1].lower()) in ("und", "zxx", "mul"):
        return None, None
    region = match[3].upper() if match[3] else None
    return _MISTAKEN.get(language, language), "GB" if region == "UK" else region


@lru_cache(maxsize=16384)
def _script(character: str) -> str:
    return unicodedata.name(character, "").partition(" ")[0].lower() if character.isalpha() else ""


def _script_languages(sample: str) -> list[str]:
    """The languages that the text's script leaves open; none for Latin, which leaves too many."""
    if sample.isascii():
        return []
    scripts: Counter[str] = Counter()
    for character, count in Counter(sample[:: 1 + len(sample) // 600]).items():
        scripts[_script(character)] += count
    del scripts[""]
    kana = scripts.pop("hiragana", 0) + scripts.pop("katakana", 0)
    # One of these characters says as much as several letters, and such pages are full of Latin names and code.
    scripts["cjk"] = (scripts["cjk"] + kana) * 4
    scripts["hangul"] *= 3
    script, count = scripts.most_common(1)[0]
    if script == "cjk" and count:
        return ["ja" if kana * 40 > count else "zh"]
    return list(words("locales")["scripts"].get(script, ())) if count else []


def _language(declared: str | None, sample: str) -> str | None:
    possible = _script_languages(sample)
    if len(possible) == 1:
        return possible[0]
    if possible and declared not in possible:
        declared = None
    seen = Counter(sample.lower().split())
    scores = {
        language: sum(seen.get(word, 0) for word in frequent)
        for language, frequent in words("locales")["frequent"].items()
        if not possible or language in possible
    }
    best = max(scores, key=scores.__getitem__, default=None)
    if declared:
        # Many a theme declares English whatever is written in it.
        overruled = declared == "en" and best and scores[best] >= 12 and scores[best] > 4 * scores["en"]
        return best if overruled else declared
    return best if best and scores[best] >= 2 else next(iter(possible), None)


def page_locale(declared_language: str | None, url: str, sample_text: str) -> str | None:
    """A BCP 47 tag from the text's script, the declared language, the text's frequent words and the domain."""
    declared, region = split_locale(declared_language)
    language = _language(declared, sample_text[:_SAMPLE])
    if language is None:
        return None
    domain = _DOMAIN.match(url[:300].lower())
    country = None
    if domain and (domain[1] or domain[2] not in words("locales")["generic_domains"]):
        country = "GB" if domain[2] == "uk" else domain[2].upper()
    # "en-US" is what software declares until someone changes it, so a country's domain counts for more.
    if language != declared or ((language, region) == ("en", "US") and country):
        region = None
    region = region or country
    return f"{language}-{region}" if region else language
