"""The two linear models of one field, and the choice among the candidates that they rate."""

from __future__ import annotations

from collections.abc import Hashable, Iterable, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from vbspider.labelling.own_fields.candidates import propose
from vbspider.labelling.own_fields.evidence import PageEvidence
from vbspider.labelling.own_fields.marks import MarkRows, Weights
from vbspider.labelling.own_fields.parts import Cutting
from vbspider.labelling.own_fields.proposal import RUN_KINDS, Proposal, likeness, value_key
from vbspider.labelling.scorer import logit, probabilities, shares
from vbspider.labelling.table import Floats
from vbspider.schema.fields import Kind

MOST_VALUES = 8  # that are compared with each other, and shown in a report
MOST_REASONS = 12
UNCALIBRATED = (0.0, 1.0, 0.0)  # the support as it is
SHARPNESS = 3  # a list or a long text backs another by this power of their likeness


class Rated(NamedTuple):
    proposal: Proposal
    probability: float


@dataclass
class Ranker:
    lines: Weights  # rates the page's lines
    values: Weights  # rates the candidates
    cutting: Cutting = field(default_factory=Cutting)
    calibration: tuple[float, ...] = UNCALIBRATED  # the weights of `choice_evidence`
    usual_support: float = 0  # the mean over labelled pages, each rated by models that had not seen it

    def rate(self, evidence: PageEvidence, kind: Kind) -> list[Rated]:
        """What their probabilities lack of 1 is that of the page having no value."""
        proposals = propose(evidence, kind, evidence.lines.logits(self.lines), self.cutting)
        logits = MarkRows(one.marks for one in proposals).logits(self.values)
        of_lines = np.append(evidence.lines.logits(self.values), 0)
        return rated(proposals, logits + of_lines[first_lines(proposals)])

    def confidence(self, values: Sequence[Rated]) -> float:
        """In the first of these ranked values."""
        return float(probabilities(np.array([choice_evidence(values) @ self.calibration]))[0]) if values else 0

    def reasons(self, evidence: PageEvidence, proposal: Proposal) -> list[tuple[str, float]]:
        marks = {mark: 1.0 for at in proposal.lines[:1] for mark in evidence.lines.rows[at]} | proposal.marks
        weighed = [(mark, self.values.get(mark, 0) * amount) for mark, amount in marks.items() if mark != "any"]
        return [one for one in sorted(weighed, key=lambda one: -abs(one[1]))[:MOST_REASONS] if one[1]]


def first_lines(proposals: Iterable[Proposal]) -> list[int]:
    return [one.lines[0] if one.lines else -1 for one in proposals]


def choice_evidence(values: Sequence[Rated]) -> Floats:
    """The best value's support, and its lead over the next: a weak value without a rival is often right."""
    best, rival = values[0].probability, sum(one.probability for one in values[1:2])
    return np.array([1, *logit(np.clip([best, best / (best + rival + 1e-9)], 0.005, 0.995))])


def rated(proposals: Sequence[Proposal], logits: Floats) -> list[Rated]:
    return list(map(Rated, proposals, shares(logits, np.zeros(len(proposals), np.intp)).tolist())) if proposals else []


def ranked_values(kind: Kind, candidates: Iterable[Rated]) -> list[Rated]:
    """Each value's best candidate with the value's support, the best first.

    Candidates with one value add up, and lists and long texts also back those that are nearly the same.
    """
    values: dict[Hashable, Rated] = {}
    for proposal, probability in sorted(candidates, key=lambda one: -one.probability)[: 20 * MOST_VALUES]:
        best, total = values.get(key := value_key(kind, proposal.value), (proposal, 0.0))
        values[key] = Rated(best, total + probability)
    top = sorted(values.values(), key=lambda one: -one.probability)[:MOST_VALUES]
    if kind in RUN_KINDS:
        backers = [one for one in top if one.probability > 0.01] or top[:1]
        top = [
            Rated(one, sum(share * likeness(kind, one.value, other.value) ** SHARPNESS for other, share in backers))
            for one, _ in top
        ]
    return sorted(top, key=lambda one: -one.probability)
