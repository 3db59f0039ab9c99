"""A picture of a whole page, in the coordinates of its snapshot."""

from typing import NamedTuple

TILE = 4000  # pixels; a browser can neither capture nor show one picture of any height


class Screenshot(NamedTuple):
    height: int
    tiles: list[str]  # WebP in Base64, from the top down, each TILE pixels tall but the last
