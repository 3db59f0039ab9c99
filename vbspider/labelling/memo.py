"""Results that several tasks need of one page, and that are worked out once."""

from __future__ import annotations

from collections.abc import Callable
from functools import wraps
from typing import Any, TypeVar, cast

Function = TypeVar("Function", bound=Callable[..., Any])


def once_a_page(function: Function) -> Function:
    """Keeps the results of `function(reading, *arguments)` for as long as the reading lives.

    A result must not depend on the page's type or on scores, which change. Callers share it, and must not alter it.
    """

    @wraps(function)
    def remembering(reading: Any, *arguments: Any) -> Any:
        results = reading.memo[function]
        if arguments not in results:
            results[arguments] = function(reading, *arguments)
        return results[arguments]

    return cast(Function, remembering)
