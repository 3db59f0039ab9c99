"""What a page has besides its text: pictures, links, form fields, drawn ratings, and the attributes of its boxes."""

from __future__ import annotations

import re
from functools import cached_property

from vbspider.blocks.layout import Rows
from vbspider.blocks.snapshot import HIDDEN
from vbspider.render.limits import MOST_OPTIONS
from vbspider.render.markup.dom import (
    BRIEF,
    Attributes,
    Dom,
    Node,
    ancestors,
    brief,
    element_from,
    first_within,
    names,
    text_start,
)
from vbspider.render.markup.lines import DIGIT, TOGGLING, Lines
from vbspider.render.markup.styles import Style
from vbspider.render.vocabulary import PATTERNS, SELECTORS, WORDS

LAZY, PLACEHOLDER, IMAGE_FILE = WORDS["lazy"], PATTERNS["placeholder"], PATTERNS["image_file"]
KEPT_ATTRIBUTES = frozenset(WORDS["kept_attributes"])
TELLING = KEPT_ATTRIBUTES | TOGGLING | {"role"}  # a box without any of these has no facts, unless it is out of view
PIXELS = re.compile(r"([0-9]{1,5})(?:px)?")
CANDIDATE_BREAK, TARGET_BREAK = re.compile(r",\s+"), re.compile(r"[\s#,]+")
INPUT_TYPES = frozenset((
    "button", "checkbox", "color", "date", "datetime-local", "email", "file", "hidden", "image", "month", "number",
    "password", "radio", "range", "reset", "search", "submit", "tel", "time", "url", "week",
))  # fmt: skip
MOST_STARS = 200


def input_type(given: Attributes) -> str:
    kind = (given.get("type") or "").lower()
    return kind if kind in INPUT_TYPES else "text"


class Parts:
    def __init__(self, dom: Dom, lines: Lines) -> None:
        self._dom, self._lines = dom, lines
        self.images: Rows = []
        self.links: Rows = []
        self.icon_links: Rows = []
        self.controls: Rows = []
        self.stars: Rows = []

    def add_image(self, given: Attributes, style: Style | None, box: int) -> None:
        lines = self._lines
        width, height = _pixels(given.get("width")), _pixels(given.get("height"))
        place = (0, 0, 0, 0)
        if style and style.display != "none":
            drawn = (
                max(width if style.width is None else style.width, 0),
                max(height if style.height is None else style.height, 0),
            )
            place = lines.flow.picture(*drawn)
        self.images.append([
            box, len(lines.passages), _source(given), (given.get("alt") or "")[:200], names("img", given), *place,
            0 if style else HIDDEN, lines.run.length if lines.run else -1, width, height,
            lines.hrefs[-1] if lines.hrefs else "",
        ])  # fmt: skip

    def add_icon_link(self, element: Node, given: Attributes, href: str) -> None:
        inner = element_from(element.first_child)
        within = inner.attributes if inner else {}
        label = given.get("aria-label") or given.get("title")
        label = (
            label or within.get("alt") or within.get("aria-label") or within.get("title") or text_start(element, BRIEF)
        )
        both = f"{names('a', given)} {names(inner.tag or '', within) if inner else ''}"
        self.icon_links.append([href, len(self._lines.passages), both.strip(), brief(label)])

    def add_stars(self, tag: str, given: Attributes) -> None:
        """A row of stars has no text, and says what it shows in an attribute."""
        label = next((one for one in map(given.get, WORDS["rating_holders"]) if one and DIGIT.search(one)), None)
        if label and len(self.stars) < MOST_STARS:
            self.stars.append([len(self._lines.passages) - bool(self._lines.run), names(tag, given), brief(label)])

    def add_control(self, element: Node, tag: str, given: Attributes, box: int) -> None:
        self.controls.append([box, len(self._lines.passages), input_type(given) if tag == "input" else tag])
        if tag == "select":
            options = element.css("option")[:MOST_OPTIONS]
            self.controls[-1] += [
                f"{names(tag, given)} {brief(given.get('name'))}".strip(),
                [[brief(" ".join(option.text().split())), "disabled" in option.attributes] for option in options],
            ]

    def marks(self) -> tuple[int, int, int, int]:
        return len(self.images), len(self.links), len(self.controls), len(self.icon_links)

    def forget_box(self, marks: tuple[int, int, int, int], parent: int, position: int) -> None:
        """What has been added since `marks` stood in a box that is left out."""
        images, links, controls, icon_links = marks
        del self.images[images:]
        for row in self.links[links:]:
            row[1] = -1
        for row in self.controls[controls:]:
            row[:2] = parent, position
        for row in self.icon_links[icon_links:]:
            row[1] = position
        for row in reversed(self.stars):
            if row[0] <= position:
                break
            row[0] = position

    def facts(self, element: Node, tag: str, given: Attributes, closed: bool) -> dict[str, str]:
        """Attributes that shape a box's text, and for a box that is out of view, what could open it."""
        found = {}
        for name, value in given.items():
            if name in KEPT_ATTRIBUTES:
                found[name] = (value or "")[:40]
            elif name in TOGGLING:
                found["toggle"] = ""
        if tag == "pre":
            code = (first_within(element, "code") or element).attributes
            if language := code.get("data-lang") or code.get("data-language") or given.get("lang"):
                found["data-lang"] = language[:40]
        if (closed or given.get("role") == "tabpanel") and ("id" in given or "aria-labelledby" in given):
            control = self._openers.get(given.get("id") or "")
            if control is None and (label := given.get("aria-labelledby")):
                control = self._by_id.get(label)
            if control and all(one.mem_id != element.mem_id for one in (control, *ancestors(control))):
                found["opener"] = brief(text_start(control, BRIEF))
        return found

    @cached_property
    def _openers(self) -> dict[str, Node]:
        """For each id, the tab, button or link that points at it."""
        openers: dict[str, Node] = {}
        for control in self._dom.tree.css(SELECTORS["openers"]):
            for targets in filter(None, map(control.attributes.get, WORDS["targeting"])):
                for target in filter(None, TARGET_BREAK.split(targets)):
                    openers.setdefault(target, control)
        return openers

    @cached_property
    def _by_id(self) -> dict[str | None, Node]:
        return {node.id: node for node in reversed(self._dom.tree.css("[id]"))}


def _pixels(value: str | None) -> int:
    return int(found[1]) if value and (found := PIXELS.fullmatch(value)) else 0


def _source(given: Attributes) -> str:
    candidates = given.get("data-srcset") or given.get("srcset")
    widest = CANDIDATE_BREAK.split(candidates.strip())[-1] if candidates else ""
    addresses = (*filter(None, map(given.get, LAZY)), widest.partition(" ")[0])
    source = next((one for one in addresses if one and not one.startswith("data:")), "")
    if PLACEHOLDER.search(source[-200:]):
        # Each script that loads pictures late has its own attribute for the real address.
        others = (value for name, value in given.items() if value and name not in ("alt", "title", "src", "srcset"))
        for value in (widest, *others):
            if IMAGE_FILE.match(value) and not PLACEHOLDER.search(value[:500]):
                return value.partition(" ")[0].strip()
    return source.strip()
