"""From pages' items to scores with intervals, and calibration."""

from __future__ import annotations

from bisect import bisect
from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from statistics import fmean
from typing import Any

import numpy as np

from vbspider.datasets.labels import LabelledPage
from vbspider.datasets.measures import Record, Tally, add_up, tally_page
from vbspider.errors import InputError

RESAMPLES = 1000
BANDS = (0, 0.5, 0.7, 0.8, 0.9, 0.95, 1)
RIGHT_TEXT = 0.9  # the F1 from which a main text counts as right


@dataclass(frozen=True)
class ScoredPage:
    page: LabelledPage
    item: Record  # empty for a page that gave none
    tallies: list[tuple[str, Tally]]

    @property
    def own_names(self) -> list[str]:
        """Of the fields that the user's schema gives the page's type."""
        return [one.name for one in self.page.type.taught_fields]

    def key_of(self, name: str) -> str:
        """A label's field in the item: a product's title is its name."""
        return "name" if name == "title" and not self.item.get("title") and "name" not in self.own_names else name


GROUPS: dict[str, Callable[[ScoredPage], str]] = {
    "type": lambda one: one.page.page_type or "unlabelled",
    "language": lambda one: str(one.page.record.get("language") or one.item.get("language") or "unknown"),
    "site": lambda one: one.page.site or "unknown",
}


def score_page(page: LabelledPage, item: Record, *, typed: bool = True) -> ScoredPage:
    """Without `typed` the page's type is not scored."""
    try:
        tallies = tally_page(page.labels, page.page_type if typed else None, item, page.type.taught_fields)
    except (TypeError, AttributeError) as error:
        raise InputError(f"a field of the item or labels of {page.url} has the wrong JSON type ({error})") from error
    return ScoredPage(page, item, tallies)


def resampled_f1(name: str, sites: Sequence[Sequence[Tally]], weights: Any) -> Any:
    """`add_up(name, ...).f1` for each row of `weights`, which says how many times each site was drawn."""
    sums = [
        np.sum([(*one, one.precision, one.recall, one.f1, bool(one.right + one.spurious), 1) for one in site], axis=0)
        for site in sites
    ]
    right, spurious, missed, precision, recall, f1, answered, count = (weights @ np.array(sums, float)).T
    if name in ("main_text", "entries"):
        return f1 / count
    if name == "content":
        precision, recall = precision / np.maximum(answered, 1), recall / count
        return 2 * precision * recall / np.maximum(precision + recall, 1e-12)
    return 2 * right / np.maximum(2 * right + spurious + missed, 1e-12)


def _interval(name: str, sites: Sequence[Sequence[Tally]], seed: int) -> list[float] | None:
    """Pages of one site share a template and fail together, so whole sites are drawn."""
    if name not in ("content", "main_text", "entries"):
        sites = [site for site in sites if any(map(any, site))]  # a draw of only the others would have no F1
    if len(sites) < 2:
        return None
    weights = np.random.default_rng(seed).multinomial(len(sites), [1 / len(sites)] * len(sites), RESAMPLES)
    return [float(bound) for bound in np.quantile(resampled_f1(name, sites, weights), [0.025, 0.975])]


def scores(pages: Sequence[ScoredPage], seed: int) -> dict[str, dict[str, Any]]:
    fields: dict[str, dict[str, list[Tally]]] = defaultdict(lambda: defaultdict(list))
    for one in pages:
        for name, tally in one.tallies:
            fields[name][one.page.site].append(tally)
    rows: dict[str, dict[str, Any]] = {}
    for name in sorted(fields):
        sites = [tallies for _, tallies in sorted(fields[name].items())]
        count, precision, recall, f1 = add_up(name, [tally for site in sites for tally in site])
        rows[name] = {"n": count, "sites": len(sites), "precision": precision, "recall": recall, "f1": f1}
        rows[name]["interval"] = _interval(name, sites, seed)
    return rows


def grouped(pages: Sequence[ScoredPage], by: str, seed: int) -> dict[str, dict[str, dict[str, Any]]]:
    groups = defaultdict(list)
    for one in pages:
        groups[GROUPS[by](one)].append(one)
    return {name: scores(group, seed) for name, group in sorted(groups.items())}


def calibration(pages: Sequence[ScoredPage]) -> dict[str, list[dict[str, Any]]]:
    """For each field and band of confidence, the share of the answers that are right."""
    fields: dict[str, dict[int, list[tuple[float, bool]]]] = defaultdict(lambda: defaultdict(list))
    for one in pages:
        confidences = given if isinstance(given := one.item.get("confidence"), dict) else {}
        for name, tally in one.tallies:
            if isinstance(sure := confidences.get(one.key_of(name)), int | float) and tally.right + tally.spurious:
                fields[name][bisect(BANDS[1:-1], sure)].append((sure, tally.f1 >= RIGHT_TEXT))
    return {
        name: [
            {
                "band": BANDS[band : band + 2],
                "n": len(answers),
                "confidence": fmean(sure for sure, _ in answers),
                "right": fmean(right for _, right in answers),
            }
            for band, answers in sorted(bands.items())
        ]
        for name, bands in sorted(fields.items())
    }
