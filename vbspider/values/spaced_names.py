"""Lists of names in scripts that have spaces, without their titles, degrees, jobs and affiliations."""

import re
from itertools import takewhile

from vbspider.values.calendars import weekday_names
from vbspider.values.name_words import TOKEN, TRIM, WORD, listed

_MOST_WORDS = 6  # in a name, with its particles
_FULL_NAME = 2  # words
_MOST_AFTER_ENDER = 2  # words: "Ann Lee on 3 May" is a byline even without "By", and more make a sentence
_FEWEST_HANDLE_LETTERS = 4  # in a user name that begins with a digit
_AFFILIATION_MARKS = "0123456789*†‡"
_MARK = re.compile(r"(?<=[\s,])\d\d?(?=[\s,]|and )")
_INITIALS = re.compile(r"(?:[A-ZÀ-Þ]\.?-?){1,3}")
_PREFIXED = re.compile(r"[a-z]{1,3}['’-]?[A-ZÀ-Þ]")  # d'Arc, al-Amin, deGrasse


def _key(word: str) -> str:
    return word.lower().replace(".", "")


def _is_degree(word: str) -> bool:
    """By its capitals too: "Ma" and "Do" are surnames."""
    return _key(word.rstrip("®")) in listed("degrees") and sum(map(str.isupper, word)) > 1


def _parts(segment: str) -> list[tuple[str, list[str]]]:
    """Runs of words, each with the separator before it."""
    parts: list[tuple[str, list[str]]] = [("", [])]
    conjunctions, helpers = listed("conjunctions"), listed("helpers")
    for token in TOKEN.findall(segment):
        if token in ",;/，、；／" or token in conjunctions or token in helpers or token in ("AND", "UND", "And"):
            separator = "," if token in ",，" else "with" if token in helpers else "and"
            if parts[-1][1]:
                parts.append((separator, []))
            elif len(parts) > 1:
                parts[-1] = (separator, [])
        elif token := token.strip(TRIM + "'"):
            parts[-1][1].append(token)
    return [part for part in parts if part[1]]


def _is_title(word: str) -> bool:
    key = word.lower().rstrip(".")
    return key in listed("honorifics") or (key in listed("faculties") and word != key.title())


def _without_titles(run: list[str]) -> list[str]:
    start = sum(1 for _ in takewhile(_is_title, run[:-1]))
    end = len(run)
    while end > start + 2 and _is_degree(run[end - 1]):
        end -= 1
    return run[start:end]


def _before_job(run: list[str]) -> list[str] | None:
    """The name in "Ann Lee Senior Reporter", nothing for "Senior Reporter", and None if there is no job."""
    keys = [word.lower().rstrip(".") for word in run]
    if listed("jobs").isdisjoint(keys):
        return None
    length = next(at for at, key in enumerate(keys) if key in listed("jobs") or key in listed("job_openers"))
    if length > 2 and run[length].islower():
        length -= 1  # In "Ann Lee Transport editor" the title's capital is on its first word.
    return run[:length] if length >= 2 else []


def _before_agency(run: list[str]) -> list[str]:
    """The name in "Ann Lee The Associated Press"."""
    cuts = range(2, min(len(run), _MOST_WORDS))
    return next(
        (run[:at] for at in cuts if len(run) - at <= 3 and " ".join(run[at:]).lower() in listed("agencies")), run
    )


def _is_lower_case(run: list[str], at: int) -> bool:
    """Whether the word is in lower case where a name's would not be. A particle may be, unless it comes last."""
    word = run[at]
    return word[0].islower() and not _PREFIXED.match(word) and (word not in listed("particles") or at == len(run) - 1)


def _name_length(run: list[str], cued: bool) -> int:
    """How many of the words may be a name. None may, where the rest shows that they open a sentence."""
    for at, word in enumerate(run[1:], 1):
        if word[0].isdigit() or (cued and word in ("On", "In", "For")):
            return at
        if not _is_lower_case(run, at):
            continue
        is_full, rest = at >= _FULL_NAME, run[at + 1 :]
        if word in listed("enders") or (is_full and rest and rest[0].isdigit()):  # "Ann Lee on 3 May"
            return at if cued or (is_full and len(rest) <= _MOST_AFTER_ENDER) else 0
        if len(run) == _FULL_NAME and (
            word in listed("jobs") or (not run[0].istitle() and word not in listed("function_words"))
        ):
            continue  # "ann lee", "FOCUS online", "Staff writer"
        return at if len(word) == 1 or word in listed("particles") or (cued and is_full) else 0
    return len(run)


