"""Which text out of view a reader can bring into view, and which no reader can reach.

Text that is out of view stays reachable when the page shows a way to it: a summary, a tab, a control that points at it
or stands beside it, or a box that is named for folding. All other such text is flagged `UNREACHABLE`.
"""

from __future__ import annotations

import re
import tomllib
from collections import Counter
from enum import Enum, auto
from functools import cached_property, lru_cache
from importlib.resources import files
from itertools import accumulate, groupby

from vbspider.blocks.model import BlockTree, Element, Passage, Span
from vbspider.blocks.snapshot import ABSOLUTE, CLIPS, FIXED, HIDDEN, INVISIBLE, TOGGLE, TRANSPARENT, UNREACHABLE, UNSEEN
from vbspider.blocks.visibility import LEAST_SEEN

_CUES = tomllib.loads(files(__package__).joinpath("reach.toml").read_text(encoding="utf-8"))
NAMES = {cue: re.compile(rf"\b(?:{'|'.join(patterns)})\b") for cue, patterns in _CUES["names"].items()}
OPENS = re.compile("|".join(_CUES["text"]["opens"]), re.IGNORECASE)
NAME_WORD = re.compile(r"a11y|[A-Z]?[a-z]+|[A-Z]+(?![a-z])")
STREAMED = re.compile(r"(?<!\S)S:[0-9a-f]+$")  # a part that the server sent late, for a script to put in its place
LONGEST_LABEL = 40  # of a control that is known only by its words
LONGEST_ASSISTIVE = 100  # of shown text that only its name marks as a label for screen readers
LEAST_WITHHELD, WITHHELD_SHARE = 500, 0.7  # of an article that waits for a script: characters, and beside those shown
HEADINGS = ("h1", "h2", "h3", "h4", "h5", "h6")
TYPED_FIELDS = ("email", "text", "tel", "password", "textarea")


class Reach(Enum):
    SHOWN = auto()  # or merely cut off by a box that shows the rest
    OPENS = auto()
    CLOSED = auto()  # and nothing is known to open it
    NEVER = auto()


@lru_cache(maxsize=20_000)
def _cues(names: str) -> frozenset[str]:
    """
    >>> sorted(_cues("tabPane u-sr-only")), sorted(_cues("table sr-only md:not-sr-only"))
    (['assistive', 'folded', 'folding'], [])
    """
    words = "" if "not-sr-only" in names else " ".join(NAME_WORD.findall(names)).lower()
    return frozenset(cue for cue, pattern in NAMES.items() if pattern.search(words))


@lru_cache(maxsize=20_000)
def _is_assistive(names: str) -> bool:
    """Named as a label for screen readers or as a tooltip's text. This holds where the stylesheets are missing."""
    return bool(re.search("sr|idden|eader|visible|ssist|a11y|screen|ooltip", names)) and "assistive" in _cues(names)


def is_unreachable(span: Span, passage: Passage) -> bool:
    """Whether no reader sees these words of a line."""
    if span.flags & UNSEEN:
        return not (_cues(span.names) | _cues(passage.element.names)) & {"folding", "fading"}
    return _is_assistive(span.names) or (passage.font is None and span.names.endswith(" tooltip"))


def _is_toggle(passage: Passage, target: Element) -> bool:
    """Whether the markup of a passage beside `target` says that a click on it does something."""
    element: Element | None = passage.element
    for _ in range(3):
        if element is None or element.first <= target.first < element.last:
            break
        if "toggle" in element.attributes:
            return True
        element = element.parent
    return any(span.flags & TOGGLE and not span.href.startswith(("http", "/")) for span in passage.spans)


def _says_open(passage: Passage) -> bool:
    """Whether a passage is, or holds, a control with words such as "Read more" that leads to no other page."""
    text, on_page = passage.text, ("#", "javascript:")
    labels = [
        text[span.start : span.end]
        for span in passage.spans
        if span.tag in ("button", "label")
        or span.href.startswith(on_page)
        or (span.tag == "span" and span.end == len(text))
    ]
    if passage.element.tag not in HEADINGS and all(one.href.startswith(on_page) for one in passage.spans if one.href):
        labels.append(text)
    return any(len(label) < LONGEST_LABEL and OPENS.search(label) for label in labels)


def _leaves_a_hole(element: Element) -> bool:
    """No page keeps room for a heading or several paragraphs that it never shows."""
    is_large = element.last - element.first > 1 or element.tag in HEADINGS
    return is_large and not element.flags & (ABSOLUTE | FIXED) and element.raw[3] - element.raw[1] > 20


def _kind(element: Element) -> tuple[Element | None, str, str]:
    return element.parent, element.tag, element.names.partition(" ")[0].rstrip("0123456789")


