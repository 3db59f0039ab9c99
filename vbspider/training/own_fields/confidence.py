"""How far a ranker's support can be trusted, by what it made of pages that it had not seen."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy.optimize import minimize

from vbspider.labelling.own_fields.proposal import RUN_KINDS, Proposal
from vbspider.labelling.own_fields.ranker import Rated, support_logit
from vbspider.labelling.scorer import probabilities
from vbspider.labelling.table import Floats
from vbspider.training.own_fields.targets import NEAR_TEXT, Lesson

PENALTY = 0.5  # towards taking the support as it is, which matters when pages are few
ABSENT_WEIGHT = 0.15  # of a page with its value taken out, beside a real one


@dataclass
class HeldOut:
    """What models that had not seen a page made of it."""

    lesson: Lesson
    proposal: Proposal | None
    support: float
    confidence: float = 0

    @property
    def quality(self) -> float:
        """A list or a long text may be partly right."""
        quality = self.lesson.quality(self.proposal.value) if self.proposal else 0
        return quality if self.lesson.kind in RUN_KINDS else float(quality >= NEAR_TEXT)


def fit_confidence(held_out: Sequence[HeldOut], absent: Sequence[Rated]) -> tuple[float, float]:
    """`absent` are the choices on pages with their values taken out, which are all wrong."""
    answered = [one for one in held_out if one.proposal]
    if not answered:
        return 0, 1
    logits = support_logit([one.support for one in answered] + [one.probability for one in absent])
    right = np.array([one.quality for one in answered] + [0] * len(absent))
    weights = np.array([one.lesson.weight for one in answered] + [ABSENT_WEIGHT] * len(absent))

    def loss(curve: Floats) -> float:
        chances = np.clip(probabilities(curve[0] + curve[1] * logits), 1e-6, 1 - 1e-6)
        fit = -weights @ (right * np.log(chances) + (1 - right) * np.log(1 - chances))
        return float(fit + PENALTY * (curve[0] ** 2 + 4 * (curve[1] - 1) ** 2))

    intercept, slope = minimize(loss, [0, 1], bounds=[(None, None), (0.3, None)]).x.round(3).tolist()
    return intercept, slope
