"""One saved page, and what the readers of every format share."""

from __future__ import annotations

import re
from dataclasses import dataclass, field
from datetime import datetime

from vbspider.blocks.snapshot import Snapshot
from vbspider.fetch.styles import Styles
from vbspider.saved.recording import Note

MAX_FILE_BYTES = 128 * 2**20  # of one page with its pictures, unpacked
HEAD_BYTES = 8192  # that tell what a file is
PAGE_START = re.compile(
    rb"(?:\xef\xbb\xbf|\s|<\?xml[^>]*>|<!--(?>.*?-->))*+<(?:!doctype\s+html|html|head|body)[\s>]",
    re.IGNORECASE | re.DOTALL,
)


@dataclass(frozen=True)
class SavedPage:
    url: str
    html: str = field(repr=False)
    styles: Styles = field(repr=False)
    fetched_at: datetime
    note: Note | None = None  # these two only from a crawl's own recording
    snapshot: Snapshot | None = field(default=None, repr=False)
    incomplete: str | None = None  # for its item
    profile: bytes | None = field(default=None, repr=False)  # from a recording: that of its site, if it mended the page
