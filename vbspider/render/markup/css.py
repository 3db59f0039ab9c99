"""A browser's own styles for each tag, and the CSS values that `style` attributes commonly hold."""

from __future__ import annotations

import re

from vbspider.render.vocabulary import WORDS

_RULES = {
    " ".join(WORDS["blocks"]) + " dir listing plaintext xmp search frameset option optgroup": "display:block",
    "body": "margin:8px",
    "p dl ul ol menu dir pre xmp listing": "margin:1em 0",
    "ul ol menu dir": "padding-left:40px",
    "blockquote figure": "margin:1em 40px",
    "dd": "margin-left:40px",
    "h1": "font-size:2em;margin:.67em 0",
    "h2": "font-size:1.5em;margin:.83em 0",
    "h3": "font-size:1.17em;margin:1em 0",
    "h4": "margin:1.33em 0",
    "h5": "font-size:.83em;margin:1.67em 0",
    "h6": "font-size:.67em;margin:2.33em 0",
    "h1 h2 h3 h4 h5 h6 th": "font-weight:bold",
    "b strong": "font-weight:bolder",
    "i em cite var dfn address": "font-style:italic",
    "small sub sup": "font-size:smaller",
    "big": "font-size:larger",
    "s del strike": "text-decoration:line-through",
    "a:link": "color:#0000ee",
    "center caption": "text-align:-webkit-center",
    "th button input": "text-align:center",
    "table": "display:table;text-align:start",
    "tr": "display:table-row",
    "td th": "display:table-cell",
    "pre xmp listing plaintext": "white-space:pre",
    "button input": "display:inline-block;font-size:13.3333px;font-weight:400;font-style:normal;color:black",
    "marquee meter progress": "display:inline-block",
    "slot": "display:contents",
    "dialog": "display:none;position:absolute",
    "area param": "display:none",
}
DEFAULTS = {
    tag: ";".join(css for tags, css in _RULES.items() if tag in tags.split()) for tag in " ".join(_RULES).split()
}
DISPLAY = re.compile(
    r"none|contents|block|flow-root|list-item|(inline-|-webkit-)?(flex|grid|box|table[\w-]*)|inline(-block)?"
)
LENGTH = re.compile(r"(-?(?:\d{1,6}(?:\.\d*)?|\.\d+))(px|pt|em|rem|%|)")
HEX = re.compile(r"#([\da-f]{6}|[\da-f]{3})\b")
RGB = re.compile(r"rgba?\(\s*(\d{1,3})[\s,]+(\d{1,3})[\s,]+(\d{1,3})\s*(?:[,/]\s*([\d.]+))?")
COLOURS = {
    "black": "#000", "white": "#fff", "gray": "#808080", "grey": "#808080", "silver": "#c0c0c0", "red": "#f00",
    "maroon": "#800000", "orange": "#ffa500", "yellow": "#ff0", "green": "#008000", "blue": "#00f", "navy": "#000080",
    "purple": "#800080",
}  # fmt: skip
# By keyword, and by the `size` of a <font>.
SIZES = {
    "xx-small": 9, "x-small": 10, "small": 13, "medium": 16, "large": 18, "x-large": 24, "xx-large": 32,
    "size1": 10, "size2": 13, "size3": 16, "size4": 18, "size5": 24, "size6": 32, "size7": 48,
    "size-2": 10, "size-1": 13, "size+1": 18, "size+2": 24, "size+3": 32, "size+4": 48,
}  # fmt: skip
SIZE_STEP = 1.2  # of `smaller` and `larger`
LARGEST_FONT = 10_000  # as in a browser
SIDES = ("top", "right", "bottom", "left")


def declarations(css: str) -> dict[str, str]:
    """
    >>> declarations("COLOR: red !important; display: nonsense; margin: 0 2px")["margin-left"]
    '2px'
    """
    said: dict[str, str] = {}
    for declaration in css.lower().replace("!important", "").split(";"):
        name, _, value = declaration.partition(":")
        name, value = name.strip(), value.strip()
        if not value or (name == "display" and not DISPLAY.fullmatch(value)):
            continue
        if name in ("margin", "padding"):
            values = value.split()
            values = [*values, values[1]] if len(values) == 3 else values * 4
            said |= {f"{name}-{side}": one for side, one in zip(SIDES, values, strict=False)}
        else:
            said[name] = value
    return said


def _scaled(value: str, size: float) -> float | None:
    if not (found := LENGTH.fullmatch(value)) or (not found[2] and float(found[1])):
        return None
    return float(found[1]) * {"pt": 4 / 3, "em": size, "rem": 16, "%": size / 100}.get(found[2], 1)


def length(value: str, size: float) -> int | None:
    """In pixels. None for one that depends on the box around it."""
    pixels = None if value.endswith("%") else _scaled(value, size)
    return None if pixels is None else round(pixels)


def font_size(value: str, inherited: float) -> float:
    relative = {"smaller": inherited / SIZE_STEP, "larger": inherited * SIZE_STEP}
    size = SIZES.get(value) or relative.get(value) or _scaled(value, inherited)
    return inherited if size is None or size < 0 else round(min(size, LARGEST_FONT), 4)


def weight(value: str, inherited: int) -> int:
    if value.isascii() and value.isdigit() and len(value) < 4:
        return int(value)
    bolder, lighter = (700, 100) if inherited < 550 else (900, 400)
    return {"normal": 400, "bold": 700, "bolder": bolder, "lighter": lighter}.get(value, inherited)


def alignment(value: str) -> str:
    return value if value in ("left", "right", "center", "justify", "start", "end", "-webkit-center") else ""


def colour(value: str) -> str:
    """As a browser writes it; empty for none.

    >>> colour("#f00"), colour("rgba(1, 2, 3, 0)")
    ('rgb(255, 0, 0)', '')
    """
    if found := HEX.search(COLOURS.get(value, value)):
        digits = found[1] if len(found[1]) == 6 else "".join(digit * 2 for digit in found[1])
        return "rgb({}, {}, {})".format(*bytes.fromhex(digits))
    if (found := RGB.search(value)) and (found[4] or "1").strip("0."):
        return f"rgb({found[1]}, {found[2]}, {found[3]})"
    return ""
