"""One page on its way to an item: its tree and features, and what each task has made of them so far."""

from __future__ import annotations

import re
from collections import Counter, defaultdict
from datetime import datetime
from functools import cached_property
from typing import Any
from urllib.parse import urljoin

import numpy as np

from vbspider.blocks.focus import Thresholds, find_region
from vbspider.blocks.model import BlockTree
from vbspider.labelling.correction import Correction, place_of
from vbspider.labelling.cues import any_named, named
from vbspider.labelling.features import find_peers, passage_bags, passage_features
from vbspider.labelling.memo import once_a_page
from vbspider.labelling.outline import Outline
from vbspider.labelling.records import find_slots
from vbspider.labelling.table import Features, Floats, Ints, Table
from vbspider.schema.page_type import PageType
from vbspider.schema.page_types import TYPES
from vbspider.values.clock import zone_countries
from vbspider.values.countries import country_votes, leader
from vbspider.values.dates import Moment, find_dates
from vbspider.values.declared import read_declared
from vbspider.values.locales import page_locale

DATE_ORDER, CURRENCY, POINT = "date order", "currency of ", "decimal point of "  # conventions; a money mark follows
MOST_POINTED = 40
MOST_SEARCHED = 100_000  # characters, for signs of the page's country
ORIGIN = re.compile(r"https?://[\w.:-]+(?=[/?#]|$)")
PLAIN_LINK = re.compile(r"(https?://[\w.:-]+)?((?:/[^\s/.][^\s/]*)+/?)")


def _joined(base: str, link: str) -> str:
    """`urljoin` is slow, and most links have nothing to resolve."""
    plain = PLAIN_LINK.fullmatch(link)
    origin = plain and (plain[1] or ((root := ORIGIN.match(base)) and root[0]))
    return origin + plain[2] if plain and origin else urljoin(base, link)


