"""Tells a page that forwards its reader by a meta refresh from one that moves on after it has been read."""

from __future__ import annotations

from parsel import Selector

PROMPT_SECONDS = 3  # nobody reads a page in less
IDLE_SECONDS = 16  # a refresh this late is meant for an idle reader
NOTICE_BYTES = 500  # in UTF-8, so that a Chinese character counts for what it says
OWN_TEXT = "//body//text()[not(ancestor::*[self::a or self::script or self::style or self::nav or self::footer])]"


def is_worth_reading(html: str, seconds: float) -> bool:
    """Whether the refresh leaves time to read, and the page has more than a notice."""
    if seconds < PROMPT_SECONDS:
        return False
    text = "".join(Selector(html, type="html").xpath(OWN_TEXT).getall())
    return len(" ".join(text.split()).encode()) > NOTICE_BYTES
