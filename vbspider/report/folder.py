"""A folder of saved pages to label, in the order in which labels help most."""

from __future__ import annotations

import asyncio
import logging
import shlex
from dataclasses import dataclass, replace
from datetime import UTC, datetime
from pathlib import Path

from tqdm import tqdm

from vbspider.analysis import Options
from vbspider.datasets.labels import LabelledPage
from vbspider.errors import InputError, PageError
from vbspider.report import label_file
from vbspider.report.view import page_confidence
from vbspider.runtime.engine import Engine
from vbspider.runtime.jobs import Job
from vbspider.saved import SavedPage, read_page
from vbspider.saved.inputs import page_files
from vbspider.schema.own import BUILT_IN
from vbspider.schema.own_file import model_schema, read_schema, schema_beside

logger = logging.getLogger(__name__)


@dataclass
class ListedPage:
    path: Path
    name: str  # its path within the folder
    url: str
    confidence: float


def is_confirmed(page: LabelledPage | None) -> bool:
    """A line from elsewhere is taken as finished."""
    return page is not None and bool(page.record.get("confirmed", True))


def saved_page(path: Path, root: Path | None, known: LabelledPage | None, url: str | None = None) -> SavedPage:
    """A page as training will read it: at the address and time of its label, if it has one."""
    page = read_page(path, url or (known.url if known else None), root=root)
    if not known or not (stated := known.record.get("fetched_at")):
        return page
    try:
        when = datetime.fromisoformat(stated)
    except (TypeError, ValueError):
        raise InputError(f'the "fetched_at" of {known.url} is not an ISO 8601 time') from None
    return replace(page, fetched_at=when if when.tzinfo else when.replace(tzinfo=UTC))


class Folder:
    """Raises InputError for a damaged label file or schema, so that neither is ever written over."""

    def __init__(self, root: Path, options: Options, schema_file: Path | None = None) -> None:
        if not root.is_dir():
            raise InputError(f"{root} is not a folder: give one that holds saved HTML or MHTML pages")
        self.root, self.file, self.options = root, root / "labels.jsonl", options
        self.schema_file = schema_file or schema_beside(self.file)
        self.pages: list[ListedPage] = []
        self._known: dict[Path, LabelledPage] = {}
        self._model_schema = model_schema(options.model_dir)
        self.reload()
        self.schema.checked(options.page_type)

    def reload(self) -> None:
        """Read the schema and the label file again."""
        self.file_schema = read_schema(self.schema_file) if self.schema_file.exists() else BUILT_IN
        self.schema = self._model_schema | self.file_schema
        self._known = label_file.stored(self.file, self.schema)
        self._orphans = {one.url: one for one in self._known.values() if not one.path.is_file()}
        for page in self.pages:
            page.url = known.url if (known := self.known(page)) else page.url

    def known(self, page: ListedPage) -> LabelledPage | None:
        """A file that was renamed still has the line of its address."""
        return self._known.get(page.path.resolve()) or self._orphans.get(page.url)

    def owner_of(self, url: str) -> Path | None:
        """The file that has this address."""
        owners = {one.url: one.path for one in self.pages} | {one.url: path for path, one in self._known.items()}
        return owners[url].resolve() if url in owners else None

    def status(self, page: ListedPage) -> str:
        return "gone" if not page.path.is_file() else "confirmed" if is_confirmed(self.known(page)) else "open"

    def options_for(self, page_type: str) -> Options:
        """A type that the model was not taught yet still has a title and a text to guess."""
        is_known = page_type in ("auto", *self._model_schema.types)
        return replace(self.options, page_type=page_type if is_known else "other")

    def train_command(self) -> str:
        schema = ["--schema", str(self.schema_file)] * (self.schema_file != schema_beside(self.file))
        model = ["--model", self.options.model_dir] if self.options.model_dir else []
        return shlex.join(["vbspider", "train", str(self.file), *schema, *model, "-o", "my_model"])

    async def survey(self) -> None:
        """List the pages: the unconfirmed first, and of those the least confident."""
        for gone in self._orphans.values():
            logger.warning("%s names %s, which is gone: put it back, or delete that line", gone.where, gone.path)
        engine = Engine(model_dir=self.options.model_dir, locale=self.options.locale)
        page_type = self.options_for(self.options.page_type).page_type
        waiting = iter(tqdm(list(page_files(self.root)), desc="Reading", unit=" pages", disable=None, leave=False))
        found: list[ListedPage] = []

        async def work() -> None:
            for path in waiting:
                try:
                    page = saved_page(path, self.root, self._known.get(path.resolve()))
                    snapshot = await engine.render(page.html, page.url, page.styles, page.fetched_at)
                    item = (await engine.analyse(Job(snapshot, page_type))).item
                except (InputError, PageError) as error:
                    logger.warning("Left out %s: %s", path, str(error).removeprefix(f"{path}: "))
                else:
                    found.append(
                        ListedPage(path, path.relative_to(self.root).as_posix(), page.url, page_confidence(item))
                    )

        try:
            await asyncio.gather(*(work() for _ in range(engine.workers.size + 1)))
        finally:
            await engine.close()
        # A label file has one line for an address, so a second copy of a page would overwrite the first's labels.
        owners = {page.url: path for path, page in self._known.items() if path.is_file()}
        for one in sorted(found, key=lambda one: (is_confirmed(self.known(one)), one.confidence, one.path)):
            if (owner := owners.setdefault(one.url, one.path.resolve())) == one.path.resolve():
                self.pages.append(one)
            else:
                logger.warning("Left out %s: it has the same address as %s", one.path, owner)
        if not self.pages:
            raise InputError(f"{self.root} holds no HTML or MHTML page that can be read")