class Reading:
    """Needs a tree with at least one passage."""

    def __init__(self, tree: BlockTree, url: str, now: datetime, locale: str | None = None) -> None:
        self.tree, self.passages, self.url, self.now = tree, tree.passages, url, now
        self.outline = Outline(tree)
        self.peers = find_peers(tree, self.outline)
        self.region = find_region(tree)
        self.features = passage_features(tree, self.outline, self.peers, self.region)
        self.bags = passage_bags(tree, self.outline)
        self.declared = read_declared(tree.head, url)
        longest = np.argsort(-self.features["prose"], kind="stable")[:6]
        sample = " ".join(self.passages[index].text[:200] for index in longest)
        self.language = page_locale(self.declared.first("language") or tree.head.get("lang"), url, sample)
        self.locale = locale or self.language
        self.page_type = "other"
        self.correction = Correction()
        self.pointers: dict[str, list[int]] = {}  # for each task, passages where the site's other pages have its answer
        self.labelled_lines: dict[str, list[int]] = {}  # and where a user's labelled pages have it
        self.verdicts: dict[str, Floats] = {}  # those pages' say on each row, for the tasks that they decide
        self.conventions: dict[str, str] = {}  # how the site's other pages write dates and money
        self.settled_posts: list[tuple[Any, float]] = []  # with their scores, if the site's other pages tell
        self.tables: dict[str, Table] = {}
        self.scores: dict[str, Floats] = {}  # for each task, the probability of each row
        self.weighed: dict[str, Floats] = {}  # for each task, its lexicons' sums
        self.shared: dict[str, Features] = {}  # features that several tasks use
        self.memo: dict[object, dict[Any, Any]] = defaultdict(dict)  # see `once_a_page`
        self.body_scores: Floats  # for each passage, the best estimate so far that it is main text
        self._bounds: tuple[Floats | None, tuple[int, int]] = None, (0, 0)

    @property
    def type(self) -> PageType:
        return TYPES[self.page_type]

    def per_passage(self, task: str) -> Floats:
        """For each passage, the best score of the task's rows in it."""
        at, best = self.tables[task].at, np.zeros(len(self.passages) + 1)
        order = self.scores[task].argsort()
        best[at[order]] = self.scores[task][order]  # the last to be set is the best
        return best[:-1]

    def focus(self, page_type: str, thresholds: Thresholds) -> None:
        """Take the page as this type from here on."""
        self.page_type, self.region = page_type, find_region(self.tree, thresholds)

    def follow(self, conventions: dict[str, str]) -> None:
        """Read dates and money by these conventions from here on."""
        self.conventions = conventions | self.conventions  # a user's labels come first
        self.memo.clear()

    def forget_headline(self) -> None:
        vars(self).pop("headline", None)
        self.shared.clear()
        self.memo.clear()

    @cached_property
    def headline(self) -> int:
        """The passage that is likeliest the page's title, else the start of its text."""
        scores = self.per_passage("title")
        if scores.max() > 0.005:
            return int(scores.argmax())
        # A declared title that wraps the headline in more words may have taken all the probability.
        rows = [self.tables["title"].rows[at] for at in np.argsort(-self.scores["title"], kind="stable")]
        wrapped = (one.at for one in rows if one.at >= 0 and one.key in rows[0].key)
        return next(wrapped, self.body_bounds()[0])

    @cached_property
    def slots(self) -> Ints:
        """For each group of the outline, a number that it shares with the repeated records of its kind."""
        return find_slots(self.outline)

    @cached_property
    def in_margins(self) -> Floats:
        """For each passage, how many of a menu, a sidebar and a footer hold it."""
        return np.asarray(self.features["in_nav"] + self.features["in_aside"] + self.features["in_footer"])

    @cached_property
    def user_links(self) -> Floats:
        """1 for each short passage that links to someone's profile."""
        found = np.zeros(len(self.passages), np.float32)
        possible = (self.features["links"] > 0) & (self.features["size"] < 100) & (self.features["in_nav"] == 0)
        for at in np.flatnonzero(possible).tolist():
            for span in self.passages[at].spans:
                if named("user", span.href):
                    found[at] = 1
        return found

    @once_a_page
    def dates(self, text: str) -> list[Moment]:
        """The dates in a text of this page."""
        order = self.conventions.get(DATE_ORDER)
        found = find_dates(text, self.now, self.locale, order)
        possible = zone_countries(text, self.locale) if found and self.locale and "-" not in self.locale else ()
        if possible and (country := leader(self._countries, possible)):
            return find_dates(text, self.now, f"{self.locale}-{country}", order)
        return found

    @cached_property
    def _countries(self) -> Counter[str]:
        return country_votes("\n".join(one.text for one in self.passages)[:MOST_SEARCHED])

    def is_named(self, cue: str, at: int) -> bool:
        """Whether a passage's own markup, or that just around it, carries the cue."""
        return any_named(cue, self.bags["own"][at]) or any_named(cue, self.bags["near"][at])

    def body_bounds(self) -> tuple[int, int]:
        """The first and last passage of the main text, a stray one aside."""
        if self._bounds[0] is not self.body_scores:
            self._bounds = self.body_scores, self._find_bounds()
        return self._bounds[1]

    def _find_bounds(self) -> tuple[int, int]:
        mass = np.cumsum(np.where(self.body_scores > 0.5, 1, 0.001) * self.body_scores * self.features["size"])
        first, last = np.searchsorted(mass, [min(mass[-1] * 0.05, 60), max(mass[-1] * 0.95, mass[-1] - 60)])
        return int(first), int(last)

    def pointed(self, task: str, most: int | None = MOST_POINTED) -> list[int]:
        """The passages that stand where a user's labelled pages, or the site's other pages, had this task's answer."""
        places = self.correction.places.get(task)
        labelled = [one.index for one in self.passages if place_of(one) in places] if places else []
        return [*labelled, *self.labelled_lines.get(task, ()), *self.pointers.get(task, ())][:most]

    def nearest(self, chosen: Ints, most: int) -> list[int]:
        """At most `most` of these passages, those nearest the headline, in the page's order."""
        if len(chosen) > most:
            chosen = np.sort(chosen[np.argsort(np.abs(chosen - self.headline), kind="stable")[:most]])
        return list(chosen.tolist())

    @cached_property
    def _base(self) -> str:
        return urljoin(self.url, self.tree.head.get("base") or "")

    @once_a_page
    def address(self, link: str | None) -> str | None:
        """A link made absolute; None unless it leads to a web page or file."""
        if not link or not link.strip():
            return None
        try:
            url = _joined(self._base, link.strip())
        except ValueError:
            return None
        return url if url.lower().startswith(("http://", "https://", self.url.partition(":")[0] + ":")) else None
