"""A field's best candidates: where each stands, and why it won or lost."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

from vbspider.analysis import RankedValue
from vbspider.blocks.model import Passage, Picture
from vbspider.blocks.snapshot import INVISIBLE
from vbspider.labelling.candidate import Candidate
from vbspider.labelling.choice import best_of_each_value
from vbspider.labelling.model import Model
from vbspider.labelling.reading import Reading
from vbspider.labelling.task import Task
from vbspider.labelling.text import squash
from vbspider.report.reasons import Reasons, source_name, taught_reasons
from vbspider.report.values import as_text
from vbspider.report.view import picture_box
from vbspider.schema.fields import Field, Kind
from vbspider.values.by_kind import FINDERS

Row = dict[str, Any]
SHOWN = 5  # candidates for a field
PARTS = {"nav": "a menu", "aside": "a sidebar", "footer": "a footer"}


def stretch_of(one: Candidate) -> list[int]:
    return list(range(one.at, max(one.end, one.at + 1))) if one.at >= 0 else []


def pictures_at(reading: Reading, addresses: Any) -> list[Picture]:
    wanted = addresses if isinstance(addresses, list) else [addresses]
    return [one for one in reading.tree.pictures if addresses and reading.address(one.source) in wanted]


def standing(reading: Reading, places: Sequence[Passage | Picture], declared: Sequence[str]) -> str:
    """Where a value is found, in words."""
    names = list(dict.fromkeys(map(source_name, declared)))
    sources = " and ".join(filter(None, [", ".join(names[:-1]), *names[-1:]]))
    if not places:
        return f"Declared only, in {sources}" if sources else "Not on the page"
    where = "Hidden on the page"
    if seen := [one for one in places if not one.flags & INVISIBLE]:
        at = seen[0].index if isinstance(seen[0], Passage) else None
        part = next(
            (f", in {words}" for tag, words in PARTS.items() if at is not None and reading.features[f"in_{tag}"][at]),
            "",
        )
        where = f"In view in {len(seen)} places" if len(seen) > 1 else f"In view{part}"
    return f"{where}, and declared in {sources}" if sources else where


def describe_candidates(
    model: Model, reading: Reading, task: Task, field: Field, chosen: Sequence[Any], is_overruled: bool = False
) -> list[Row]:
    """`chosen` are the rows that gave the field: none if it stayed empty.

    Where the site's profile has overruled the model, the model's reasons would not explain the scores.
    """
    ranked, rows = best_of_each_value(reading, task.name), reading.tables[task.name].rows
    keys = [one.key for one in chosen if isinstance(one, Candidate)]
    if not ranked:
        return []
    is_overruled &= ranked[0][0].key in keys or ranked[0][1] < task.least  # or else a check has had the last word
    ranked = sorted(ranked, key=lambda pair: pair[0].key not in keys)[:SHOWN]
    reasons = Reasons(model, reading, task, [one for one, _ in ranked])
    (best, best_score), described = ranked[0], []
    for one, score in ranked:
        if not model.scorer(task.name):
            verdict, why = "This model was not trained for the field", list[str]()
        elif is_overruled and one.key in keys:
            verdict, why = "Chosen", ["the site's other pages have the value in this place"]
        elif is_overruled:
            verdict, why = (
                "Overruled",
                ["the site's other pages " + ("favour another place" if keys else "speak against it")],
            )
        elif best.key not in keys:
            verdict, why = "Not sure enough" if score < task.least else "Set aside by a check", reasons.against(one)
        elif one is best:
            verdict, why = "Chosen", reasons.in_favour(one, next((rival for rival, _ in ranked[1:2]), None))
        elif score > best_score:
            verdict, why = "Scored higher, but a check put the chosen one first", []
        else:
            verdict, why = "Lost", reasons.against(one, best)
        twins = sorted((twin for twin in rows if twin.key == one.key), key=lambda twin: twin is not one)
        on_page = list({twin.at: twin for twin in twins if twin.at >= 0}.values())
        pictures = pictures_at(reading, one.value) if field.kind is Kind.IMAGE else []
        places = pictures or [reading.passages[twin.at] for twin in on_page]
        described.append(
            {
                "value": as_text(one.value),
                "written": one.raw if field.kind in FINDERS else None,
                "score": round(score, 3),
                "standing": standing(reading, places, [twin.source for twin in twins if twin.at < 0]),
                "verdict": verdict,
                "reasons": why,
                "passages": [] if field.kind is Kind.IMAGE else [at for twin in on_page for at in stretch_of(twin)],
                "boxes": list(map(picture_box, pictures)),
            }
        )
    return described


def taught_passages(reading: Reading, one: RankedValue) -> list[int]:
    """A declared value has the place of a line that shows just the same, if there is one."""
    if one.passages or not (key := squash(one.text)):
        return one.passages
    same = [line.index for line in reading.passages if len(line.text) < 2 * len(one.text) and squash(line.text) == key]
    return sorted(same, key=lambda at: abs(at - reading.headline))[:1]


def describe_taught(reading: Reading, field: Field, ranked: Sequence[RankedValue], value: Any) -> list[Row]:
    """For a field of the user's own."""
    described = []
    for number, one in enumerate(ranked[:SHOWN]):
        is_empty = value in (None, [])
        is_chosen = not number and not is_empty
        pictures = pictures_at(reading, one.value) if field.kind is Kind.IMAGE else []
        passages = taught_passages(reading, one)
        places: Sequence[Passage | Picture] = pictures or [reading.passages[at] for at in passages[:1]]
        described.append(
            {
                "value": as_text(one.value),
                "written": one.text if field.kind in FINDERS else None,
                "score": round(one.probability, 3),
                "standing": standing(reading, places, [] if places else ["metadata"]),
                "verdict": "Chosen" if is_chosen else "Not sure enough" if is_empty else "Lost",
                "reasons": taught_reasons(
                    one.reasons, () if is_chosen or is_empty else ranked[0].reasons, is_chosen=is_chosen
                ),
                "passages": [] if field.kind is Kind.IMAGE else passages,
                "boxes": list(map(picture_box, pictures)),
            }
        )
    return described
