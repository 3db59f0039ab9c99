"""Reads the names in text that has lost its cues and dates: "Ann Lee, PhD and Bo van Dam | Share"."""

import re
from functools import cache
from itertools import takewhile

from vbspider.values.calendars import weekday_names
from vbspider.values.credits import BREAK
from vbspider.values.wording import MARKS, UNSPACED, Phrases, fold, words

_MOST_WORDS = 6
_SEGMENT = re.compile(r"[|｜丨•●▪■□◎—–~»«›→【】]| [-·] |(?<![^\W\d_])·|·(?![^\W\d_])|//|\. (?=[A-Z][a-z]+ [a-z])")
_BRACKETED = re.compile(r"[(（\[][^()（）\[\]]{0,200}[)）\]]")
_TOKEN = re.compile(r"[,;/，、；／&]|[^\s,;/，、；／&]+")
_WORD = re.compile(rf"[^\W_][\w.'’‐‑·・!{MARKS}-]*")
_HAS_UNSPACED = re.compile(f"[{UNSPACED}]")
_INITIALS = re.compile(r"(?:[A-ZÀ-Þ]\.?-?){1,3}")
_TRIM = ' :："“”„«»()（）[]*†‡§¶#✉⁎∗¹²³⁰⁴⁵⁶⁷⁸⁹^-_'


@cache
def _listed(name: str) -> frozenset[str]:
    return frozenset(words("bylines")["names"][name])


@cache
def _furniture() -> Phrases[str]:
    return Phrases({"furniture": _listed("furniture")})


@cache
def _characters(name: str) -> frozenset[str]:
    return frozenset("".join(_listed(name)))


def _key(word: str) -> str:
    return word.lower().replace(".", "")


def _is_degree(word: str) -> bool:
    """By its capitals too: "Ma" and "Do" are surnames."""
    return _key(word.rstrip("®")) in _listed("degrees") and sum(map(str.isupper, word)) > 1


def _parts(segment: str) -> list[tuple[str, list[str]]]:
    """Runs of words, each with the separator before it."""
    parts: list[tuple[str, list[str]]] = [("", [])]
    for token in _TOKEN.findall(segment):
        if token in ",;/，、；／" or token in _listed("conjunctions") or token in ("AND", "UND", "And"):
            separator = "," if token in ",，" else "and"
            if parts[-1][1]:
                parts.append((separator, []))
            elif len(parts) > 1:
                parts[-1] = (separator, [])
        elif token := token.strip(_TRIM):
            parts[-1][1].append(token)
    return [part for part in parts if part[1]]


def _without_titles(run: list[str]) -> list[str]:
    start = sum(1 for _ in takewhile(lambda word: word.lower().rstrip(".") in _listed("honorifics"), run[:-1]))
    end = len(run)
    while end > start + 2 and _is_degree(run[end - 1]):
        end -= 1
    return run[start:end]


def _before_job(run: list[str]) -> list[str] | None:
    """The name in "Ann Lee Senior Reporter", nothing for "Senior Reporter", and None if there is no job."""
    keys = [word.lower().rstrip(".") for word in run]
    if _listed("jobs").isdisjoint(keys):
        return None
    length = next(at for at, key in enumerate(keys) if key in _listed("jobs") or key in _listed("job_openers"))
    return run[:length] if length >= 2 else []