class _ReachEvidence:
    def __init__(self, tree: BlockTree) -> None:
        self._tree = tree
        self._fields = {one.position for one in tree.controls if one.kind in TYPED_FIELDS}

    @cached_property
    def _siblings(self) -> Counter[tuple[tuple[Element | None, str, str], bool]]:
        """How many boxes of each kind a parent shows, and how many it does not."""
        return Counter((_kind(one), one.length > 0) for one in self._tree.elements if one.names and one.last)

    @cached_property
    def _folding_tables(self) -> set[Element | None]:
        toggles = [one for one in self._tree.elements if "toggle" in one.attributes]
        rows = [one.parent if one.tag in ("td", "th") else one for one in toggles]
        return {row.parent for row in rows if row and row.tag == "tr"}

    @cached_property
    def _prose(self) -> tuple[int, list[int]]:
        """The length of the prose in view, and of that out of view before each passage."""
        lengths = [(len(one.text) * (len(one.text) > 80), one.flags & INVISIBLE) for one in self._tree.passages]
        unseen = accumulate((length if flags else 0 for length, flags in lengths), initial=0)
        return sum(length for length, flags in lengths if not flags), list(unseen)

    def reach(self, element: Element, parent: Element, inherited: Reach) -> Reach:
        """For a box with no text in view."""
        cues, attributes = _cues(element.names), element.attributes
        if parent.tag == "details" or "tabpanel" in element.names or attributes.get("hidden") == "until-found":
            return Reach.OPENS
        if parent.flags & HIDDEN or inherited is Reach.OPENS:
            hidden_again = parent.flags & HIDDEN and "hidden" in attributes and not self._is_named_open(element, parent)
            return Reach.NEVER if hidden_again or element.names.endswith(" tooltip") else inherited
        first = self._tree.passages[element.first]
        left, top, right, bottom = element.raw
        is_shut = (element.flags & CLIPS or first.element is element) and min(right - left, bottom - top) < LEAST_SEEN
        closes = is_shut or element.flags & HIDDEN or first.flags & TRANSPARENT or right <= 0 or bottom < 0
        if not closes:
            return inherited
        if STREAMED.search(element.names) or self._is_withheld(element, parent):
            return Reach.OPENS
        for_a_moment = (
            "passing" in cues or element.tag == "dialog" or {"aria-live", "aria-modal", "popover"} & {*attributes}
        )
        if (for_a_moment and "folding" not in cues) or (0 < right - left <= 2 and bottom - top <= 2):
            return Reach.NEVER
        fades = first.flags & TRANSPARENT and ("fading" in cues or "animated" in attributes or _leaves_a_hole(element))
        if fades or self._is_named_open(element, parent) or self._is_panel(element):
            return Reach.OPENS
        return Reach.OPENS if self._has_control(element) or self._is_answer(element, parent) else Reach.CLOSED

    def _is_withheld(self, element: Element, parent: Element) -> bool:
        """By itself or with the paragraphs beside it, much of the page's prose: a script shows it."""
        shown, unseen = self._prose
        box = parent if element.last - element.first == 1 and parent.tag != "body" else element
        return unseen[box.last] - unseen[box.first] > max(LEAST_WITHHELD, shown * WITHHELD_SHARE)

    def _is_named_open(self, element: Element, parent: Element) -> bool:
        in_prose = element.tag in ("p", "span") and parent.length > LEAST_WITHHELD
        around = () if in_prose or parent.tag in ("body", "html") else _cues(parent.names)
        return (
            "opener" in element.attributes or bool(_cues(element.names) & {"folding", "folded"}) or "folding" in around
        )

    def _is_panel(self, element: Element) -> bool:
        """One of several boxes of a kind, which are shown one at a time; or a row that another row opens."""
        if element.tag == "tr":
            return element.parent in self._folding_tables
        if not element.names or element.tag in ("p", "span"):
            return False
        return self._siblings[_kind(element), True] == 1

    def _has_control(self, element: Element) -> bool:
        if not self._fields.isdisjoint(range(element.first - 2, element.first + 1)) or element.last in self._fields:
            return False  # a form's answer
        if "after_pointer" in element.attributes and element.tag != "span":
            return True
        passages = self._tree.passages
        beside = passages[max(element.first - 1, 0) : element.first]
        following = passages[element.last : element.last + 2]
        if not any(one.flags & INVISIBLE for one in following):  # or that control opens what follows it
            beside += following[:1]
        return any(
            _is_toggle(one, element) or _says_open(one)
            for one in beside
            if not one.flags & INVISIBLE and one.element.tag != "summary"
        )

    def _is_answer(self, element: Element, parent: Element) -> bool:
        """All that stands between a question and the next one."""
        before = self._tree.passages[max(element.first - 1, 0)]
        after = self._tree.passages[element.last] if element.last < parent.last else before
        return all(one.text.endswith(("?", "？")) and not one.flags & INVISIBLE for one in (before, after))


def _has_noscript(passage: Passage) -> bool:
    return passage.element.tag == "noscript" or any(span.tag == "noscript" for span in passage.spans)


def _hide_script_notices(passages: list[Passage]) -> None:
    """No reader with scripts sees a <noscript>. A long one stays: it stands in for the text that they would show."""
    for is_inside, group in groupby(passages, _has_noscript):
        run = list(group)
        if is_inside and sum(len(passage.text) for passage in run) < LEAST_WITHHELD:
            for passage in run:
                passage.flags |= UNREACHABLE if passage.element.tag == "noscript" else 0
                passage.spans = [
                    one._replace(flags=one.flags | UNSEEN) if one.tag == "noscript" else one for one in passage.spans
                ]


def mark_unreachable(tree: BlockTree) -> None:
    """Flag the passages. The elements must know their passages and their visible length."""
    evidence, reaches = _ReachEvidence(tree), list[Reach]()
    for element in tree.elements:
        parent = element.parent
        reach = reaches[parent.index] if parent else Reach.SHOWN
        if parent and element.last and reach is not Reach.NEVER:
            is_short = element.length < LONGEST_ASSISTIVE or "tooltip" in element.names
            if element.last - element.first <= 2 and is_short and _is_assistive(element.names):
                reach = Reach.NEVER
            elif not element.length:
                reach = evidence.reach(element, parent, reach)
        reaches.append(reach)
    _hide_script_notices(tree.passages)
    for passage in tree.passages:
        if reaches[passage.element.index] in (Reach.CLOSED, Reach.NEVER) or (
            passage.spans
            and (span := passage.spans[-1]).end - span.start == len(passage.text)
            and is_unreachable(span, passage)
        ):
            passage.flags |= UNREACHABLE
