"""What a WARC's pages need of its other records, in temporary databases: memory does not grow with the file."""

from __future__ import annotations

import sqlite3
import weakref
from dataclasses import replace
from urllib.parse import urljoin
from uuid import uuid4

from vbspider.fetch.addresses import resource_key
from vbspider.fetch.styles import Sheet
from vbspider.saved.warc_records import Capture

MAX_REDIRECTS = 10


def _temporary_database(owner: object) -> sqlite3.Connection:
    database = sqlite3.connect("", check_same_thread=False)
    weakref.finalize(owner, database.close)
    return database


class RevisitStore:
    """The bodies that revisit records stand for."""

    def __init__(self) -> None:
        self.are_needed = False
        self._db = _temporary_database(self)
        self._db.execute("CREATE TABLE keys (key PRIMARY KEY, number)")
        self._db.execute("CREATE TABLE bodies (number INTEGER PRIMARY KEY, type, body, truncated, whole, fault)")

    def expect(self, revisit: Capture) -> None:
        self.are_needed = True
        self._db.executemany("INSERT OR IGNORE INTO keys VALUES (?, NULL)", [(key,) for key in revisit.keys])

    def is_expected(self, capture: Capture) -> bool:
        query = "SELECT 1 FROM keys WHERE key = ? AND number IS NULL"
        return not capture.is_revisit and any(self._db.execute(query, (key,)).fetchone() for key in capture.keys)

    def add(self, capture: Capture) -> None:
        row = capture.number, capture.content_type, capture.body, capture.is_truncated, capture.is_whole, capture.fault
        self._db.execute("INSERT INTO bodies VALUES (?, ?, ?, ?, ?, ?)", row)
        query = "UPDATE keys SET number = ? WHERE key = ? AND number IS NULL"
        self._db.executemany(query, [(capture.number, key) for key in capture.keys])

    def resolve(self, capture: Capture) -> Capture:
        """A revisit with its original's body. Any other capture stays as it is."""
        if not capture.is_revisit or capture.location:
            return capture
        query = "SELECT type, body, truncated, whole, fault FROM keys JOIN bodies USING (number) WHERE key = ?"
        for key in capture.keys:
            if row := self._db.execute(query, (key,)).fetchone():
                kind, body, truncated, whole, fault = row
                kind = capture.content_type or kind
                return replace(
                    capture, content_type=kind, body=body, is_truncated=truncated, is_whole=whole, fault=fault
                )
        return replace(capture, fault="it is a revisit of a record that is not in this file")


class SheetStore:
    """A file's stylesheets and redirects."""

    def __init__(self) -> None:
        self.name = uuid4().hex
        self._db = _temporary_database(self)
        self._db.execute("CREATE TABLE sheets (key, number, location, content_type, body)")
        self._db.execute("CREATE INDEX by_key ON sheets (key, number)")
        self._db.execute("CREATE TABLE changes (number INTEGER PRIMARY KEY)")

    def add(self, capture: Capture) -> None:
        key, row = resource_key(capture.url), (capture.location, capture.content_type, capture.body)
        earlier = self._find(key, capture.number)
        if earlier != row:
            self._db.execute("INSERT INTO sheets VALUES (?, ?, ?, ?, ?)", (key, capture.number, *row))
            if earlier:
                self._db.execute("INSERT INTO changes VALUES (?)", (capture.number,))

    def last_change(self, number: int) -> int:
        """Where a sheet was last captured anew with other content. Tabs must not keep the old one past that."""
        return self._db.execute("SELECT max(number) FROM changes WHERE number < ?", (number,)).fetchone()[0] or 0

    def get(self, url: str, number: int) -> Sheet | None:
        for _ in range(MAX_REDIRECTS):
            if not (row := self._find(resource_key(url), number)):
                break
            location, content_type, body = row
            if not location:
                return Sheet.decode(url, body, content_type)
            try:
                url = urljoin(url, location)
            except ValueError:  # not an address
                break
        return None

    def _find(self, key: str, number: int) -> tuple[str | None, str, bytes] | None:
        """The last capture before record `number`, or else the first after it."""
        query = "SELECT location, content_type, body FROM sheets WHERE key = ? AND number {} LIMIT 1"
        for side in ("< ? ORDER BY number DESC", "> ? ORDER BY number"):
            if row := self._db.execute(query.format(side), (key, number)).fetchone():
                return row[0], row[1], row[2]
        return None


class WarcStyles:
    def __init__(self, store: SheetStore, number: int) -> None:
        self._store = store
        self._number = number
        self.scope = f"{store.name} {store.last_change(number)}"

    async def get(self, url: str) -> Sheet | None:
        return self._store.get(url, self._number)
