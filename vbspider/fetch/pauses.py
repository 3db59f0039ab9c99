"""The pauses that servers ask for with Retry-After, as they apply to what pages load."""

from __future__ import annotations

import asyncio
from contextlib import suppress
from datetime import UTC
from email.utils import parsedate_to_datetime
from time import monotonic, time

from vbspider.fetch.addresses import site_name

PATIENCE = 5  # seconds that a page's request waits for a pause to end


class Pauses:
    """Each kind of request has its own, so that a busy API does not cost the site's pages their scripts."""

    def __init__(self) -> None:
        self._ends: dict[tuple[str, str], float] = {}

    def begin(self, url: str, kind: str, seconds: float) -> None:
        key = site_name(url), kind
        self._ends[key] = max(self._ends.get(key, 0), monotonic() + seconds)

    async def wait(self, url: str, kind: str) -> None:
        """Raises ConnectionError if the pause lasts longer than a page can wait."""
        last = monotonic() + PATIENCE
        while (end := self._ends.get((site_name(url), kind), 0)) > monotonic():
            if end > last:
                raise ConnectionError("the server has asked for a pause")
            await asyncio.sleep(end - monotonic())


def retry_after(status: int, headers: list[tuple[str, str]]) -> float:
    """The seconds asked for. A date is held against the server's own clock, which may differ from ours."""
    if status not in (429, 503):
        return 0
    named = {name.lower(): value.strip() for name, value in headers}
    text = named.get("retry-after", "")
    if text.replace(".", "", 1).isdecimal():
        return float(text)
    until = _timestamp(text)
    return max(until - (_timestamp(named.get("date", "")) or time()), 0) if until else 0


def _timestamp(text: str) -> float | None:
    with suppress(ValueError, OverflowError):
        date = parsedate_to_datetime(text)
        return (date if date.tzinfo else date.replace(tzinfo=UTC)).timestamp()
    return None
