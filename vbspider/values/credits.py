"""Cuts a credit line at its cues, into the parts that belong to the author, the editor, the source and so on."""

import re
from datetime import datetime
from functools import cache, lru_cache
from typing import Literal, NamedTuple

from vbspider.values.dates import find_dates
from vbspider.values.unspaced_names import is_chinese_name
from vbspider.values.wording import Phrases, fold, is_unspaced, words

Role = Literal["author", "editor", "source", "photo"]

BREAK = "|"
_ANY_DATE = datetime(2100, 1, 1)  # dates are only being removed, so none is too late
_DIGIT = re.compile(r"\d")
_ADDRESS = re.compile(r"(?:https?://|www\.)\S+|(?<![\w.+-])[a-z0-9][\w.+-]*+@[\w-]++\.[\w.-]+|@ ?[\w.]+", re.ASCII)
_TIME = re.compile(r"\b\d\d?:\d\d(?::\d\d)?(?: ?(?:[ap]\.?m\b\.?|uhr\b))?(?: (?-i:[A-Z]{1,3}T)\b)?", re.IGNORECASE)
_INVISIBLE = re.compile("[\xad\u200b\u200e\u200f\u202a-\u202e\ufeff]")
_GLUED = re.compile(r"\b([Bb]y|Von|(?<= )von|Author|Autor)(?=[A-Z]\w)")
_FILED_FROM = re.compile(r"[发發]自\w{2,8}")  # a place follows
_POSTED_BY = re.compile(r"^由 ?([^\s，。]{2,12}?) ?(?:张贴|張貼|发布|發佈|发表|發表|撰写|撰寫)(?:[于於]|\b)")
_COLON = re.compile(r" ?[:/╱|丨]")
_OPENERS = tuple("|•·⋅∙●–—-~([【/;»>")


class Credit(NamedTuple):
    role: Role | None  # None for what stands before the first cue
    text: str
    announced: bool  # the cue opens a part of the line, or is unmistakable: not the "by" inside a sentence


@cache
def _cues() -> Phrases[tuple[Role, str]]:
    cues = words("bylines")["cues"]
    return Phrases({(role, place): phrases for role in cues for place, phrases in cues[role].items()})


@cache
def _continuations() -> tuple[str, ...]:
    return tuple(words("bylines")["continuations"])


@cache
def _postfixes() -> re.Pattern[str]:
    after = words("bylines")["after"]
    groups = (f"(?P<{role}>{'|'.join(sorted(after[role], key=len, reverse=True))})" for role in after)
    return re.compile(rf"(?:{'|'.join(groups)})(?![影像:]| ?/)")


def _without_noise(text: str) -> str:
    """The text with a break in place of each date, time and address."""
    text = " ".join(text.replace("\n", f" {BREAK} ").split())
    if not text.isascii():
        text = _FILED_FROM.sub(BREAK, _POSTED_BY.sub(rf"作者：\1 {BREAK}", _INVISIBLE.sub("", text)))
    if "@" in text or "://" in text or "www." in text:
        text = _ADDRESS.sub(BREAK, text)
    if _DIGIT.search(text) or text.endswith(" ago"):
        pieces, position = [], 0
        for moment in find_dates(text, _ANY_DATE):
            pieces.append(text[position : moment.start])
            position = moment.end
        text = _TIME.sub(BREAK, BREAK.join([*pieces, text[position:]]))
    return _GLUED.sub(r"\1 ", text)


def _postfixed(credit: Credit) -> list[Credit]:
    """Gives "张三 摄" to the photographer, even behind "记者", and "张三/文" to the author."""
    found, position = [], 0
    folded = fold(credit.text).replace("╱", "/")
    for match in _postfixes().finditer(folded):
        if match[0] in "摄攝" and folded[match.end() : match.end() + 1].isalpha():
            continue
        says_report = match[0].endswith(("道", "導"))
        if credit.role == "source" and says_report:
            continue  # part of the outlet's name
        role: Role = "photo" if match["photo"] else credit.role or "author"
        # In "张三/台北报道" a place stands between the name and the cue.
        slash = folded.rfind("/", position, match.start()) if says_report else -1
        text = credit.text[position : slash if slash > position else match.start()]
        if not credit.role and says_report and not any(map(is_chinese_name, text.split()[:1])):
            continue  # a headline that ends in the word "report"
        found.append(Credit(role, text, True))
        position = match.end()
    return [*found, Credit(None, credit.text[position:], False)] if found else [credit]


@lru_cache(maxsize=1024)
def split_credits(text: str) -> tuple[Credit, ...]:
    text = _without_noise(text)
    folded = fold(text)
    found = []
    role: Role | None = None
    position, announced = 0, False
    for start, end, (next_role, place) in _cues().find(folded):
        colon = _COLON.match(folded, end)
        before = folded[max(position, start - 3) : start].rstrip()
        after_date = before.removesuffix(",").rstrip().endswith(BREAK)
        opens = after_date or (not before and role is None) or before.endswith(_OPENERS)
        unspaced = is_unspaced(folded[start])
        if unspaced:
            labelled = bool(colon) and (end - start > 1 or not before[-1:].isalpha() or folded[start - 1] == " ")
            if folded[start:end] in words("bylines")["after"]["author"] and before[-1:].isalpha():
                continue
            if next_role == "photo" and before.endswith(("/", "╱")) and not folded[end:].strip(" )】"):
                continue  # it follows its name
            in_sentence = next_role == "source" and not labelled and folded[end : end + 1].isalpha()
            # With nothing between a cue and a name, only the surname shows where the name begins: "本报记者张三".
            if next_role == "author" and not labelled and is_unspaced(folded[end : end + 1]):
                in_sentence = not is_chinese_name(folded[end : end + 2])
            if in_sentence or folded.startswith(_continuations(), end):
                continue
        elif (
            folded[start - 1 : start] in ("-", ".")
            and folded[start - 2 : start - 1].isalpha()
            and folded[end : end + 1] != " "
        ):
            continue  # "step-by-step", "shop.by"
        else:
            labelled = colon is not None and colon[0].endswith(":")
        if labelled or place == "anywhere" or (place == "opening" and opens and folded[end : end + 1] in " "):
            found.append(Credit(role, text[position:start], announced))
            role, announced = next_role, opens or labelled or unspaced
            position = colon.end() if colon else end
    found.append(Credit(role, text[position:], announced))
    if text.isascii():
        return tuple(found)
    return tuple(part for credit in found for part in _postfixed(credit))
