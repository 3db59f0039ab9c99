"""What a snapshot takes from the text of a page's scripts, which are never run for it."""

from __future__ import annotations

import re

from vbspider.render.vocabulary import PATTERNS

SEARCHED = 200_000  # characters of each script
LONGEST_OPENING = len('"first_')  # of a date's key, before "pub"
TYPESETTER_SETTINGS = re.compile(r"""(?:inlineMath|delimiters)["']?\s*:.{0,300}""", re.DOTALL)


def script_date(code: str) -> re.Match[str] | None:
    """The publication date in the data that a framework starts from, as group 1.

    >>> script_date('{"id": 7, "datePublished": "2026-05-04"}')[1]
    '2026-05-04'
    """
    # Every key has "pub" in it, and a plain search is many times faster than the pattern's.
    lowered = code[:SEARCHED].encode("ascii", "replace").lower()
    at = lowered.find(b"pub")
    while at >= 0:
        start = max(at - LONGEST_OPENING, 0)
        quote = max(lowered.rfind(b'"', start, at), lowered.rfind(b"'", start, at))
        if quote >= 0 and (found := PATTERNS["script_date"].match(code, quote, SEARCHED)):
            return found
        at = lowered.find(b"pub", at + 3)
    return None
