"""The pictures that belong to a text, with their captions."""

from __future__ import annotations

import re
import tomllib
from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Sequence
from importlib.resources import files
from itertools import islice
from urllib.parse import urlsplit

from vbspider.blocks.model import Element, Passage, Picture
from vbspider.blocks.snapshot import FIXED, HIDDEN, INVISIBLE
from vbspider.labelling.cues import PARTS
from vbspider.labelling.markdown.inline import escape, link
from vbspider.labelling.markdown.structure import HEADINGS, Leaf, ancestors, holds, whole_link
from vbspider.labelling.reading import Reading
from vbspider.labelling.text import name_words

_WORDS = tomllib.loads(files(__package__).joinpath("pictures.toml").read_text(encoding="utf-8"))
ICON, STAND_IN, FOLDER = (frozenset(_WORDS[name]) for name in ("icon", "stand_in", "folder"))
FURNITURE = PARTS["related"] | PARTS["bio"] | frozenset(_WORDS["furniture"])
CAPTION = PARTS["caption"] | {"<figcaption", "<figure"}
PICTURE_FILE = re.compile(r"\.(?:jpe?g|png|gif|webp|avif|svg)\b", re.IGNORECASE)
ICON_SIZE, LEAD_WIDTH = 64, 300  # pixels
MOST_IN_CAPTION, LONGEST_CAPTION = 4, 600  # passages, and characters of each
LEAD_DISTANCE = 20  # passages from the headline to the text, for a picture between them to be the article's


def _sizes(picture: Picture) -> list[int]:
    """The sides that are known. No picture is loaded, so one that declares no size has none."""
    left, top, right, bottom = picture.box
    laid_out = [side for side in (right - left, bottom - top) if side > 0]
    declared = [side for side in (picture.width, picture.height) if side]
    return declared or (laid_out if len(laid_out) == 2 else [])


def _is_decoration(picture: Picture, url: str) -> bool:
    sizes = _sizes(picture)
    if sizes and (max(sizes) <= ICON_SIZE or min(sizes) <= 3):
        return True
    *folders, name = urlsplit(url).path.lower().split("/")
    stem, _, extension = name.rpartition(".")
    words = re.findall("[a-z]+", stem or name)
    file_words = set(words if len(words) < 3 else ())  # a longer name describes its picture
    if (
        extension in ("gif", "png", "svg")
        and STAND_IN & file_words
        and file_words <= STAND_IN | {"lazy", "image", "img"}
    ):
        return True
    if max(sizes, default=0) >= LEAD_WIDTH or any(one.tag == "figure" for one in islice(ancestors(picture.element), 3)):
        return False
    if ICON & (file_words | name_words("", picture.names)) or not FOLDER.isdisjoint(folders):
        return True
    is_counter = not picture.alt and "?" in url and not PICTURE_FILE.search(url) and len(name) < 12
    is_emoji = picture.offset > 0 and 0 < len(picture.alt) < 3
    return not sizes and (is_counter or is_emoji)


