"""From a path to its pages. A file's format is told by its first bytes, not by its name."""

from __future__ import annotations

import codecs
import gzip
import os
import re
import shutil
import sys
import tempfile
import zlib
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from datetime import UTC, datetime
from io import BufferedIOBase
from pathlib import Path
from typing import cast

from vbspider.errors import InputError, PageError
from vbspider.saved import mhtml
from vbspider.saved.html import read_html
from vbspider.saved.page import HEAD_BYTES, MAX_FILE_BYTES, PAGE_START, SavedPage

PAGE_NAME = re.compile(r"[^.].*\.(x?html?|xht|shtml|mht|mhtml|warc)(\.gz)?", re.IGNORECASE | re.DOTALL)
RESOURCE_FOLDER = re.compile(r"(.+)(?:_files|\.files|-Dateien|_fichiers|_archivos)")
# A mirroring tool names a file after its address, which may end in anything. `wget -K` keeps originals as .orig.
BACKUP_ENDINGS = (".orig", ".bak", "~")

OnError = Callable[[str, InputError | PageError], None]


def read_page(
    path: str | Path, url: str | None = None, *, encoding: str | None = None, root: Path | None = None
) -> SavedPage:
    """One HTML or MHTML file, gzipped or not. Raises InputError.

    Without `url` the page has the address that the file notes, or else the file's own. Its stylesheets may lie
    anywhere in `root`, if the page does.
    """
    root = root if root and Path(path).resolve().is_relative_to(root.resolve()) else None
    with _named(str(path)), _opened(Path(path)) as (stream, saved_at):
        if _is_warc(stream):
            raise InputError("this is a WARC file, where one HTML or MHTML page is needed")
        return _page(stream, Path(path), root, url, saved_at, encoding)


def read_input(
    spec: str | Path, *, url: str | None = None, encoding: str | None = None, on_error: OnError | None = None
) -> Iterator[SavedPage]:
    """The pages of a file, of the files in a folder, or of standard input ("-").

    `on_error` is told of each bad file (InputError) and each unusable page in a WARC (PageError), and reading goes on.
    Without it, a bad file raises and unusable pages are left out.
    """
    path = None if spec == "-" else Path(spec)
    root = path if path and path.is_dir() else None
    files: Iterator[Path | None] = page_files(root) if root else iter([path])
    found = False
    for file in files:
        found = True
        name = str(file or "standard input")
        try:
            with _named(name), _opened(file) as (stream, saved_at):
                if _is_warc(stream):
                    from vbspider.saved.warc import read_warc  # other formats need not pay for warcio

                    yield from read_warc(stream, saved_at, encoding, on_error or (lambda *_: None))
                else:
                    yield _page(stream, file, root, url, saved_at, encoding)
        except InputError as error:
            if not on_error:
                raise
            on_error(name, error)
    if not found:
        empty = InputError(f"{spec}: the folder holds no HTML, MHTML or WARC file")
        if not on_error:
            raise empty
        on_error(str(spec), empty)


def page_files(root: Path) -> Iterator[Path]:
    for folder, folders, names in os.walk(root):
        pages = sorted(name for name in names if _is_page(Path(folder, name)))
        stems = {Path(name).stem for name in pages}
        # The HTML files in the folder that a browser saves beside a page are its frames and advertisements.
        resources = {name for name in folders if (found := RESOURCE_FOLDER.fullmatch(name)) and found[1] in stems}
        folders[:] = sorted(name for name in folders if name not in resources and not name.startswith("."))
        yield from (Path(folder, name) for name in pages)


def _is_page(path: Path) -> bool:
    if PAGE_NAME.fullmatch(path.name):
        return True
    if path.name.startswith(".") or path.name.endswith(BACKUP_ENDINGS) or not path.is_file():
        return False
    with suppress(OSError), path.open("rb") as file:
        return bool(PAGE_START.match(file.read(HEAD_BYTES)))
    return False


@contextmanager
def _named(name: str) -> Iterator[None]:
    try:
        yield
    except (EOFError, zlib.error, gzip.BadGzipFile) as error:
        raise InputError(f"{name}: the gzip data is damaged or cut short") from error
    except OSError as error:
        raise InputError(f"{name}: {error.strerror or error}") from error
    except InputError as error:
        raise InputError(f"{name}: {error}") from error


@contextmanager
def _opened(path: Path | None) -> Iterator[tuple[BufferedIOBase, datetime]]:
    """A seekable stream of the unpacked bytes, and the time when they were saved."""
    with ExitStack() as stack:
        source = stack.enter_context(path.open("rb")) if path else sys.stdin.buffer
        if not path or not source.seekable():
            copy = stack.enter_context(tempfile.TemporaryFile())
            shutil.copyfileobj(source, copy)
            source = copy
        source.seek(0)
        saved_at = datetime.fromtimestamp(int(os.fstat(source.fileno()).st_mtime), UTC)
        stream = cast(BufferedIOBase, source)
        if _peek(stream, 2) == b"\x1f\x8b":
            stream = stack.enter_context(gzip.GzipFile(fileobj=source, mode="rb"))
        yield stream, saved_at


def _peek(stream: BufferedIOBase, size: int) -> bytes:
    head = stream.read(size)
    stream.seek(0)
    return head


def _is_warc(stream: BufferedIOBase) -> bool:
    return _peek(stream, 5) == b"WARC/"


def _page(
    stream: BufferedIOBase,
    path: Path | None,
    root: Path | None,
    url: str | None,
    saved_at: datetime,
    encoding: str | None,
) -> SavedPage:
    data = stream.read(MAX_FILE_BYTES + 1)
    if len(data) > MAX_FILE_BYTES:
        raise InputError(f"the page is larger than {MAX_FILE_BYTES >> 20} MB")
    path = path and path.parent.resolve() / path.name
    message = data.removeprefix(codecs.BOM_UTF8).lstrip()
    if mhtml.START.match(message[:HEAD_BYTES]):
        return mhtml.read_mhtml(message, url, path.as_uri() if path else "about:blank", saved_at, encoding)
    return read_html(data, path, root, url, saved_at, encoding)
