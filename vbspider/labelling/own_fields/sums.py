"""Durations that a page gives in two parts, such as the legs of a trip. A field takes them only if its labels do."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator
from itertools import combinations, islice

from vbspider.labelling.own_fields.evidence import PageEvidence
from vbspider.labelling.own_fields.proposal import Proposal, counted
from vbspider.schema.fields import Kind
from vbspider.values.durations import Duration, find_durations

REACH = 3  # lines from one part to the next
LONGEST_LINE = 100  # a longer one is prose
MOST_PARTS = 5  # of one declared entity


def _durations(evidence: PageEvidence, lines: range) -> list[tuple[int, Duration]]:
    near = evidence.passages[max(lines.start, 0) : lines.stop]
    return [(one.index, found) for one in near if len(one.text) <= LONGEST_LINE for found in find_durations(one.text)]


def sums_in(evidence: PageEvidence, at: int) -> Iterator[Proposal]:
    """The line's first duration with the next one."""
    if not _durations(evidence, range(at, at + 1)):
        return
    (_, first), *later = _durations(evidence, range(at, at + 2 * REACH + 1))
    if later and later[0][0] <= at + REACH and (later[0][0], later[0][1].start) != (at, first.start):
        line, second = later[0]
        total = first.minutes + second.minutes
        marks = ["sum", f"sum_follows_part={bool(_durations(evidence, range(at - REACH, at)))}"]
        marks += [f"sum_exceeded={any(one.minutes > total for _, one in later)}", f"sum_parts={min(len(later), 3)}"]
        texts = (evidence.passages[where].text[one.start : one.end] for where, one in ((at, first), (line, second)))
        yield Proposal(total, " + ".join(texts), "line", counted(marks), tuple(dict.fromkeys((at, line))))


def declared_sums(evidence: PageEvidence) -> Iterator[Proposal]:
    entities = defaultdict(list)
    for one, turn, minutes in evidence.declared(Kind.DURATION):
        if not turn and minutes and find_durations(one.values[0]):
            entities[one.source, one.owner, one.turn].append((one, minutes))
    for parts in entities.values():
        for (first, some), (second, more) in combinations(islice(parts, MOST_PARTS), 2):
            marks = ["any", "is_declared", "sum", "property=" + "+".join(sorted((first.path, second.path)))]
            marks += [f"sum_exceeded={any(minutes > some + more for _, minutes in parts)}"]
            yield Proposal(some + more, f"{first.values[0]} + {second.values[0]}", "declared", counted(marks))
