"""The state of one machine: a SQLite file that one run holds at a time."""

from __future__ import annotations

import sqlite3
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import orjson

from vbspider.incremental.records import FORMAT, PageRecord, StateError, check_format

APPLICATION = int.from_bytes(b"vbsp")
SCHEMA = (
    "CREATE TABLE pages (key TEXT PRIMARY KEY, site TEXT, rank REAL, record BLOB) WITHOUT ROWID",
    "CREATE INDEX by_rank ON pages (site, rank) WHERE rank IS NOT NULL",
    "CREATE TABLE notes (topic TEXT, name TEXT, value BLOB, PRIMARY KEY (topic, name))",
    f"PRAGMA application_id = {APPLICATION}",
    f"PRAGMA user_version = {FORMAT}",
)
RANKED = (
    "SELECT rank, key, record FROM pages WHERE site = ? AND (rank, key) > (?, ?) AND rank <= ? "
    "ORDER BY rank, key LIMIT 200"
)
REMEDY = "Restore it from a backup, or delete it to export everything again"


class SqliteStore:
    def __init__(self, path: Path) -> None:
        self.path = path
        with self._errors():
            path.parent.mkdir(parents=True, exist_ok=True)
            self._db = sqlite3.connect(path, timeout=0)
        try:
            self._open()
        except StateError:
            self._db.close()
            raise

    def get(self, key: str) -> PageRecord | None:
        with self._errors():
            row = self._db.execute("SELECT record FROM pages WHERE key = ?", (key,)).fetchone()
            return PageRecord.loads(row[0]) if row else None

    def put(self, key: str, record: PageRecord, *, replace: bool = True) -> None:
        query = f"INSERT OR {'REPLACE' if replace else 'IGNORE'} INTO pages VALUES (?, ?, ?, ?)"
        self._run(query, key, record.site, record.rank, record.dumps())

    def forget(self, key: str, site: str) -> None:
        self._run("DELETE FROM pages WHERE key = ?", key)

    def ranked(self, site: str, low: float, high: float) -> Iterator[PageRecord]:
        key = ""
        while rows := self._run(RANKED, site, low, key, high):  # in pieces, since the crawl writes meanwhile
            low, key, _ = rows[-1]
            with self._errors():
                records = [PageRecord.loads(row[2]) for row in rows]
            yield from records

    def scan(self) -> Iterator[tuple[str, PageRecord]]:
        with self._errors():
            for key, data in self._db.execute("SELECT key, record FROM pages"):
                yield key, PageRecord.loads(data)

    def mark_upgraded(self) -> None:
        self._run(f"PRAGMA user_version = {FORMAT}")

    def notes(self, topic: str) -> dict[str, Any]:
        rows = self._run("SELECT name, value FROM notes WHERE topic = ?", topic)
        with self._errors():
            return {name: orjson.loads(value) for name, value in rows}

    def note(self, topic: str, name: str, value: Any) -> None:
        if value is None:
            self._run("DELETE FROM notes WHERE topic = ? AND name = ?", topic, name)
        else:
            self._run("INSERT OR REPLACE INTO notes VALUES (?, ?, ?)", topic, name, orjson.dumps(value))

    def commit(self) -> None:
        with self._errors():
            self._db.commit()

    def close(self) -> None:
        self._db.close()

    def _open(self) -> None:
        # The lock lasts as long as the process does, so a killed run leaves none behind.
        self._run("PRAGMA locking_mode = EXCLUSIVE")
        self._run("BEGIN EXCLUSIVE")
        if not self._run("SELECT 1 FROM sqlite_master"):
            for statement in SCHEMA:
                self._run(statement)
        if self._run("PRAGMA application_id") != [(APPLICATION,)]:
            raise StateError(f"{self.path} is not a state of vbspider: choose another VB_STATE_DIR")
        self.format = check_format(self._run("PRAGMA user_version")[0][0], self.path)
        self.commit()

    def _run(self, query: str, *values: object) -> list[Any]:
        with self._errors():
            return self._db.execute(query, values).fetchall()

    @contextmanager
    def _errors(self) -> Iterator[None]:
        try:
            yield
        except (sqlite3.OperationalError, OSError) as error:
            if getattr(error, "sqlite_errorcode", None) == sqlite3.SQLITE_BUSY:
                raise StateError(f"another run is using the state {self.path}: wait for it to end") from error
            raise StateError(f"cannot use the state {self.path}: {error}. Check its disk and permissions") from error
        except (sqlite3.DatabaseError, orjson.JSONDecodeError, TypeError) as error:
            raise StateError(f"the state {self.path} is damaged: {error}. {REMEDY}") from error
