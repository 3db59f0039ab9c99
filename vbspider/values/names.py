"""Authors and sources, from bylines and from the credits inside a paragraph."""

import re
from functools import lru_cache

from vbspider.values.credits import Role, split_credits
from vbspider.values.name_lists import is_sentence, list_names
from vbspider.values.unspaced_names import is_chinese_name

_LONGEST = 20_000  # a paper may list a thousand authors; anything longer is no byline
_EDGE = 240  # how far into a paragraph, from either end, a credit may reach
_BRACKETS = re.compile(r"[(（【\[]([^()（）【】\[\]]{2,230})[)）】\]]")
_DATELINE = re.compile(r"(?:记者|記者) ?([^，。：,:]{2,24}?) ?(?:报道|報導|報道)")
_BUREAU = re.compile(r" in(?: [A-Z][\w.]*+){1,3}(?=[,;]| and |$)")  # "Ann Lee in Oslo and Bo Wu in Hong Kong"
_CLOSING = re.compile(r"[。！？”] ?([^。！？，“”]{3,40})$")
_NO_OUTLET = re.compile(r"[=<>]|^(?:转载|轉載|原创|原創|网络|網絡|互联网|本站|本站原创|未知|不详)$")
_SOURCE_END = re.compile(r"[|｜丨•;；，。()（）【】\[\]]| [-–—·] |(?<=[\u3400-\u9fff]) | \S{1,12}[:：]")


@lru_cache(maxsize=4096)
def _names(text: str, cued_only: bool = False) -> tuple[str, ...]:
    found = split_credits(text)
    lists = []
    for at, credit in enumerate(found):
        # An unannounced "by" credits someone only after a few words: "Posted in Travel by Ann".
        if credit.role == "author" and (credit.announced or (not cued_only and not is_sentence(found[at - 1].text))):
            lists.append(list_names(credit.text, cued=credit.announced))
    # In "采写：南都记者 张三", what stands between the two cues is the paper.
    personal = [one for one in lists if any(map(is_chinese_name, one))]
    names = [name for one in personal or lists for name in one]
    if not names and not cued_only and found[0].role is None:
        following = found[1] if len(found) > 1 else None
        if not following or following.announced or following.role != "author":
            names = list_names(found[0].text, cued=False)
    distinct: dict[str, str] = {}
    for name in names:
        distinct.setdefault(name.casefold(), name)
    return tuple(distinct.values())


def read_names(text: str) -> list[str]:
    """The authors that a byline names, without its cues, dates, job titles, editors and photographers."""
    return list(_names(text)) if len(text) <= _LONGEST else []


def byline_cue(text: str) -> Role | None:
    """The role that the text announces; "author" where it announces several."""
    roles = [credit.role for credit in split_credits(text[:_EDGE]) if credit.announced]
    return "author" if "author" in roles else next(iter(roles), None)


def embedded_byline(text: str) -> list[str]:
    """The authors credited at a paragraph's opening or close: "新华社北京10月15日电（记者 张三）……"."""
    text = text.strip()
    head, tail = text[:_EDGE], text[-_EDGE:]
    places = [match[1] for match in _BRACKETS.finditer(head) if match.start() <= 40]
    places += [match[1] for match in _BRACKETS.finditer(tail) if len(tail) - match.end() <= 20]
    places = [place for place in places if not place[0].islower()]  # "(by a wide margin)"
    names = [name for place in places for name in _names(_BUREAU.sub("", place), cued_only=True)]
    if not names and not text.isascii():
        loose = [f"记者 {match[1]}" for match in _DATELINE.finditer(head[:60])] + _CLOSING.findall(tail[-45:])
        # Without brackets, only the look of a name tells a credit from a sentence about a reporter.
        names = [name for place in loose for name in _names(place, cued_only=True) if is_chinese_name(name)]
    return list(dict.fromkeys(names))


def read_source(text: str) -> str | None:
    """The outlet that a credit line gives as the source."""
    for credit in split_credits(text) if len(text) <= _LONGEST else ():
        if credit.role == "source":
            source = _SOURCE_END.split(credit.text.strip(" :："), maxsplit=1)[0]
            source = re.sub("[《》]", "", source).strip(' .,/"“”')
            if 1 < len(source) <= 60 and len(source.split()) <= 8 and not _NO_OUTLET.search(source):
                return source
    return None