def _name(run: list[str], cued: bool) -> tuple[str | None, bool]:
    """The name that opens a run of words, and whether the list of names ends with it."""
    length = len(run)
    for at, word in enumerate(run):
        if at and word[0].isdigit():
            length = at
            break
        if at and word[0].islower() and (word not in _listed("particles") or at == len(run) - 1):
            if word in _listed("enders"):
                if not cued and at < 2:
                    return None, True
            elif len(run) == 2 and run[0].islower() and _listed("function_words").isdisjoint(run):
                continue  # Some people write their names without capitals.
            elif len(word) > 1 and word not in _listed("particles") and not (cued and at >= 2):
                return None, True
            length = at
            break
        if at and cued and word in ("On", "In"):
            length = at
            break
    name = run[:length]
    ended = length < len(run) and not all(len(word) == 1 or word.isdigit() for word in run[length:])
    while len(name) > 1 and name[-1] in _listed("particles"):
        name = name[:-1]
    keys = [word.lower() for word in name]
    if (
        not 0 < len(name) <= _MOST_WORDS
        or not all(_WORD.fullmatch(word) for word in name)
        or not _listed("function_words").isdisjoint(keys)
        or (name[0][0].isdigit() and (len(name) > 1 or sum(map(str.isalpha, name[0])) < 4))
        or (name[0].islower() and len(name) > 1 and keys[0] not in _listed("particles") and not name[1].islower())
        or (len(name) == 1 and (keys[0] in _listed("enders") or keys[0] == "the" or _is_weekday(keys[0])))
        or (len(name) > 1 and keys[0] in ("the", "a") and name[1].islower())
    ):
        return None, True
    text = " ".join(name)
    if len(name) > 1:
        text = text.rstrip("0123456789*†‡")  # an affiliation's number; a user name keeps its digits
    if not (_INITIALS.fullmatch(name[-1]) or _key(name[-1]) in _listed("suffixes")):
        text = text.rstrip(".!")
    return (text if len(text) > 1 else None), ended


def _is_weekday(key: str) -> bool:
    return len(key) > 5 and key in weekday_names()


def _inverted(parts: list[tuple[str, list[str]]]) -> list[tuple[str, list[str]]]:
    """Rejoins "Lee, Ann", "Lee, A., Wu, B." and "Lee, Jr."; the comma stays on the word before it."""
    joined: list[tuple[str, list[str]]] = []
    for at, (separator, run) in enumerate(parts):
        if separator == "," and joined and not any(word.endswith(",") for word in joined[-1][1][:3]):
            last = joined[-1][1]
            surname = len(last) <= 3 and sum(word.lower() not in _listed("particles") for word in last) == 1
            initials = all(_INITIALS.fullmatch(word) and ("." in word or len(word) == 1) for word in run)
            only_comma = joined[-1][0] != "," and (at + 1 == len(parts) or parts[at + 1][0] != ",")
            given = run[0].istitle() and len(run) <= 3 and all(map(_INITIALS.fullmatch, run[1:])) and only_comma
            outlets = not _listed("agencies").isdisjoint((last[0].lower(), run[0].lower()))
            if (len(run) == 1 and _key(run[0]) in _listed("suffixes")) or (
                (surname or (initials and len(last) <= 3 and not _is_degree(run[0])))
                and last[-1][0].isupper()
                and (initials or given)
                and not outlets
                and _before_job(run) is None
            ):
                joined[-1] = (joined[-1][0], [*last[:-1], last[-1] + ",", *run])
                continue
        joined.append((separator, run))
    return joined


def _spaced_names(segment: str, cued: bool) -> list[str]:
    names: list[str] = []
    employer = False  # after a job title, commas lead on to the employer
    parts = [part for part in _parts(segment) if not all(len(word) < 3 and word.isdigit() for word in part[1])]
    for separator, run in _inverted(parts) if len(parts) > 1 else parts:
        if names and (all(map(_is_degree, run)) or all(len(word) == 1 for word in run)):
            continue
        run = _without_titles(run)
        if (person := _before_job(run)) is not None:
            if names and separator == ",":
                person = []
            employer = bool(names or person)
            if employer and not person:
                continue
            run = person or run  # With no name beside it, "Staff Writer" is the byline.
        elif names and ((employer and separator == ",") or not _listed("affiliations").isdisjoint(map(_key, run))):
            employer = True
            continue
        elif employer and len(run) < 2:
            continue
        else:
            employer = False
        comma = next((at for at, word in enumerate(run) if word.endswith(",")), None)
        name, ended = _name([word.rstrip(",") for word in run], cued)
        if name is None and ended and not cued and len(run) > 2 and (len(names) < 2 and " " not in "".join(names)):
            return []  # "However, the council said no"
        if name:
            if comma is not None and comma + 1 < len(pieces := name.split()):
                name = f"{' '.join(pieces[: comma + 1])}, {' '.join(pieces[comma + 1 :])}"
            # After a full name and a comma, one word is a place or a section, unless it is an agency.
            lone = " " not in name and separator == "," and names and " " in names[-1]
            if not lone or name.lower() in _listed("agencies"):
                names.append(name)
        if ended:
            break
    return names


