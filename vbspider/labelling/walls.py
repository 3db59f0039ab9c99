"""Pages that are no content: bot checks, login walls, error pages and empty shells.

Each says what it is, prominently, and says little else. An article about CAPTCHAs has its text to speak for it.
"""

from __future__ import annotations

from vbspider.labelling.cues import WALLS, pattern
from vbspider.labelling.reading import Reading

LITTLE_TEXT = 700  # of main text, in letters
SHELL_TEXT = 40  # on the whole page
NOTICE = 12  # passages after the headline that may hold the notice


def find_wall(reading: Reading, detected: str) -> str | None:
    """The reason why the page is no content, if it is none."""
    size, passages = reading.features["size"], reading.passages
    main = float(size[reading.body_scores > 0.5].sum())
    if main > LITTLE_TEXT:
        return None
    titles = [text for text in (reading.tree.head.get("title", ""), passages[reading.headline].text) if len(text) < 100]
    below = [
        one.text
        for one in passages[reading.headline : reading.headline + NOTICE]
        if 12 < size[one.index] < 300 and reading.features["link_share"][one.index] < 0.9
    ]
    # A shop asks for a login to show a discount, and a forum to reply: there, only the title counts.
    has_substance = detected in ("product", "thread", "listing", "paper") and size.sum() > LITTLE_TEXT
    for wall in WALLS:
        cue = pattern("walls", wall)
        in_title = any((found := cue.search(title)) and 4 * len(found[0]) >= min(len(title), 40) for title in titles)
        in_text = any(map(cue.search, below))
        if (in_title and (in_text or not has_substance)) or (
            in_text and not has_substance and (detected != "news" or main < LITTLE_TEXT / 2)
        ):
            return wall
    needs_script = main < 200 and size.sum() < LITTLE_TEXT and any("javascript" in one.text.lower() for one in passages)
    return "empty" if needs_script or size.sum() < SHELL_TEXT else None
