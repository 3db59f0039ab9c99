"""How far a ranker's support can be trusted, by what it made of pages that it had not seen."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy.optimize import minimize

from vbspider.labelling.own_fields.proposal import RUN_KINDS, Proposal
from vbspider.labelling.own_fields.ranker import UNCALIBRATED, Rated, choice_evidence
from vbspider.labelling.scorer import probabilities
from vbspider.labelling.table import Floats
from vbspider.training.own_fields.targets import NEAR_TEXT, Lesson

PENALTIES = (0.5, 2, 4)  # towards taking the support as it is, which matters when pages are few
ABSENT_WEIGHT = 0.15  # of a page with its value taken out, beside a real one
ABSENT_PAGES = 4  # what all such pages weigh at most, if every page is labelled with the field


@dataclass
class HeldOut:
    """What models that had not seen a page made of it."""

    lesson: Lesson
    values: list[Rated]  # the best first
    confidence: float = 0

    @property
    def proposal(self) -> Proposal | None:
        return self.values[0].proposal if self.values else None

    @property
    def support(self) -> float:
        return self.values[0].probability if self.values else 0

    @property
    def quality(self) -> float:
        """A list or a long text may be partly right."""
        quality = self.lesson.quality(self.proposal.value) if self.proposal else 0
        return quality if self.lesson.kind in RUN_KINDS else float(quality >= NEAR_TEXT)


def fit_confidence(held_out: Sequence[HeldOut], absent: Sequence[list[Rated]]) -> tuple[float, ...]:
    """`absent` are the choices on pages with their values taken out, which are all wrong.

    Many pages that all have the field show that few lack it. Pages that leave it unlabelled may well lack it.
    """
    answered, absent = [one for one in held_out if one.values], list(filter(None, absent))
    if not answered:
        return UNCALIBRATED
    evidence = np.array([choice_evidence(values) for values in (*(one.values for one in answered), *absent)])
    right = np.array([one.quality for one in answered] + [0] * len(absent))
    lacking = min(ABSENT_WEIGHT, ABSENT_PAGES / len(answered) + answered[0].lesson.unlabelled)
    weights = np.array([one.lesson.weight for one in answered] + [lacking] * len(absent))

    def loss(curve: Floats) -> float:
        chances = np.clip(probabilities(evidence @ curve), 1e-6, 1 - 1e-6)
        fit = -weights @ (right * np.log(chances) + (1 - right) * np.log(1 - chances))
        return float(fit + np.dot(PENALTIES, (curve - UNCALIBRATED) ** 2))

    return tuple(minimize(loss, UNCALIBRATED, bounds=[(None, None), (0.3, None), (0, None)]).x.round(3).tolist())