def is_chinese_name(name: str) -> bool:
    """Whether this has the length of a Chinese or Korean personal name, and opens with a common surname."""
    return 2 <= len(name) <= 4 and name[0] in _characters("surnames") and not name.endswith(_outlet_endings())


@cache
def _outlet_endings() -> tuple[str, ...]:
    return tuple(_listed("outlet_endings"))


def _unspaced_names(segment: str, cued: bool) -> list[str]:
    tokens: list[str] = []
    for token in _TOKEN.findall(segment.replace("╱", "/")):
        token = token.strip(_TRIM + "。")
        if len(token) > 2 and is_chinese_name(bare := token.rstrip("0123456789*")) and len(token) - len(bare) < 3:
            token = bare
        if not token or token in ",;/，、；／&和与與" or token.isdigit():
            continue
        # Two-character names are padded to line up with the others: "张 三".
        if tokens and len(tokens[-1]) == 1 and len(token) <= 2:
            tokens[-1] += token
        elif tokens and token.isascii() and tokens[-1].isascii():
            tokens[-1] += f" {token}"
        else:
            tokens.append(token)
    if len(tokens) == 2 and " ".join(tokens) in segment and all(len(one) <= 3 for one in tokens):
        if not any(map(is_chinese_name, tokens)) and not tokens[0].endswith(_outlet_endings()):
            return [" ".join(tokens)]  # a Japanese family name and given name
    names = []
    for token in tokens:
        personal = is_chinese_name(token) and _characters("prose_characters").isdisjoint(
            token[1:] if len(token) > 3 else ""
        )
        plausible = (
            1 < len(token) <= (16 if cued or "·" in token or token.isascii() else 10)
            and _WORD.fullmatch(token.replace(" ", ""))
            and (
                _characters("prose_characters").isdisjoint(token)
                or (len(tokens) == 1 and len(token) <= 6 and token[0] not in _characters("prose_characters"))
            )
            and not token[0].isdigit()
        )
        if not personal and not plausible:
            if not cued:
                return []
            break
        names.append(token)
    people = [name for name in names if is_chinese_name(name) or "·" in name]
    if not people:
        return names if cued or len(names) == 1 else []
    # Beside people, an outlet or an institution is their employer.
    employers = _outlet_endings() + tuple(_listed("institutions"))
    return [name for name in names if name in people or (len(name) <= 3 and not name.endswith(employers) and cued)]


def _segment_names(segment: str, cued: bool) -> list[str]:
    if hits := _furniture().find(fold(segment)):
        # A word such as "Read" or "Home" is a surname when it is the second of two.
        hit = hits[0]
        before = segment[: hit.start].split()
        surname = len(before) == 1 and before[0].istitle() and segment[hit.start : hit.end] in ("Read", "Home", "More")
        if not (surname and cued):
            segment = segment[: hit.start]
            if not cued and len(before) == 1 and before[0].isascii():
                return []
    return _unspaced_names(segment, cued) if _HAS_UNSPACED.search(segment) else _spaced_names(segment, cued)


def list_names(text: str, cued: bool) -> list[str]:
    """The names in the first part of the text that has any. ``cued`` says that a cue announced them."""
    if (outside := _BRACKETED.sub(" ", text)).strip(_TRIM + BREAK):
        text = outside
    segments = [segment for segment in _SEGMENT.split(text) if segment.strip(_TRIM + ",")]
    for at, segment in enumerate(segments):
        if names := _segment_names(segment, cued and at == 0):
            # Bars and bullets usually lead to a section's name. They part authors when all the parts are full names.
            rest = [_segment_names(other, False) for other in segments[at + 1 :]]
            if len(rest) >= 2 and all(len(more) == 1 and " " in more[0] for more in rest):
                return names + [more[0] for more in rest]
            # An address between two names leaves a break: "Ann Lee ann@example.org and Bo Wu".
            for other, more in zip(segments[at + 1 :], rest, strict=True):
                if not other.lstrip().startswith(("and ", "und ", "& ")):
                    break
                names += more
            return names
        if len(segment) > 60:
            break
    return []
