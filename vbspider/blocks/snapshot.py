"""What the browser saw of one page: boxes, styles and text, as plain data.

`Snapshot.layout` is the JSON that render/layout.js writes. Its tables are lists of rows:

    boxes     parent, tag, names, left, top, right, bottom, flags, background
    passages  box, text, left, top, right, bottom, font, flags
    spans     passage, start, end, tag, names, href, hint, font size, flags
    images    box, next passage, source, alt, names, left, top, right, bottom, flags
    links     href, passage (-1 for a link without visible text)
    fonts     size, weight, italic, colour, alignment

`names` are an element's class, id, role and rel, and its itemprop behind "@". Offsets count UTF-16 code units.
"""

from __future__ import annotations

import gzip
import zlib
from dataclasses import dataclass, field
from datetime import datetime

import orjson

from vbspider.errors import InputError

FORMAT = 1

# Flags of boxes, passages and images. The last three are set by the block rules, the others by the layout script.
HIDDEN, TRANSPARENT, ABSOLUTE, FIXED, CLIPS, AFTER_BREAK, PREFORMATTED = 1, 2, 4, 8, 16, 64, 128
CLIPPED, COVERED, SMALL = 256, 512, 1024
INVISIBLE = HIDDEN | TRANSPARENT | CLIPPED
# Flags of spans.
STRUCK, RAISED = 1, 2


@dataclass(frozen=True, slots=True)
class Snapshot:
    """One rendered page. The layout stays a string until a worker reads it, so passing it on is cheap."""

    url: str
    fetched_at: datetime
    layout: str = field(repr=False)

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
