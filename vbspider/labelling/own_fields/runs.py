"""Candidates for lists and long texts: runs of lines around the likeliest ones, and lists within one line."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator

import numpy as np

from vbspider.labelling.own_fields.evidence import PageEvidence
from vbspider.labelling.own_fields.lines import inline_label
from vbspider.labelling.own_fields.marks import markup, signature, steps, wording
from vbspider.labelling.own_fields.parts import EDGES, surroundings
from vbspider.labelling.own_fields.proposal import Proposal, counted
from vbspider.labelling.scorer import probabilities
from vbspider.labelling.table import Floats
from vbspider.schema.fields import Kind

Entries = tuple[tuple[int, ...], ...]  # the lines of each entry

MOST_SEEDS = 6
MOST_RUNS = 40  # that the second model rates
MOST_LINES = 600  # in a box that is searched
LEVELS = 7  # boxes around a seed
LONGEST_ROW = 8  # lines that may make up one entry
LONGEST_OPENER = 14
LIST_EDGES = " |｜·›»>/,，、"  # what parts the entries of a list that is laid out in a row
BULLET = re.compile(r"^(?:[▢☐□■▪●○◦•·✓✔➤►»*]\s*|[-–—]\s+)")
NUMBERING = re.compile(r"^(?:\(|[^\W\d]{1,8} ?)?\d{1,2}(?:[.)](?=\D)|[、．）]| ?[|:：–-] |步[:：]?)\s*")
DELIMITERS = {
    "comma": r",(?!\d)|[，、]",
    "and": r"(?:,(?!\d)|[，、和与及]|\s(?:and|und|et|y|e|en|и|&)\s)+",
    "semicolon": "[;；]",
    "bar": "[|｜·•›»>]",
    "slash": "/",
    "space": r"\s+",
}


def _seeds(evidence: PageEvidence, logits: Floats) -> list[int]:
    """The likeliest lines, and of each box only one."""
    best: dict[int, int] = {}
    rows = evidence.reading.outline.around[0]
    for at in np.argsort(-logits, kind="stable")[: 10 * MOST_SEEDS].tolist():
        if evidence.squashed[at]:
            best.setdefault(int(rows[at]), at)
    return list(best.values())[:MOST_SEEDS]


def _ranges(evidence: PageEvidence, seed: int, logits: Floats) -> Iterator[tuple[str, range]]:
    outline, levels = evidence.reading.outline, evidence.levels
    yield "line", range(seed, seed + 1)
    for group in [*outline.outwards(seed), 0][:LEVELS]:
        if 1 < len(lines := range(outline.first[group], outline.last[group])) <= MOST_LINES:
            yield f"box {signature(outline.outermost[group])}", lines
    near = range(max(seed - MOST_LINES // 2, 0), min(seed + MOST_LINES // 2, len(levels)))
    level = len(levels)
    for start in range(seed - 1, near.start - 1, -1):
        if 0 < levels[start] < level:
            level = levels[start]
            stop = next((at for at in range(seed + 1, near.stop) if 0 < levels[at] <= level), near.stop)
            yield "section", range(start + 1, stop)
    gains = np.clip(logits + 1, -1.5, 3)  # the stretch in which likely lines outweigh the others the most
    back, on = gains[near.start : seed + 1][::-1].cumsum().argmax(), gains[seed : near.stop].cumsum().argmax()
    yield "stretch", range(seed - back, seed + on + 1)


def _singly(lines: Iterable[int]) -> Entries:
    return tuple(zip(lines))


def _selections(evidence: PageEvidence, seed: int, span: range, chances: Floats) -> Iterator[tuple[str, Entries]]:
    passages, levels, outline = evidence.passages, evidence.levels, evidence.reading.outline
    lines = [at for at in span if evidence.squashed[at]]
    own, where, peers = passages[seed].element, evidence.places[seed], evidence.reading.peers
    yield "all", _singly(lines)
    yield "after_heading", _singly(lines[1:] if levels[lines[0]] else ())
    yield "without_headings", _singly(at for at in lines if not levels[at])
    yield "same_tag", _singly(at for at in lines if passages[at].element.tag == own.tag)
    yield "same_place", _singly(at for at in lines if evidence.places[at] == where)
    yield "same_look", _singly(at for at in lines if peers[at] == peers[seed])
    yield "likely", _singly(at for at in lines if chances[at] > 0.4)
    for unit in outline.outwards(seed):
        if outline.last[unit] - outline.first[unit] > LONGEST_ROW:
            break
        within = (outline.first >= span.start) & (outline.last <= span.stop) & (outline.depth == outline.depth[unit])
        rows = [
            one for one in np.flatnonzero(within).tolist() if outline.outermost[one].tag == outline.outermost[unit].tag
        ]
        entries = (
            tuple(at for at in range(outline.first[one], outline.last[one]) if evidence.squashed[at]) for one in rows
        )
        yield f"rows {outline.outermost[unit].tag}", tuple(filter(None, entries))


class RunFinder:
    """`logits` are the first model's, for each line: that it is a part of the value."""

    def __init__(self, evidence: PageEvidence, kind: Kind, logits: Floats) -> None:
        self._evidence, self._kind, self._logits = evidence, kind, logits
        self._chances = probabilities(logits) * [bool(text) for text in evidence.squashed]
        sizes = evidence.reading.features["size"]
        self._sizes = np.sqrt(sizes) if kind is Kind.LONG_TEXT else np.ones(len(sizes))
        self._mass = self._chances * self._sizes
        self._total = float(self._mass.sum())

    def runs(self) -> dict[Entries, set[str]]:
        """The likeliest runs, each with the ways that led to it."""
        found: dict[Entries, set[str]] = defaultdict(set)
        for seed in _seeds(self._evidence, self._logits):
            for bounds, span in _ranges(self._evidence, seed, self._logits):
                for way, entries in _selections(self._evidence, seed, span, self._chances):
                    if entries:
                        found[entries] |= {f"bounds={bounds}", f"bounds={bounds.split()[0]}", f"takes={way}"}
        ranked = sorted(found, key=lambda entries: -self._fit([at for entry in entries for at in entry]))
        lone = [entries for entries in ranked[MOST_RUNS:] if len(entries) == len(entries[0]) == 1]
        return {entries: found[entries] for entries in ranked[:MOST_RUNS] + lone}

    def proposals(self, entries: Entries, ways: set[str]) -> Iterator[Proposal]:
        passages = self._evidence.passages
        lines = tuple(at for entry in entries for at in entry)
        texts = [BULLET.sub("", " ".join(passages[at].text for at in entry)) for entry in entries]
        texts = [text.strip(LIST_EDGES) for text in texts] if self._kind is Kind.LIST else texts
        marks = counted(sorted(ways)) | self._marks(lines)
        variants = {"plain": texts}
        if label := inline_label(passages[lines[0]]):
            variants["unlabelled"] = [texts[0].removeprefix(passages[lines[0]].text[:label]).lstrip(EDGES), *texts[1:]]
        if all(map(NUMBERING.match, texts)):
            variants["unnumbered"] = [NUMBERING.sub("", text) for text in texts]
        for name, variant in variants.items():
            # Where there is nothing to take off, the plain text is what every way gives.
            ways_to_it = [
                name,
                *(one for one in ("unlabelled", "unnumbered") if one not in variants and name == "plain"),
            ]
            yield self._proposal(variant, lines, marks | counted([f"entries_are={one}" for one in ways_to_it]))
        if self._kind is Kind.LIST and len(lines) == 1:
            for variant, own in self._within_line(lines[0], label):
                yield self._proposal(variant, lines, self._marks(lines) | counted(own))

    def _proposal(self, texts: list[str], lines: tuple[int, ...], marks: dict[str, float]) -> Proposal:
        text = "\n".join(texts)
        marks = marks | counted(steps("entries", len(texts)) + steps("entry_letters", len(text) / len(texts)))
        value = [" ".join(one.split()) for one in texts] if self._kind is Kind.LIST else text
        return Proposal(value, text, "run", marks, lines)

    def _within_line(self, at: int, label: int) -> Iterator[tuple[list[str], list[str]]]:
        """Lists of one entry count too, so that a way of parting wins on the pages that need none."""
        passage = self._evidence.passages[at]
        ways: dict[tuple[str, ...], list[str]] = defaultdict(list)
        first_word = 0 if label else passage.text.find(" ", 0, LONGEST_OPENER) + 1  # such as "By" or "Tagged"
        for name, delimiter in DELIMITERS.items():
            for start, opening in ((label, "all"), *([(first_word, "after_a_word")] if first_word else ())):
                parts = (one.strip(EDGES) for one in re.split(delimiter, passage.text[start:]))
                ways[tuple(filter(None, parts))] += [f"parted_by={name}", f"parts={opening}"]
        alike = defaultdict(list)
        for span in passage.spans:
            if span.start >= label and passage.text[span.start : span.end].strip(EDGES):
                alike[markup(span.tag, span.names)].append(span)
        for name, spans in list(alike.items())[:LONGEST_ROW]:
            for skipped, kept in enumerate(filter(None, (spans, spans[1:]))):
                texts = tuple(passage.text[span.start : span.end].strip(EDGES) for span in kept)
                ways[texts] += [f"elements={name}", f"elements={kept[0].tag}", f"skips={skipped}"]
                ways[texts] += surroundings(passage, kept[0].start, kept[0].end)
        return ((list(texts), ["in_one_line", *marks]) for texts, marks in ways.items() if texts)

    def _fit(self, lines: list[int]) -> float:
        """The F1 that the first model expects of these lines."""
        return float(2 * self._mass[lines].sum() / (self._sizes[lines].sum() + self._total))

    def _marks(self, lines: tuple[int, ...]) -> dict[str, float]:
        evidence, chances, taken = self._evidence, self._chances, list(lines)
        inner, stop = set(lines), lines[-1] + 1
        skipped = [at for at in range(lines[0], stop) if at not in inner and evidence.squashed[at]]
        around = [at for at in (*range(max(lines[0] - 2, 0), lines[0]), stop, stop + 1) if at < len(chances)]
        texts = [evidence.squashed[at] for at in lines]
        marks = [f"until={wording(one.text)}" for one in evidence.passages[stop : stop + 1]]
        marks += ["until_heading"] * any(evidence.levels[stop : stop + 1]) + steps("skipped", len(skipped))
        marks += ["with_headings"] * any(evidence.levels[at] for at in lines)
        return counted(marks) | {
            "fit": self._fit(taken),
            "precision": float(self._mass[taken].sum() / self._sizes[taken].sum()),
            "recall": float(self._mass[taken].sum() / (self._total + 0.1)),
            "weakest_line": float(chances[taken].min()),
            "last_line": float(chances[lines[-1]]),
            "best_left_out": float(chances[skipped + around].max(initial=0)),
            "repeated": 1 - len(set(texts)) / len(texts),
            "mixed": 1 - float(np.unique(evidence.reading.peers[taken], return_counts=True)[1].max()) / len(lines),
        }
