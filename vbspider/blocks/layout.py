"""The JSON of a snapshot's `layout`, which every renderer must write. The classes in model.py say what it means.

A table is a list of rows, and its comment names the columns. A column in brackets is left out where it is empty.
`names` are an element's class, id, role and rel, and its itemprop behind "@". Offsets count UTF-16 code units.
`next` is the index of the passage that follows. The flags are in snapshot.py.

Format 1 lacks the columns in brackets, the columns after an image's flags, and the keys that are not required.
"""

from typing import Any, NotRequired, TypedDict

from vbspider.values.head import Head

Rows = list[list[Any]]


class Viewport(TypedDict):
    """How the page was laid out."""

    width: int  # of the window, in pixels
    viewport_height: int
    root_font_size: float
    elements: int  # in the document
    stylesheets: int
    typesetter: NotRequired[str | None]  # if a script typesets TeX: what its settings say of delimiters


class Layout(TypedDict):
    page: Viewport
    head: Head
    boxes: Rows  # parent, tag, names, left, top, right, bottom, flags, background, (attributes)
    passages: Rows  # box, text, left, top, right, bottom, font, flags
    spans: Rows  # passage, start, end, tag, names, href, hint, font size, flags, (a formula's source)
    images: Rows  # box, next, source, alt, names, left, top, right, bottom, flags, offset, width, height, href
    links: Rows  # href, passage (-1 for a link without visible text)
    fonts: Rows  # size, weight, italic, colour, alignment
    controls: NotRequired[Rows]  # box, next, kind, (a menu's names, and its options as text and disabled)
    icon_links: NotRequired[Rows]  # href, next, names, label
    stars: NotRequired[Rows]  # the passage that they stand in or before, names, label
