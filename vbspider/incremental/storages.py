"""Feed storages that never show half an item: a file grows by whole lines, or appears when it is complete."""

from __future__ import annotations

import fcntl
import io
import os
import shutil
import socket
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from tempfile import TemporaryFile
from typing import IO, TYPE_CHECKING, Any, cast
from uuid import uuid4

import orjson
from scrapy.extensions.feedexport import FileFeedStorage, FTPFeedStorage
from scrapy.utils.asyncio import run_in_thread
from scrapy.utils.defer import deferred_from_coro

from vbspider.incremental.crawl_state import CrawlState
from vbspider.scrapy_ext.ftp import ftp_folder, ftp_has

if TYPE_CHECKING:
    from scrapy import Spider
    from twisted.internet.defer import Deferred

LINE_FORMATS = ("jsonlines", "jsonl", "jl")
UNFINISHED = f"unfinished feeds on {socket.gethostname()}"


class LineFile(io.FileIO):
    """Each write is one line. One that fails is taken back."""

    def __init__(self, path: Path) -> None:
        super().__init__(path, "a+")
        with self._locked():
            self._mend()

    def write(self, line: Any) -> int:
        with self._locked():
            end, rest = self.seek(0, os.SEEK_END), memoryview(line)
            try:
                while rest:
                    rest = rest[super().write(rest) :]
            except OSError:
                self.truncate(end)
                raise
        return len(line)

    def sync(self) -> None:
        os.fsync(self)

    def _mend(self) -> None:
        """A run that was killed within a write has left the start of a line."""
        start = end = self.seek(0, os.SEEK_END)
        while start:
            size = min(start, 2**16)
            cut = os.pread(self.fileno(), size, start - size).rfind(b"\n") + 1
            start -= size - cut
            if cut:
                break
        if start < end:
            try:
                orjson.loads(os.pread(self.fileno(), end - start, start).removeprefix(b"\xef\xbb\xbf"))
                super().write(b"\n")
            except orjson.JSONDecodeError:
                self.truncate(start)

    @contextmanager
    def _locked(self) -> Iterator[None]:
        fcntl.flock(self, fcntl.LOCK_EX)  # workers on one machine may share the file
        try:
            yield
        finally:
            fcntl.flock(self, fcntl.LOCK_UN)


class LocalStorage(FileFeedStorage):
    def __init__(self, uri: str, *, feed_options: dict[str, Any] | None = None) -> None:
        super().__init__(uri, feed_options=feed_options)
        options = feed_options or {}
        plain = "postprocessing" not in options and not (options.get("encoding") or "").lower().startswith("utf-16")
        self._by_line = self.write_mode == "ab" and options.get("format") in LINE_FORMATS and plain
        self._written: Path | None = None

    def open(self, spider: Spider) -> IO[bytes]:
        self._target = target = Path(self.path).resolve()
        if Path(self.path).exists() and (self.write_mode == "xb" or not target.is_file()):
            return super().open(spider)  # which refuses, or opens a pipe or device
        target.parent.mkdir(parents=True, exist_ok=True)
        self._written = target if self._by_line else target.with_name(f".{target.name}.{uuid4().hex[:8]}.part")
        self._state = cast("CrawlState", spider.crawler.get_extension(CrawlState))
        self._state.note(UNFINISHED, str(self._written), "lines" if self._by_line else "part")
        if self._by_line:
            lines = LineFile(target)
            _sync_folder(target.parent)
            return lines
        file = self._written.open("wb")
        fcntl.flock(file, fcntl.LOCK_EX)  # tells other runs that it is not left over
        if target.exists():
            shutil.copymode(target, self._written)
            if self.write_mode == "ab":
                with target.open("rb") as earlier:
                    shutil.copyfileobj(earlier, file)
        return file

    def store(self, file: IO[bytes]) -> None:
        with file:
            if not self._written:
                return
            file.flush()
            if self._state.failure and not self._by_line:
                self._written.unlink()
                raise OSError("the crawl could not store all its items, so this file is left as it was")
            os.fsync(file)
            if not self._by_line:
                self._written.replace(self._target)
                _sync_folder(self._target.parent)
        self._state.note(UNFINISHED, str(self._written), None)


class FtpStorage(FTPFeedStorage):
    """Uploads under another name and renames, because FTP keeps what it got of an upload that broke off."""

    def __init__(self, uri: str, *args: Any, feed_options: dict[str, Any] | None = None, **kwargs: Any) -> None:
        super().__init__(uri, *args, feed_options=feed_options, **kwargs)
        self.mode = (feed_options or {}).get("mode") or "overwrite"

    def store(self, file: IO[bytes]) -> Deferred[None]:
        return deferred_from_coro(run_in_thread(self._upload, file))

    def _upload(self, file: IO[bytes]) -> None:
        with file, ftp_folder(self) as (ftp, name), TemporaryFile() as whole:
            if self.mode != "overwrite" and ftp_has(ftp, name):
                if self.mode == "create":
                    raise FileExistsError(self.path)
                ftp.retrbinary(f"RETR {name}", whole.write)
            file.seek(0)
            shutil.copyfileobj(file, whole)
            whole.seek(0)
            ftp.storbinary(f"STOR .{name}.part", whole)
            ftp.rename(f".{name}.part", name)


def tidy_feeds(state: CrawlState) -> None:
    """Mend or remove what killed runs were writing. With dated names, no later run opens those files."""
    for name, kind in state.notes(UNFINISHED).items():
        path = Path(name)
        with suppress(OSError):  # another worker is writing it, or it is no longer ours to change
            if path.exists() and kind == "lines":
                LineFile(path).close()
            elif path.exists():
                with path.open("rb") as file:
                    fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
                    path.unlink()
            state.note(UNFINISHED, name, None)


def _sync_folder(folder: Path) -> None:
    descriptor = os.open(folder, os.O_RDONLY)
    try:
        os.fsync(descriptor)
    finally:
        os.close(descriptor)
