"""A folder of saved pages to label, in the order in which labels help most."""

from __future__ import annotations

import asyncio
import logging
from dataclasses import dataclass, replace
from datetime import UTC, datetime
from pathlib import Path

from tqdm import tqdm

from vbspider.analysis import Options
from vbspider.datasets.labels import LabelledPage
from vbspider.errors import InputError, PageError
from vbspider.report import label_file
from vbspider.report.draft import Draft, is_confirmed
from vbspider.report.stage import ScreenshotRenderer
from vbspider.report.view import page_confidence
from vbspider.runtime.engine import Engine
from vbspider.saved import SavedPage, read_page
from vbspider.saved.inputs import page_files

logger = logging.getLogger(__name__)
KEPT_DRAFTS = 8  # each holds a screenshot


@dataclass
class Listed:
    path: Path
    url: str
    confidence: float
    confirmed: bool


def saved_page(path: Path, root: Path | None, known: LabelledPage | None) -> SavedPage:
    """A page as training will read it: at the address and time of its label, if it has one."""
    page = read_page(path, known.url if known else None, root=root)
    if not known or not (stated := known.record.get("fetched_at")):
        return page
    try:
        when = datetime.fromisoformat(stated)
    except (TypeError, ValueError):
        raise InputError(f'the "fetched_at" of {known.url} is not an ISO 8601 time') from None
    return replace(page, fetched_at=when if when.tzinfo else when.replace(tzinfo=UTC))


class Folder:
    def __init__(self, root: Path, options: Options) -> None:
        if not root.is_dir():
            raise InputError(f"{root} is not a folder: give one that holds saved HTML or MHTML pages")
        self.root, self.file, self._options = root, root / "labels.jsonl", options
        self.pages: list[Listed] = []
        self._stage = ScreenshotRenderer()
        self._drafts: dict[int, Draft] = {}

    async def survey(self) -> None:
        """List the pages: the unconfirmed first, and of those the least confident."""
        known, paths = label_file.stored(self.file), list(page_files(self.root))
        engine = Engine(model_dir=self._options.model_dir, locale=self._options.locale)
        waiting = iter(tqdm(paths, desc="Reading", unit=" pages", disable=None, leave=False))
        found: list[Listed] = []

        async def work() -> None:
            for path in waiting:
                labelled = known.get(path.resolve())
                try:
                    page = saved_page(path, self.root, labelled)
                    snapshot = await engine.render(page.html, page.url, page.styles, page.fetched_at)
                    item = (await engine.analyse(snapshot, self._options.page_type)).item
                except (InputError, PageError) as error:
                    logger.warning("Left out %s: %s", path, str(error).removeprefix(f"{path}: "))
                else:
                    found.append(Listed(path, page.url, page_confidence(item), is_confirmed(labelled)))

        try:
            await asyncio.gather(*(work() for _ in range(engine.workers.size + 1)))
        finally:
            await engine.close()
        # A label file has one line for an address, so a second copy of a page would overwrite the first's labels.
        owners = {page.url: path for path, page in known.items()}
        for one in sorted(found, key=lambda one: (one.confirmed, one.confidence, one.path)):
            if (owner := owners.setdefault(one.url, one.path.resolve())) == one.path.resolve():
                self.pages.append(one)
            else:
                logger.warning("Left out %s: it has the same address as %s", one.path, owner)
        if not self.pages:
            raise InputError(f"{self.root} holds no HTML or MHTML page that can be read")

    async def draft(self, number: int) -> Draft:
        if not (draft := self._drafts.pop(number, None)):
            path = self.pages[number].path
            known = label_file.stored(self.file).get(path.resolve())
            snapshot, screenshot = await self._stage.photograph(saved_page(path, self.root, known))
            draft = Draft(self.file, path, known, snapshot, screenshot, self._options)
        self._drafts = dict([*self._drafts.items(), (number, draft)][-KEPT_DRAFTS:])
        return draft

    async def aclose(self) -> None:
        await self._stage.close()