class _PictureFinder:
    def __init__(self, reading: Reading, passages: Sequence[Passage]) -> None:
        self._reading, self._chosen = reading, [one.index for one in passages]
        self._first, self._last = self._chosen[0], self._chosen[-1]
        root = next(one for one in ancestors(passages[0].element) if holds(one, self._first, self._last))
        while root.parent and root.parent.last - root.parent.first <= root.last - root.first + (root.tag == "p"):
            root = root.parent
        self._root = root
        self._has_lead = reading.page_type == "news" and 0 < self._first - reading.headline <= LEAD_DISTANCE
        self._start = reading.headline + 1 if self._has_lead else max(self._first - MOST_IN_CAPTION, root.first)

    def _has_text(self, element: Element) -> bool:
        return bisect_left(self._chosen, element.first) < bisect_left(self._chosen, element.last)

    def _frame(self, picture: Picture) -> tuple[list[Element], Element] | None:
        """The boxes around a picture that hold none of the text, from the inside out, and the first that holds some."""
        frame: list[Element] = []
        for element in ancestors(picture.element):
            if self._has_text(element):
                return frame, element
            frame.append(element)
        return None

    def _caption(self, picture: Picture, frame: list[Element]) -> list[Passage] | None:
        """None if the words beside the picture make it part of something else, such as a teaser."""
        passages = self._reading.passages
        worded = [one for one in frame if one.length]
        figure = next((one for one in worded if one.tag == "figure"), worded[0] if worded else None)
        if figure is None:
            return [one for one in passages[picture.position : picture.position + 1] if self._is_line_below(one)]
        words = [
            one for one in passages[figure.first : min(figure.last, figure.first + 40)] if not one.flags & INVISIBLE
        ]
        words = [one for one in words if self._reading.features["button_share"][one.index] < 0.5]
        named = [one for one in words if self._is_named_caption(one)]
        leads_away = any(
            (href := whole_link(one)) and not PICTURE_FILE.search(href)
            for one in words
            if one not in named or picture.href
        )
        if leads_away and (figure.tag != "figure" or picture.href):
            return None
        if not named and (len(words) > 2 or not self._first < picture.position <= self._last):
            return [] if picture.position <= self._first and not leads_away else None
        return [one for one in named or words if len(one.text) <= LONGEST_CAPTION][:MOST_IN_CAPTION]

    def _is_line_below(self, passage: Passage) -> bool:
        """Whether the passage after a picture that has no box of its own is its caption."""
        if passage.index > self._last + 1 or passage.element.tag in HEADINGS:
            return False
        if self._has_text(passage.element) or passage.flags & INVISIBLE or whole_link(passage):
            return False
        is_centred = passage.font is not None and "center" in passage.font.alignment
        return self._is_named_caption(passage) or (is_centred and len(passage.text) < 100)

    def _is_named_caption(self, passage: Passage) -> bool:
        bags = self._reading.bags
        return bool(
            self._reading.features["in_figure"][passage.index]
            or CAPTION & (bags["own"][passage.index] | bags["near"][passage.index])
        )

    def _belongs(self, picture: Picture, frame: list[Element], holder: Element) -> bool:
        if picture.flags & HIDDEN and not holder.flags & HIDDEN:
            return False
        if any(one.flags & FIXED or FURNITURE & name_words(one.tag, one.names) for one in frame):
            return False
        is_figure = any(one.tag == "figure" for one in (*frame, holder))
        href = self._reading.address(picture.href)
        is_photo = is_figure or min(_sizes(picture), default=0) > LEAD_WIDTH
        if href and not is_photo and not PICTURE_FILE.search(href) and _host(href) != _host(self._reading.url):
            return False  # a banner
        if holder.index >= self._root.index:
            return True
        is_large = max(_sizes(picture), default=0) >= LEAD_WIDTH
        return self._has_lead and picture.position <= self._first and (is_figure or is_large)

    def leaves(self) -> Iterator[Leaf]:
        pictures, seen = self._reading.tree.pictures, set[str | int]()
        start = bisect_left(pictures, self._start, key=lambda one: one.position)
        end = bisect_right(
            pictures, min(self._last + 1 + MOST_IN_CAPTION, self._root.last), key=lambda one: one.position
        )
        for picture in pictures[start:end]:
            url = self._reading.address(picture.source)
            alt = escape(" ".join(picture.alt.split()))
            if not url or _is_decoration(picture, url):
                if alt and picture.element.tag == "td" and not picture.element.last and not picture.flags & HIDDEN:
                    yield Leaf(picture.element, picture.position, markdown=alt, is_icon=True)
                continue
            if url in seen or not (framed := self._frame(picture)):
                continue
            if not self._belongs(picture, *framed) or (caption := self._caption(picture, framed[0])) is None:
                continue
            seen.add(url)
            yield Leaf(picture.element, picture.position, markdown="!" + link(alt, url))
            for passage in caption:
                if passage.index not in seen:
                    seen.add(passage.index)
                    yield Leaf(passage.element, passage.index, passage, is_caption=True)


def _host(url: str) -> str:
    return (urlsplit(url).hostname or "").removeprefix("www.")


def picture_leaves(reading: Reading, passages: Sequence[Passage]) -> list[Leaf]:
    """Each picture in or beside the text as Markdown, and each passage of its caption that is not in the text."""
    return list(_PictureFinder(reading, passages).leaves()) if reading.tree.pictures else []
