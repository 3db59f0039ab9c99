"""Segment, focus and label: a snapshot in, a typed item out. The crawl, the command line and the API all call this."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import NamedTuple

from vbspider.blocks.snapshot import Snapshot
from vbspider.focus import Region
from vbspider.items import Item


@dataclass(frozen=True)
class Options:
    page_type: str = "auto"  # or the type to take the page as
    model_dir: str | None = None
    locale: str | None = None


class Link(NamedTuple):
    url: str
    score: float  # 0 to 1: how much it looks like a link to an item, by its place in the block tree


@dataclass
class Analysis:
    """Everything that later stages need of a page. It is small, and crosses from a worker process."""

    item: Item
    detected: str  # the likeliest page type, whatever the item was read as
    probabilities: dict[str, float]  # of each page type
    rejection: str | None  # "bot_check", "login_wall", "error_page" or "empty": not content, and never exported
    region: Region
    counts: dict[str, int]  # blocks in the tree, and what each block rule took out
    links: list[Link] = field(repr=False)  # absolute, without fragments or repeats; only when asked for


def analyse(snapshot: Snapshot, options: Options, *, links: bool = False) -> Analysis:
    raise NotImplementedError


def warm_up(options: Options) -> None:
    """Load the model now rather than with the first page. Raises ModelError for a bad folder."""
