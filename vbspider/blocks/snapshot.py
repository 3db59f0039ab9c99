"""What the browser saw of one page: boxes, styles and text, as plain data. layout.py describes the data."""

from __future__ import annotations

import gzip
import zlib
from dataclasses import dataclass, field
from datetime import datetime

import orjson

from vbspider.errors import InputError

FORMAT = 2

# Flags of boxes, passages and images. The layout script sets these:
HIDDEN, TRANSPARENT, ABSOLUTE, FIXED, CLIPS, AFTER_BREAK, PREFORMATTED = 1, 2, 4, 8, 16, 64, 128
HIDES = 32  # the outermost box of something hidden
AFTER_RULE = 2048  # a passage after an <hr>, or the first under a box's top border
ANCHORED = 4096  # a heading or term that links to itself
# And the block rules these:
CLIPPED, COVERED, SMALL = 256, 512, 1024
UNREACHABLE = 8192  # a passage that no reader can bring into view: see reach.py
INVISIBLE = HIDDEN | TRANSPARENT | CLIPPED
# Flags of spans.
STRUCK, RAISED, LOWERED = 1, 2, 4
NUDGED = 8  # raised or lowered by a style that also serves to line things up
UNSEEN = 16  # transparent or of no size, in a line that shows
UNSELECTABLE, PLACED = 32, 64  # in code: a number that cannot be selected, and a box out of the flow
TOGGLE = 128  # its attributes say that a click on it does something
MATHML, DISPLAYED = 256, 512  # a formula whose source is not TeX, and one on a line of its own


@dataclass(frozen=True, slots=True)
class Snapshot:
    """One rendered page. The layout stays a string until a worker reads it, so passing it on is cheap."""

    url: str
    fetched_at: datetime
    layout: str = field(repr=False)  # empty where the worker is to make it from the markup

    def to_bytes(self) -> bytes:
        header = {"format": FORMAT, "url": self.url, "fetched_at": self.fetched_at.isoformat()}
        return gzip.compress(orjson.dumps(header) + b"\n" + self.layout.encode(), compresslevel=3, mtime=0)

    @classmethod
    def from_bytes(cls, data: bytes) -> Snapshot:
        try:
            line, layout = gzip.decompress(data).split(b"\n", 1)
            header = orjson.loads(line)
            if header["format"] > FORMAT:
                raise InputError(f"the snapshot has format {header['format']}, from a later release: upgrade vbspider")
            return cls(header["url"], datetime.fromisoformat(header["fetched_at"]), layout.decode())
        except (OSError, EOFError, zlib.error, ValueError, KeyError, TypeError) as error:
            raise InputError(f"the snapshot is damaged ({error}): delete it to render the page again") from error
