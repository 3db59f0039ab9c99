"""Where a label stands on its page: which candidates have its value, and how values are cut from their lines."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from vbspider.labelling.own_fields.candidates import in_line, outside_lines, trimmed_lists
from vbspider.labelling.own_fields.evidence import PageEvidence
from vbspider.labelling.own_fields.parts import EDGES, MOST_LINES, SIGN, Cutting
from vbspider.labelling.own_fields.proposal import RUN_KINDS, Proposal, likeness, text_likeness
from vbspider.labelling.own_fields.runs import Entries, RunFinder
from vbspider.labelling.scorer import logit
from vbspider.labelling.table import Floats
from vbspider.labelling.text import squash, tokens
from vbspider.schema.fields import Kind

FOUND = 0.6  # the likeness from which a candidate may stand for the label, if none is better
NEAR_TEXT = 0.8  # a short text must be this alike
AS_GOOD = 0.015  # a candidate this near the best is right too
RESPELLED = 0.97  # the worth of a text that differs from the label only in case and punctuation
MOST_HOLDERS = 40  # lines that are searched for a short text
MOST_AFFIXES = 8


@dataclass(eq=False)
class Lesson:
    """What one page teaches of one field."""

    evidence: PageEvidence
    kind: Kind
    accepted: list[Any]  # the values that are right; none if the page lacks the field
    site: str
    page: int  # the same for a page and its altered copy
    weight: float = 1
    is_copy: bool = False
    unlabelled: float = 0  # the share of the type's pages that say nothing of the field
    right: list[Proposal] = field(default_factory=list)
    nearly: list[Proposal] = field(default_factory=list)  # lists that have some of the label's entries
    run: tuple[Entries, set[str]] | None = None  # the best run, and the ways that led to it
    line_targets: Floats = field(default_factory=lambda: np.zeros(0))  # 1, 0, or NaN for unknown
    _qualities: dict[str, float] = field(default_factory=dict)

    def quality(self, value: Any) -> float:
        """How right a value is, from 0 to 1."""
        if (key := repr(value)) not in self._qualities:
            self._qualities[key] = max((_quality(self.kind, one, value) for one in self.accepted), default=0)
        return self._qualities[key]

    def is_right(self, proposals: list[Proposal]) -> list[bool]:
        qualities = [self.quality(one.value) for one in proposals]
        least = max(max(qualities, default=0) - AS_GOOD, NEAR_TEXT if self.kind is Kind.TEXT else FOUND)
        return [quality >= least for quality in qualities]


def _quality(kind: Kind, label: Any, value: Any) -> float:
    if kind is not Kind.TEXT:
        return likeness(kind, label, value)
    if " ".join(label.split()).strip(EDGES) == value:
        return 1
    return RESPELLED if likeness(kind, label, value) else text_likeness(label, value) * RESPELLED


def _holders(lesson: Lesson) -> list[int]:
    """The lines that may hold a short text or its beginning, the shortest first."""
    squashed, found = lesson.evidence.squashed, set()
    for wanted in filter(None, map(squash, lesson.accepted)):
        joined = ("".join(squashed[at : at + MOST_LINES]).find(wanted) for at in range(len(squashed)))
        found |= {at for at, start in enumerate(joined) if 0 <= start < len(squashed[at])}
    if not found:
        texts = [one.text for one in lesson.evidence.passages]
        found = {at for at, text in enumerate(texts) for one in lesson.accepted if text_likeness(one, text) > FOUND}
    return sorted(found, key=lambda at: (len(squashed[at]), at))[:MOST_HOLDERS]


def _affixes(lesson: Lesson) -> Iterator[tuple[str, str]]:
    """The signs on both sides of the label, where it stands inside a line."""
    for at in _holders(lesson)[:3]:
        text = lesson.evidence.passages[at].text
        for label in lesson.accepted:
            if found := re.search(r"\s*".join(map(re.escape, label.strip(EDGES).split())), text, re.IGNORECASE):
                before, after = SIGN.findall(text[: found.start()]), SIGN.findall(text[found.end() :])
                yield "".join(before[-1:]).lower(), "".join(after[:1]).lower()


def fit_cutting(lessons: list[Lesson]) -> Cutting:
    """Cuts are added only for labels that elements and punctuation do not set off."""
    longest = max((len(one) for lesson in lessons for one in lesson.accepted), default=0)
    plain = Cutting(longest=max(Cutting().longest, 2 * longest))
    openers, closers = Counter[str](), Counter[str]()
    for lesson in lessons:
        offered = (one for at in _holders(lesson) for one in in_line(lesson.evidence, Kind.TEXT, at, plain))
        if not lesson.is_copy and all(lesson.quality(one.value) < RESPELLED for one in offered):
            for opener, closer in dict.fromkeys(_affixes(lesson)):
                openers[opener] += 1
                closers[closer] += 1
    commonest = (
        tuple(word for word, _ in counts.most_common(MOST_AFFIXES) if word and not word.isdigit())
        for counts in (openers, closers)
    )
    return Cutting(next(commonest), next(commonest), bool(openers), plain.longest)


def fit_trims(lessons: list[Lesson]) -> Cutting:
    """After `locate`: the ends that a list must drop to equal its label on most pages."""
    trims = Counter[tuple[int, int]]()
    for lesson in lessons:
        lists = lesson.nearly
        if all(lesson.quality(one.value) < RESPELLED for one in lists):
            for trim in ((1, 0), (0, 1), (1, 1)):
                trimmed = trimmed_lists(lists, Cutting(trims=(trim,)))
                trims[trim] += any(lesson.quality(one.value) >= RESPELLED for one in trimmed)
    return Cutting(trims=tuple(trim for trim, pages in trims.items() if pages and pages >= len(lessons) / 10))


def _shingles(words: list[str]) -> Iterable[tuple[str, ...]]:
    return list(zip(words, words[1:], words[2:], strict=False)) or [tuple(words)]


def _line_likeness(lesson: Lesson) -> Floats:
    """For each line, how much it looks like a part of a list or a long text."""
    [label], texts = lesson.accepted, [one.text for one in lesson.evidence.passages]
    entries = label if lesson.kind is Kind.LIST else label.split("\n")
    keys, known = set(map(squash, entries)) - {""}, set(_shingles(tokens(" ".join(entries))))
    vocabulary, scores = set(tokens(" ".join(entries))), []
    for text, key in zip(texts, lesson.evidence.squashed, strict=True):
        words = tokens(text)
        score = float(key in keys)
        if not score and not vocabulary.isdisjoint(words):
            shingles = list(_shingles(words))
            score = 0.9 * sum(one in known for one in shingles) / len(shingles)
            if lesson.kind is Kind.LIST:
                held = sum(one in key for one in keys) / max(len(keys), 1) if len(text) < 30 * len(entries) + 60 else 0
                score = max(score, 0.9 * held, *(0.9 * text_likeness(one, text) for one in entries[:100]))
        scores.append(score)
    return np.array(scores)


def locate(lesson: Lesson, cutting: Cutting) -> None:
    """Finds the candidates that are right, and so the targets of the page's lines."""
    evidence, kind = lesson.evidence, lesson.kind
    lesson.line_targets = np.zeros(len(evidence.passages))
    if not lesson.accepted:
        return
    if kind in RUN_KINDS:
        alike = _line_likeness(lesson)
        finder = RunFinder(evidence, kind, 2 * logit(np.clip(alike, 0.01, 0.95)))
        runs = {one: run for run in finder.runs().items() for one in finder.proposals(*run)}
        runs |= {one: run for whole, run in runs.items() for one in trimmed_lists([whole], cutting)}
        shown = list(runs)
    else:
        lines = _holders(lesson) if kind is Kind.TEXT else range(len(evidence.passages))
        shown = [one for at in lines for one in in_line(evidence, kind, at, cutting)]
    declared = outside_lines(evidence, kind)
    every = shown + declared + trimmed_lists(declared, cutting)
    lesson.nearly = [one for one in every if kind is Kind.LIST and lesson.quality(one.value)]
    lesson.right = [one for one, right in zip(every, lesson.is_right(every), strict=True) if right]
    shown = [one for one in every if one.lines]
    best = [one for one, right in zip(shown, lesson.is_right(shown), strict=True) if right]
    if kind not in RUN_KINDS:
        lesson.line_targets[[one.lines[0] for one in best]] = 1
    elif best:
        chosen = max(best, key=lambda one: (lesson.quality(one.value), -(one.lines[-1] - one.lines[0])))
        lesson.run = runs[chosen]
        lesson.line_targets[alike > FOUND] = np.nan  # the page may show the value twice
        lesson.line_targets[list(chosen.lines)] = 1
    if lesson.right and not best:
        lesson.line_targets[:] = np.nan
