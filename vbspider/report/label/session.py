"""One sitting at the label page: the state of each page, what is saved of it, and the steps that can be undone."""

from __future__ import annotations

from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from vbspider.analysis import Options, Trace, trace
from vbspider.blocks.screenshot import Screenshot
from vbspider.blocks.snapshot import Snapshot
from vbspider.datasets.labels import LabelledPage
from vbspider.errors import InputError
from vbspider.report import label_file
from vbspider.report.document import replace_file
from vbspider.report.folder import Folder, is_confirmed, saved_page
from vbspider.report.label import addresses
from vbspider.report.label.draft import Draft, PageState
from vbspider.report.label.words import place_words
from vbspider.report.stage import ScreenshotRenderer
from vbspider.report.view import View, describe
from vbspider.schema.own import Schema
from vbspider.schema.own_file import write_schema

KEPT_LAYOUTS = 8  # each holds a screenshot


@dataclass
class LaidOut:
    snapshot: Snapshot
    screenshot: Screenshot
    words: list[Any]
    traces: dict[str, Trace] = field(default_factory=dict)  # by the type that the page was read as


@dataclass(frozen=True)
class UndoStep:
    """How things stood before a change."""

    number: int
    state: PageState
    schema: bytes | None


def _contents(path: Path) -> bytes | None:
    return path.read_bytes() if path.exists() else None


def _unreadable(page: LabelledPage) -> dict[str, Any]:
    """Labels that training leaves out, such as the 30th of February, are shown so that they can be mended."""
    written = {name.strip().lower(): value for name, value in page.record["labels"].items()}
    return {name: value for name, value in written.items() if name in page.type.labels and name not in page.labels}


class LabelSession:
    def __init__(self, folder: Folder) -> None:
        self.folder = folder
        self.undoable: list[UndoStep] = []
        self.redoable: list[UndoStep] = []
        self.without_address: set[Path] = set()  # folders whose pages, the user says, have none
        self._renderer = ScreenshotRenderer()
        self._layouts: dict[tuple[int, str], LaidOut] = {}
        self._states: dict[int, PageState] = {}
        self._files = self._read_files()

    def _read_files(self) -> tuple[bytes | None, bytes | None]:
        return _contents(self.folder.file), _contents(self.folder.schema_file)

    def refresh(self) -> None:
        """Files that were edited elsewhere meanwhile count, and the steps before that edit cannot be undone."""
        if (files := self._read_files()) != self._files:
            self.folder.reload()
            self._files, self._states, self.undoable, self.redoable = files, {}, [], []

    async def draft(self, number: int) -> Draft:
        """Raises InputError for a page whose file is gone."""
        page = self.folder.pages[number]
        if not page.path.is_file():
            kept = f", or delete its line in {self.folder.file.name}" if self.folder.known(page) else ""
            raise InputError(f"{page.path} is gone: put it back{kept}")
        if number not in self._states:
            known = self.folder.known(page)
            laid_out = await self._laid_out(number, page.url)
            page_type = (known and known.page_type) or self.folder.options.page_type
            if page_type == "auto" and not (known and known.page_type):
                page_type = self._trace(laid_out, page_type).analysis.item.page_type
            labels = _unreadable(known) | known.labels if known else {}
            fetched_at = laid_out.snapshot.fetched_at.isoformat(timespec="seconds")
            self._states[number] = PageState(page.url, page_type, labels, is_confirmed(known), bool(known), fetched_at)
        state = self._states[number]
        traced = self._trace(await self._laid_out(number, state.url), state.page_type)
        return Draft(state, self.folder.schema.types[state.page_type], traced)

    async def view(self, number: int) -> View:
        draft = await self.draft(number)
        laid_out = await self._laid_out(number, draft.state.url)
        words = place_words(draft.trace.tree.passages, laid_out.words)
        return describe(draft.trace, laid_out.screenshot, self.folder.options) | {"words": words}

    async def _laid_out(self, number: int, url: str) -> LaidOut:
        if not (laid_out := self._layouts.pop((number, url), None)):
            page = self.folder.pages[number]
            saved = saved_page(page.path, self.folder.root, self.folder.known(page), url)
            snapshot, (screenshot, words) = await self._renderer.photograph_with_words(saved)
            laid_out = LaidOut(snapshot, screenshot, words)
        self._layouts = dict([*self._layouts.items(), ((number, url), laid_out)][-KEPT_LAYOUTS:])
        return laid_out

    def _trace(self, laid_out: LaidOut, page_type: str) -> Trace:
        options: Options = self.folder.options_for(page_type)
        if options.page_type not in laid_out.traces:
            traced = trace(laid_out.snapshot, options)
            laid_out.traces = dict.fromkeys([options.page_type, traced.analysis.item.page_type], traced)
        return laid_out.traces[options.page_type]

    def readdressed(self, number: int, text: str) -> PageState:
        """Raises InputError. At its real address a page may find other stylesheets, and have other passages."""
        page = self.folder.pages[number]
        url = addresses.completed(text, page.name)
        if (owner := self.folder.owner_of(url)) and owner != page.path.resolve():
            raise InputError(f"{owner.name} has this address already: give each page its own")
        return replace(self._states[number], url=url, places={}, posts=None)

    def commit(self, number: int, state: PageState, schema: Schema | None = None) -> None:
        """Save the page's next state, and perhaps a schema that has grown."""
        before = UndoStep(number, self._states[number], self._files[1])
        if schema:
            write_schema(self.folder.file_schema | schema, self.folder.schema_file)
        after = UndoStep(number, replace(state, stored=True), _contents(self.folder.schema_file))
        if after != before:
            self._restore(after)
            self.undoable.append(before)
            self.redoable.clear()

    def step(self, *, back: bool) -> int:
        """Undo or redo a change. Gives the number of its page."""
        source, target = (self.undoable, self.redoable) if back else (self.redoable, self.undoable)
        if not source:
            raise InputError(f"there is nothing to {'undo' if back else 'redo'}")
        number = source[-1].number
        now = UndoStep(number, self._states[number], self._files[1])
        self._restore(source[-1])
        source.pop()
        target.append(now)
        return number

    def _restore(self, step: UndoStep) -> None:
        folder, page, old, new = self.folder, self.folder.pages[step.number], self._states[step.number], step.state
        if step.schema is not None and step.schema != _contents(folder.schema_file):  # before the line that needs it
            replace_file(folder.schema_file, step.schema)
        if new.stored:
            record = known.record if (known := folder.known(page)) else {}
            about = {
                "url": new.url,
                "page": record["page"] if known and known.path.is_file() else page.name,
                "fetched_at": record.get("fetched_at") or new.fetched_at,
                "page_type": new.page_type,
                "confirmed": new.confirmed,
            }
            changed = {
                name: one for name, one in new.labels.items() if name not in old.labels or old.labels[name] != one
            }
            removed = old.labels.keys() - new.labels.keys()
            if "title" in (*changed, *removed) and "name" not in new.labels:
                removed.add("name")  # the file may have a title under that key
            label_file.update(folder.file, about, changed, removed, old_url=old.url)
        else:
            label_file.remove(folder.file, old.url)
        if step.schema is None:
            folder.schema_file.unlink(missing_ok=True)
        self._states[step.number], self._files, page.url = new, self._read_files(), new.url
        folder.reload()

    async def aclose(self) -> None:
        await self._renderer.close()
