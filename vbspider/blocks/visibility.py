"""What a reader cannot see (rule 4), and the walls that stand between the reader and the page."""

from __future__ import annotations

from vbspider.blocks.geometry import Box, area, clamp, is_empty, overlaps
from vbspider.blocks.model import Element, Passage
from vbspider.blocks.snapshot import CLIPPED, CLIPS, COVERED, FIXED, INVISIBLE, TRANSPARENT

FAR = 1 << 30
LEAST_SEEN = 3  # pixels; text for screen readers sits in a box of one or two


def mark_clipped(elements: list[Element], passages: list[Passage], width: int, viewport_height: int) -> None:
    """Flag text that lies off the page, or outside an ancestor that cuts off its overflow."""
    page: Box = (0, 0, max(width, elements[0].raw[2]) * 2, FAR)
    windows: list[Box] = []
    for element in elements:
        window = page if element.parent is None or element.flags & FIXED else windows[element.parent.index]
        if element.flags & CLIPS and element.tag not in ("html", "body"):
            left, top, right, bottom = element.raw
            # A wrapper as tall as the screen is scrolled by script.
            scrolls = bottom - top > viewport_height * 0.8
            window = clamp((left, top, right, FAR if scrolls else bottom), window)
        windows.append(window)
    for passage in passages:
        if passage.font is not None:
            left, top, right, bottom = clamp(passage.box, windows[passage.element.index])
            if right - left < LEAST_SEEN or bottom - top < LEAST_SEEN:
                passage.flags |= CLIPPED


def reveal(passages: list[Passage]) -> None:
    """A page that is nearly all transparent or clipped waits for a script to show it: take it as shown."""
    laid_out = [passage for passage in passages if passage.font is not None]
    total = sum(len(passage.text) for passage in laid_out)
    for flag in (TRANSPARENT, CLIPPED):
        if sum(len(passage.text) for passage in laid_out if passage.flags & flag) > total * 0.85:
            for passage in laid_out:
                passage.flags &= ~flag


def find_walls(elements: list[Element], passages: list[Passage], viewport: Box) -> list[Element]:
    """The fixed layers that lie over the page's own text, such as a cookie wall. That text is flagged as covered."""
    layer_of: list[Element | None] = []
    for element in elements:
        outer = layer_of[element.parent.index] if element.parent else None
        layer_of.append(outer or (element if element.flags & FIXED and element.tag not in ("html", "body") else None))
    layers: dict[Element, list[Passage]] = {}
    flow: list[Passage] = []
    for passage in passages:
        if not passage.flags & INVISIBLE:
            layer = layer_of[passage.element.index]
            (layers.setdefault(layer, []) if layer else flow).append(passage)
    flow_length = sum(len(passage.text) for passage in flow)
    first_screen = [passage for passage in flow if passage.box[1] < viewport[3]][:500] if layers else []
    walls = []
    for layer, own in layers.items():
        holds_page = sum(len(passage.text) for passage in own) > 2 * flow_length and "dialog" not in layer.names
        is_bar = layer.raw[1] <= 0 and layer.raw[3] < viewport[3] / 4  # a masthead; the page scrolls clear of it
        if (
            holds_page
            or is_bar
            or is_empty(layer.raw)
            or any(passage.element.tag == "h1" for passage in own[:3] if len(own) > 12)
        ):
            continue
        under = [passage for passage in first_screen if overlaps(passage.box, layer.raw)]
        on_bottom = layer.raw[3] >= viewport[3] - 30 and layer.raw[1] > viewport[3] / 2
        if under or on_bottom or area(clamp(layer.raw, viewport)) > area(viewport) * 0.9:
            walls.append(layer)
            for passage in under:
                passage.flags |= COVERED
    return walls
