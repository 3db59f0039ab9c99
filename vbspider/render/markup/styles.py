"""An element's style from its tag and its own attributes, as a browser computes it for a page without stylesheets."""

from __future__ import annotations

import re
from dataclasses import dataclass, field
from functools import lru_cache

from vbspider.blocks.snapshot import ABSOLUTE, FIXED, LOWERED, NUDGED, RAISED
from vbspider.render.markup.css import DEFAULTS, alignment, colour, declarations, font_size, length, weight
from vbspider.render.markup.dom import Attributes

# The attributes that style an element.
STYLING = frozenset(("style", "hidden", "align", "color", "size", "bgcolor", "popover", "open"))
LISTS = ("ul", "ol", "dl", "menu", "dir")
ADDRESS = re.compile(r"url\([^)]*\)?")  # one that is left open runs to the end, as in CSS
LONGEST_STYLE = 1000  # characters of a `style` attribute, without its addresses
LINE_HEIGHT, LETTER_WIDTH, BOLD_LETTER_WIDTH = 1.15, 0.45, 0.49  # of the font size, in a usual sans-serif
Font = tuple[float, int, bool, str, str]  # as a row of the layout's `fonts`


@dataclass(slots=True, eq=False)
class TextStyle:
    """What children inherit. Equal ones are one object, which makes a cheap key."""

    size: float
    weight: int
    italic: bool
    colour: str
    alignment: str
    white_space: str
    invisible: bool  # by `visibility`, which a child can undo
    faded: bool  # by `opacity`
    listed: bool  # within a list, where another has no margins
    font: Font = field(init=False)
    line: int = field(init=False)
    letter: float = field(init=False)
    clear: bool = field(init=False)
    keeps_lines: bool = field(init=False)

    def __post_init__(self) -> None:
        self.font = self.size, self.weight, self.italic, self.colour, self.alignment
        self.line = round(self.size * LINE_HEIGHT)
        self.letter = self.size * (BOLD_LETTER_WIDTH if self.weight > 500 else LETTER_WIDTH)
        self.clear = self.invisible or self.faded
        self.keeps_lines = self.white_space.startswith(("pre", "break"))


_text_style = lru_cache(maxsize=2048)(TextStyle)


@dataclass(slots=True, eq=False)
class Style:
    text: TextStyle
    display: str = "block"
    placed: int = 0  # ABSOLUTE or FIXED
    floats: bool = False
    arranges: str = ""  # its children: in a "row" or a "column"
    struck: bool = False
    shift: int = 0  # the flags of a span that is lifted or dropped
    background: str = ""
    clips: bool = False
    ruled: bool = False  # it has a border above, and none beside
    moved: bool = False
    unselectable: bool = False
    above: int = 0  # its margins and padding, in pixels
    below: int = 0
    before: int = 0
    after: int = 0
    width: int | None = None
    height: int | None = None


ROOT = Style(_text_style(16, 400, False, "rgb(0, 0, 0)", "start", "normal", False, False, False))


def own_css(tag: str, given: Attributes) -> str:
    """What an element's attributes say of its style."""
    css = given.get("style") or ""
    if "url(" in css:
        css = ADDRESS.sub("", css)
    css = css[:LONGEST_STYLE]
    if tag == "dialog" and "open" in given:
        css = "display:block;" + css
    elif ("hidden" in given and given["hidden"] != "until-found") or "popover" in given:
        css = "display:none;" + css
    if (align := given.get("align")) and tag not in ("table", "img"):
        css = f"text-align:{align[:10]};{css}"
    if (fill := given.get("bgcolor")) and tag in ("body", "table", "tr", "td", "th"):
        css = f"background:{fill[:30]};{css}"
    if tag == "font":
        css = f"color:{(given.get('color') or '')[:30]};font-size:size{(given.get('size') or '')[:3]};{css}"
    return css


@lru_cache(maxsize=4096)
def computed(parent: TextStyle, tag: str, css: str) -> Style:
    """`tag` is "a:link" for a link."""
    nested = "margin:0" if parent.listed and tag in LISTS else ""
    said = declarations(f"{DEFAULTS.get(tag, '')};{nested};{css}")
    get = said.get
    size = font_size(get("font-size", ""), parent.size)
    text = _text_style(
        size,
        weight(get("font-weight", ""), parent.weight),
        said["font-style"] != "normal" if get("font-style", "inherit") != "inherit" else parent.italic,
        colour(get("color", "")) or parent.colour,
        alignment(get("text-align", "")) or parent.alignment,
        get("white-space", parent.white_space),
        said["visibility"] in ("hidden", "collapse") if "visibility" in said else parent.invisible,
        parent.faded or get("opacity") in ("0", "0.0", "0%"),
        parent.listed or tag in LISTS,
    )

    def pixels(*properties: str) -> int:
        return sum(length(get(name, ""), size) or 0 for name in properties)

    if tag in ("html", "body"):  # a page that waits for a script to show it is shown
        shown = _text_style(*text.font, text.white_space, False, False, False)
        return Style(shown, before=pixels("margin-left"), after=pixels("margin-right"), above=pixels("margin-top"))
    display, floats = get("display", "inline"), get("float") in ("left", "right")
    placed = {"absolute": ABSOLUTE, "fixed": FIXED}.get(get("position", ""), 0)
    if (placed or floats) and display.startswith("inline"):
        display = display.removeprefix("inline").removeprefix("-") or "block"
    direction = "column" if get("flex-direction", "").startswith("column") else "row"
    return Style(
        text,
        display,
        placed,
        floats,
        direction if "flex" in display or "grid" in display else "",
        "line-through" in get("text-decoration", "") + get("text-decoration-line", ""),
        _shift(get("vertical-align", "baseline"), -pixels("top") if get("position") == "relative" else 0, size),
        colour(get("background-color") or get("background", "")),
        get("overflow-y", get("overflow")) in ("hidden", "clip") or bool(placed and "clip" in said),
        "solid" in get("border-top", "") and "border-left" not in said and "border" not in said,
        get("transform", "none") != "none",
        get("user-select") == "none",
        pixels("margin-top", "padding-top"),
        pixels("margin-bottom", "padding-bottom"),
        pixels("margin-left", "padding-left", *(("left",) if placed else ())),
        pixels("margin-right", "padding-right"),
        length(get("width", ""), size),
        length(get("height") or get("max-height", ""), size),
    )


def _shift(align: str, lifted: int, size: float) -> int:
    if align in ("super", "sub"):
        return RAISED if align == "super" else LOWERED
    up = lifted if align == "baseline" else length(align, size) or 0
    return RAISED | NUDGED if up > 2 or align.endswith("top") else LOWERED | NUDGED if up < -2 else 0
