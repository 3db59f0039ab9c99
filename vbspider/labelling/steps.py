"""Work on a page as a generator that pauses between its steps, so that several pages can take each step in a row.

The step's code and its model's trees are then still in the processor's caches. The pages share nothing else.
"""

from __future__ import annotations

from collections.abc import Generator, Sequence
from typing import TypeVar, cast

T = TypeVar("T")
Steps = Generator[None, None, T]


def finished(steps: Steps[T]) -> T:
    """Take all the steps, and give their result."""
    [result] = in_turns([steps])
    if isinstance(result, Exception):
        raise result
    return result


def in_turns(works: Sequence[Steps[T]]) -> list[T | Exception]:
    """Each work's result, or what it raised."""
    results: dict[int, T | Exception] = {}
    while len(results) < len(works):
        for number, work in enumerate(works):
            try:
                if number not in results:
                    next(work)
            except StopIteration as end:
                results[number] = cast(T, end.value)
            except Exception as error:
                results[number] = error
    return [results[number] for number in range(len(works))]
