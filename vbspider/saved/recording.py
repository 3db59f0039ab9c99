"""What our own recordings add to WARC: how each page was taken, the layout of one whose scripts ran, and
the profile that mended one.
"""

from __future__ import annotations

import json
from dataclasses import asdict, dataclass

from vbspider.errors import InputError

FORMAT = 2  # format 1 is the same without `incomplete`
HEADER = "VB-Page"
PROFILE_TYPE = "application/x-vbspider-profile"
SNAPSHOT_TYPE = "application/x-vbspider-snapshot"


@dataclass(frozen=True)
class Note:
    page_type: str  # as the crawl asked for it
    url: str  # the item's
    continues: bool = False  # it is a later page of the item before it
    withheld: tuple[str, ...] = ()  # fields that the page shows, and that the crawl knew to be out of date
    incomplete: str | None = None  # the item's

    def dumps(self) -> str:
        return json.dumps({"format": FORMAT} | asdict(self))

    @classmethod
    def loads(cls, text: str) -> Note:
        try:
            fields = json.loads(text)
            if (found := fields.pop("format")) > FORMAT:
                raise InputError(f"the recording has format {found}, from a later release: upgrade vbspider")
            return cls(**fields)
        except (ValueError, KeyError, TypeError, AttributeError) as error:
            raise InputError(f"the recording has a damaged {HEADER} header") from error
