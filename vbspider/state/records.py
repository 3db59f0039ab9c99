"""What is known of a page, and what a store of that must do."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, Literal, Protocol

import orjson

from vbspider.errors import InputError

FORMAT = 1
ALWAYS = 1e10  # seconds: later than any date
MAX_FAILURES = 5  # runs, after which a page without an item is fetched only where it is linked
SETTLING = ("news", "paper")  # the types that stop changing


class StateError(InputError):
    """The state cannot be used."""


@dataclass
class Record:
    """`queued`: found, and not yet delivered. `index`: read for its links. `item`: delivered.

    `alias`: a later page, duplicate or redirect of `target`. `old`: published on `date`, before `since`.
    `foreign`: an item of a type that the spider does not export.
    """

    url: str
    site: str
    status: Literal["queued", "index", "item", "alias", "old", "foreign"]
    follow: bool = True  # whether its links are followed
    page_type: str | None = None
    digest: str | None = None
    first_seen: float = 0
    checked: float = 0
    etag: str | None = None
    last_modified: str | None = None
    price: str | None = None
    parts: int = 0  # the later pages that were joined to it
    target: str | None = None
    date: str | None = None
    vain: int = 0  # fetches in a row that failed, or that a sitemap prompted for nothing

    @property
    def settles(self) -> bool:
        return self.status == "item" and self.page_type in SETTLING

    @property
    def rank(self) -> float | None:
        """One range of ranks holds all that a run must fetch again: recent articles, then the longest unchecked."""
        if self.settles:
            return self.first_seen
        given_up = self.status != "item" and self.vain >= MAX_FAILURES
        return None if given_up or self.status in ("alias", "old", "foreign") else ALWAYS + self.checked

    def dumps(self) -> bytes:
        return orjson.dumps({name: value for name, value in vars(self).items() if value is not None})

    @classmethod
    def loads(cls, data: bytes) -> Record:
        return cls(**orjson.loads(data))


class Store(Protocol):
    """Each method raises StateError. What is written is safe after `commit` at the latest."""

    def get(self, key: str) -> Record | None: ...

    def put(self, key: str, record: Record, *, replace: bool = True) -> None: ...

    def forget(self, key: str, site: str) -> None: ...

    def ranked(self, site: str, low: float, high: float) -> Iterator[Record]: ...

    def notes(self, topic: str) -> dict[str, Any]: ...

    def note(self, topic: str, name: str, value: Any) -> None:
        """None removes the note."""

    def commit(self) -> None: ...

    def close(self) -> None: ...


def check_format(found: int, place: object) -> None:
    if found > FORMAT:
        raise StateError(f"the state {place} has format {found}, and this release reads {FORMAT}: upgrade vbspider")
