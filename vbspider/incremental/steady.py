"""Text and addresses without what changes while nobody edits the page."""

from __future__ import annotations

import re
from datetime import UTC, datetime
from functools import cache
from importlib.resources import files

SHORT_LINE = 80  # in a longer one, "two million views" and "three days ago" are the author's words
NUMBER = r"\d[\d.,]*(?: ?[km]\b|[万萬千])?\+?"
GAP = r"[\s:：(（\[]{0,3}"
LINK_QUERY = re.compile(r"(\]\([^\s)?;]*)[?;][^\s)]*")


@cache
def _counter() -> re.Pattern[str]:
    lines = files(__package__).joinpath("counters.txt").read_text("utf-8").splitlines()
    word = "(?<![a-z])(?:" + "|".join(line for line in lines if not line.startswith("#")) + ")(?![a-z])"
    return re.compile(f"{word}{GAP}{NUMBER}|{NUMBER}{GAP}{word}", re.IGNORECASE)


def steady_text(text: str, language: str | None) -> str:
    """Without view counters, times such as "3 hours ago", the queries of Markdown's links, and runs of spaces."""
    from vbspider.values.dates import find_dates  # only a crawl with a state needs the calendars in its own process

    now, lines = datetime.now(UTC), []
    for line in LINK_QUERY.sub(r"\1", text).splitlines():
        line = " ".join(line.split())
        if len(line) <= SHORT_LINE:
            for moment in reversed(find_dates(line, now, language)):
                if moment.relative:
                    line = line[: moment.start] + line[moment.end :]
            line = _counter().sub("", line)
        lines.append(line)
    return "\n".join(filter(None, lines))