def _may_open_name(name: list[str]) -> bool:
    first, key = name[0], name[0].lower()
    if len(name) == 1:
        is_number = first[0].isdigit() and sum(map(str.isalpha, first)) < _FEWEST_HANDLE_LETTERS
        return not (is_number or key in listed("enders") or key == "the" or _is_weekday(key))
    if first[0].isdigit() or first in listed("enders"):
        return False
    if name[1].islower():
        return key not in ("the", "a")
    return not first.islower() or key in listed("particles")


def _may_be_name(name: list[str]) -> bool:
    keys = [word.lower() for word in name]
    return (
        0 < len(name) <= _MOST_WORDS
        and all(map(WORD.fullmatch, name))
        and listed("function_words").isdisjoint(keys[:-1] or keys)  # You and Best are surnames.
        and _may_open_name(name)
    )


def _written(name: list[str]) -> str:
    half = len(name) // 2
    is_doubled = half > 1 and name[:half] == name[half:]  # a portrait's caption, then the link
    text = " ".join(name[:half] if is_doubled else name)
    if len(name) > 1:  # a user name keeps its digits
        text = text.rstrip(_AFFILIATION_MARKS)
    keeps_stop = _INITIALS.fullmatch(name[-1]) or _key(name[-1]) in listed("suffixes")
    return text if keeps_stop else text.rstrip(".!")


def _name(run: list[str], cued: bool) -> tuple[str | None, bool]:
    """The name that opens a run of words, and whether the list of names ends with it."""
    length = _name_length(run, cued)
    name = run[:length]
    while len(name) > 1 and name[-1] in listed("particles"):
        name = name[:-1]
    if not _may_be_name(name):
        return None, True
    text, ended = _written(name), not all(len(word) == 1 or word.isdigit() for word in run[length:])
    return (text if len(text) > 1 else None), ended


def _is_weekday(key: str) -> bool:
    return len(key) > 5 and key in weekday_names()


def _inverted(parts: list[tuple[str, list[str]]]) -> list[tuple[str, list[str]]]:
    """Rejoins "Lee, Ann", "Lee, A., Wu, B." and "Lee, Jr."; the comma stays on the word before it."""
    joined: list[tuple[str, list[str]]] = []
    for at, (separator, run) in enumerate(parts):
        if separator == "," and joined and not any(word.endswith(",") for word in joined[-1][1][:3]):
            last = joined[-1][1]
            surname = len(last) <= 3 and sum(word.lower() not in listed("particles") for word in last) == 1
            initials = all(_INITIALS.fullmatch(word) and ("." in word or len(word) == 1) for word in run)
            only_comma = joined[-1][0] != "," and (at + 1 == len(parts) or parts[at + 1][0] != ",")
            given = run[0].istitle() and len(run) <= 3 and only_comma
            given = given and (len(parts) == 2 or all(map(_INITIALS.fullmatch, run[1:])))
            outlets = not listed("agencies").isdisjoint((last[0].lower(), run[0].lower()))
            if (len(run) == 1 and _key(run[0]) in listed("suffixes")) or (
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


def spaced_names(segment: str, cued: bool) -> list[str]:
    names: list[str] = []
    employer = False  # after a job title, commas lead on to the employer
    parts = _parts(_MARK.sub(" ", segment) if segment.count(",") > 1 else segment)
    for separator, run in _inverted(parts) if len(parts) > 1 else parts:
        if names and (all(map(_is_degree, run)) or all(len(word) == 1 for word in run)):
            continue
        run = _without_titles(run)
        if len(run) > 3:
            run = _before_agency(run)
        if (person := _before_job(run)) is not None:
            if names and separator == ",":
                person = []
            employer = bool(names or person)
            if employer and not person:
                continue
            run = person or run  # With no name beside it, "Staff Writer" is the byline.
        elif names and ((employer and separator == ",") or not listed("affiliations").isdisjoint(map(_key, run))):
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
            agency = name.lower() in listed("agencies")
            lone = " " not in name and names and " " in names[-1] and (separator == "," or "." in name)
            if (" " in name and not agency) if separator == "with" else (agency or not lone):
                names.append(name)
        if ended:
            break
    return names
