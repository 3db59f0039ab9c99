"""The profile of one site, as plain data that a state can keep."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, field, fields
from functools import cached_property, lru_cache
from typing import Any
from urllib.parse import urlsplit
from zlib import crc32

import orjson

from vbspider.labelling.task import Task
from vbspider.profiles.conventions import agreed
from vbspider.profiles.summarise import learnt_tasks
from vbspider.profiles.summary import PageSummary
from vbspider.profiles.templates import USUAL, PageTemplate, Templates, TypeEvidence, shares
from vbspider.profiles.votes import LEAST_SAMPLE, Votes

FORMAT = 1  # raise it when places are numbered in another way
LEAST_FRAME = 15  # places that most pages share, for those pages to be of one site


@dataclass
class Profile:
    model: str  # the version of the one whose answers it has learnt from
    templates: Templates = field(default_factory=Templates)
    votes: dict[str, dict[str, Votes]] = field(default_factory=dict)  # by page type and task
    conventions: dict[str, str] = field(default_factory=dict)

    def learn(self, sample: Sequence[PageSummary]) -> None:
        """Add what these pages teach, in whatever order they came. What is known stays as it is."""
        pages = list({page.text: page for page in sorted(sample, key=lambda page: page.url)}.values())
        if not urlsplit(pages[0].url).hostname and len(shares([page.shape for page in pages], USUAL)) < LEAST_FRAME:
            return  # saved files without an address, from several sites
        self.templates.learn(pages)
        by_type: dict[str, list[PageSummary]] = defaultdict(list)
        for page in pages:
            evidence = self.templates.evidence(page)
            if evidence.template is not None and evidence.page_type == page.read_as:
                by_type[page.read_as].append(page)
        for page_type, own in by_type.items():
            for task in learnt_tasks(page_type) if len(own) >= LEAST_SAMPLE else ():
                votes = self.votes.setdefault(page_type, {}).setdefault(task.name, Votes())
                votes.learn(task, [page.rows[task.name] for page in own])
        self.conventions = agreed(pages) | self.conventions

    def votes_of(self, page_type: str) -> list[tuple[Task, Votes]]:
        by_task = self.votes.get(page_type, {})
        return [(task, by_task[task.name]) for task in learnt_tasks(page_type) if task.name in by_task]

    def covers(self, page: PageSummary, evidence: TypeEvidence) -> bool:
        """Whether pages like this one have nothing more to teach."""
        has_votes = page.read_as in self.votes or not learnt_tasks(page.read_as)
        return evidence.template is not None and (has_votes or evidence.page_type != page.read_as)

    @cached_property
    def versions(self) -> dict[str, int]:
        """For each page type, a number that changes with what decides its fields."""
        return {name: crc32(_json([votes, self.conventions])) for name, votes in self.votes.items()}

    def dumps(self) -> bytes:
        return _json({"format": FORMAT} | {one.name: getattr(self, one.name) for one in fields(self)})

    @classmethod
    def loads(cls, data: bytes, model: str) -> Profile:
        """An empty one unless the data is whole and for this model, since all of it can be learnt again."""
        with suppress(ValueError, KeyError, TypeError, AttributeError):
            stored = orjson.loads(data)
            if (stored["format"], stored["model"]) == (FORMAT, model):
                return cls._from_json(stored)
        return cls(model)

    @classmethod
    def _from_json(cls, stored: dict[str, Any]) -> Profile:
        templates = Templates(**stored["templates"])
        templates.commonness = _by_number(templates.commonness)
        templates.all = [
            PageTemplate(**one | {"places": _by_number(one["places"])}) for one in stored["templates"]["all"]
        ]
        votes = {
            page_type: {task: Votes(**one | {"places": _by_number(one["places"])}) for task, one in tasks.items()}
            for page_type, tasks in stored["votes"].items()
        }
        return cls(stored["model"], templates, votes, stored["conventions"])


@lru_cache(maxsize=64)
def frozen_profile(data: bytes, model: str) -> Profile:
    """For reading pages. Callers share it, and must not alter it."""
    return Profile.loads(data, model)


def _json(data: object) -> bytes:
    return orjson.dumps(data, option=orjson.OPT_NON_STR_KEYS)


def _by_number(stored: dict[Any, Any]) -> dict[int, Any]:
    return {int(key): value for key, value in stored.items()}
