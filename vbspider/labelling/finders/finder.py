"""What a finder is, and the finder of a field that is simply its task's answer."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from vbspider.labelling.choice import Answers
from vbspider.labelling.task import Task

Values = dict[str, Any]  # by field


@dataclass(frozen=True)
class Finder:
    find: Callable[[Answers], Values]
    tasks: tuple[Task, ...] = ()  # in the order in which they must run


def answer_of(task: Task, *, after: tuple[Task, ...] = ()) -> Finder:
    """For the field that is named like the task."""

    def find(answers: Answers) -> Values:
        chosen = answers.rows(task)
        return {task.name: chosen[0].value if chosen else None}

    return Finder(find, (*after, task))
