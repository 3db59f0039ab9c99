"""The finders and tasks of each page type, derived from the fields that it declares."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cache

from vbspider.labelling.body import BODY, MAIN
from vbspider.labelling.fields.facts import fact_task
from vbspider.labelling.fields.title import TITLE
from vbspider.labelling.finders import articles, details, listings, papers, products, texts
from vbspider.labelling.finders.finder import Finder, answer_of
from vbspider.labelling.page_type import PAGE_TYPE
from vbspider.labelling.task import Task
from vbspider.schema.page_types import TYPES

DETECTING = (MAIN, TITLE, PAGE_TYPE)  # what every page goes through before its type is known
FINDERS = {
    name: finder
    for module in (articles, details, listings, papers, products, texts)
    for name, finder in module.FINDERS.items()
}
ON_EVERY_PAGE = ("content", "breadcrumbs")


@dataclass(frozen=True)
class TypePlan:
    finders: dict[str, Finder]  # by field
    tasks: tuple[Task, ...]  # after those of DETECTING, in this order
    sequence: tuple[Task, ...]  # those whose answers are the CRF's labels


@cache
def plan_of(name: str) -> TypePlan:
    """A field that has no finder of its own is looked for by its cue. "news.keywords" names one type's finder."""
    page_type = TYPES[name]
    fields = (*page_type.own_fields, *(page_type.fields[name] for name in ON_EVERY_PAGE))
    finders = {
        one.name: FINDERS.get(one.name) or answer_of(fact_task(one))
        for one in fields
        if one.name in FINDERS or (one.cue and not one.part_of)
    }
    finders |= {key.partition(".")[2]: one for key, one in FINDERS.items() if key.startswith(f"{name}.")}
    every = dict.fromkeys((*DETECTING, BODY, *(task for finder in finders.values() for task in finder.tasks)))
    by_name = {task.name: task for task in every}
    return TypePlan(finders, tuple(every)[len(DETECTING) :], tuple(by_name[task] for task in page_type.sequence))


def all_tasks(page_type: str) -> tuple[Task, ...]:
    return (*DETECTING, *plan_of(page_type).tasks)


def typed_tasks() -> list[Task]:
    """Each type's tasks once, every task after those that its finders run before it."""
    depth: dict[Task, int] = {}
    for name in TYPES:
        for place, task in enumerate(plan_of(name).tasks):
            depth[task] = max(depth.get(task, 0), place)
    return sorted(depth, key=depth.__getitem__)
