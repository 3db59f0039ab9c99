"""Extraction without Scrapy: render, segment, focus and label in a row."""

from __future__ import annotations

import asyncio
import os
import threading
import weakref
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, wait
from dataclasses import replace
from datetime import UTC, datetime
from functools import partial
from multiprocessing.util import Finalize
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple, Self

from vbspider.blocks.snapshot import Snapshot
from vbspider.errors import InputError, PageError, VbspiderError
from vbspider.fetch.addresses import site_name
from vbspider.fetch.decoding import decode
from vbspider.fetch.loops import LoopThread
from vbspider.fetch.styles import NoStyles
from vbspider.fetch.urls import SCHEME, keep_url, web_url
from vbspider.render.renderer import Document, Rendering
from vbspider.runtime.engine import Engine, LivePage, rejection
from vbspider.runtime.incomplete import mark
from vbspider.runtime.jobs import Job
from vbspider.runtime.learning import SiteLearner
from vbspider.runtime.modes import checked_mode
from vbspider.runtime.profile_store import ProfileFolder
from vbspider.saved import SavedPage
from vbspider.schema.items import Item

if TYPE_CHECKING:
    from vbspider.analysis import Analysis
    from vbspider.runtime.web import Web

AHEAD = 8  # pages a worker that `extract_all` has under way, so that one slow page idles no core
MOST_AHEAD = 200  # pages, with those that wait for their site's profile or for their turn
POLL_SECONDS = 0.05
EXIT_PRIORITY = 100  # before multiprocessing closes the workers' queues


class _Downloaded(NamedTuple):
    document: Document
    fetched_at: datetime


_Source = SavedPage | _Downloaded | str  # a string is a URL
_FETCHED_STYLES = NoStyles()  # stands in for a page's own network, which only the engine's thread can make


class _Batch(NamedTuple):
    """The pages of one call of `extract_all`."""

    learner: SiteLearner | None
    places: threading.Semaphore  # each page holds one until it has been read once


class _EngineThread:
    """The engine on an event loop of its own, so that any thread and any other loop can call it."""

    def __init__(self, engine: Engine, profiles: ProfileFolder | None, *, learns: bool) -> None:
        self.engine, self.profiles, self.learns = engine, profiles, learns
        self._thread = LoopThread("vbspider")
        self.loop = self._thread.loop
        self._web: Web | None = None
        self._pages: weakref.WeakSet[asyncio.Future[Item]] = weakref.WeakSet()

    async def extract(self, source: _Source, page_type: str, batch: _Batch | None) -> Item:
        task = asyncio.ensure_future(self._extract(source, page_type, batch))
        self._pages.add(task)
        return await task

    def close(self) -> None:
        asyncio.run_coroutine_threadsafe(self._close(), self.loop).result()
        self._thread.close()

    async def _extract(self, source: _Source, page_type: str, batch: _Batch | None) -> Item:
        is_recorded = isinstance(source, SavedPage) and source.note  # and so is read as its crawl read it
        learner = batch.learner if batch and not is_recorded else None
        try:
            analysis, job, rendering = await self._read(source, page_type, learner)
        finally:
            if batch:
                batch.places.release()
        sampled = learner and learner.enter(job.snapshot.url, analysis, len(job.snapshot.layout) + len(job.html))
        if learner and sampled and (profile := await learner.wait(sampled, analysis)):
            analysis = await self.engine.analyse(job._replace(profile=profile), rendering)
        if error := rejection(analysis):
            raise error
        if isinstance(source, SavedPage):
            mark(analysis.item, source.incomplete)
        elif isinstance(source, str):
            keep_url(analysis.item, source)
        return analysis.item

    async def _read(
        self, source: _Source, page_type: str, learner: SiteLearner | None
    ) -> tuple[Analysis, Job, Rendering | None]:
        """The page's analysis, with what it takes to read the page again."""
        self.engine.warm_up(1)
        if not isinstance(source, SavedPage):
            live = await self._live(source)
            live.is_product, live.profile = page_type == "product", self._profile(live.document.url, learner)
            analysis, rendering = await self.engine.read(live, await self.engine.lay_out(live), page_type)
            return analysis, live.job(rendering, page_type), rendering
        if source.styles is _FETCHED_STYLES:
            source = replace(source, styles=self._online().network(source.url))
        if source.note and page_type == "auto":
            page_type = self.engine.schema.checked(source.note.page_type)
        profile = source.profile if source.note and self.learns else self._profile(source.url, learner)
        job = Job(source.snapshot or Snapshot(source.url, source.fetched_at, ""), page_type, profile=profile)
        return *await self.engine.read_saved(source, job), None

    def _profile(self, url: str, learner: SiteLearner | None) -> bytes | None:
        if learner:
            return learner.profile(url)
        return (self.profiles.get(site_name(url)) or None) if self.profiles and self.learns else None

    async def _live(self, source: _Downloaded | str) -> LivePage:
        if isinstance(source, str):
            return await self._online().page(source, self.engine.mode)
        network = self._online().network(source.document.url)
        return LivePage(source.document, network, source.fetched_at, self.engine.mode)

    def _online(self) -> Web:
        from vbspider.runtime.web import Web  # offline use need not pay for an HTTP client

        self._web = self._web or Web()
        return self._web

    async def _close(self) -> None:
        for task in self._pages:
            task.cancel()
        await asyncio.gather(*self._pages, return_exceptions=True)
        if self._web:
            await self._web.close()
        await self.engine.close()


class Extractor:
    """A warm browser and workers for many pages. Use it in `with` or `async with`, or call `close`.

    Any thread or event loop may call it, and calls made at the same time run in parallel. `render` is as
    VB_RENDER, but only URLs given to `extract_all` ever have their scripts run. Another process that gets it,
    by a fork or a pickle, starts a browser and workers of its own.

    `extract_all` learns each site from its pages, unless `learn` is off. All calls use the profiles that a crawl has
    kept in `state_dir`.
    """

    def __init__(
        self,
        *,
        model_dir: str | os.PathLike[str] | None = None,
        locale: str | None = None,
        browser_path: str | None = None,
        tabs: int | None = None,
        workers: int | None = None,
        timeout: float | None = None,
        render: str = "auto",
        schema_org: bool = False,
        learn: bool = True,
        state_dir: str | os.PathLike[str] | None = None,
    ) -> None:
        self._learns, self._profiles = learn, ProfileFolder(Path(state_dir), read_only=True) if state_dir else None
        self._new_engine = partial(
            Engine,
            model_dir=os.fspath(model_dir) if model_dir else None,
            locale=locale,
            browser_path=browser_path,
            tabs=tabs,
            workers=workers,
            timeout=timeout,
            mode=checked_mode(render, "render"),
            schema_org=schema_org,
        )
        self._closed = False
        # Both by process. What a fork has inherited is the parent's, and is neither used nor closed.
        self._sessions: dict[int, tuple[_EngineThread, Callable[[], object]]] = {}
        self._locks: dict[int, threading.Lock] = {}
        self._session()

    def __getstate__(self) -> dict[str, Any]:
        return vars(self) | {"_sessions": {}, "_locks": {}}

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *_: object) -> None:
        await asyncio.to_thread(self.close)

    def close(self) -> None:
        """End the browser and the workers. Pages still under way are cancelled."""
        self._closed = True
        if own := self._sessions.get(os.getpid()):
            own[1]()

    def extract(
        self,
        html: str | bytes,
        url: str = "about:blank",
        *,
        page_type: str = "auto",
        fetch_styles: bool = False,
        fetched_at: datetime | None = None,
    ) -> Item:
        """The item of one page. Raises PageError if the page cannot be read or is not content.

        Nothing is downloaded, but for the page's stylesheets with `fetch_styles`.
        """
        return self._submit(_page(html, url, fetch_styles, fetched_at), page_type).result()

    async def extract_async(
        self,
        html: str | bytes,
        url: str = "about:blank",
        *,
        page_type: str = "auto",
        fetch_styles: bool = False,
        fetched_at: datetime | None = None,
    ) -> Item:
        """As `extract`, without blocking the event loop."""
        page = _page(html, url, fetch_styles, fetched_at)
        return await asyncio.wrap_future(self._submit(page, page_type))

    def extract_downloaded(
        self, document: Document, *, page_type: str = "auto", fetched_at: datetime | None = None
    ) -> Item:
        """The item of a page that another client has just downloaded. What it loads is fetched, as for a URL."""
        return self._submit(_Downloaded(document, _moment(fetched_at)), page_type).result()

    def extract_all(
        self, pages: Iterable[SavedPage | str], *, page_type: str = "auto"
    ) -> Iterator[tuple[str, Item | PageError]]:
        """Each page's URL with its item or its error, in input order, on every core. A string is a URL to download."""
        session, pending = self._session(), deque[tuple[str, Future[Item]]]()
        session.engine.schema.checked(page_type)
        ahead = AHEAD * session.engine.workers.size
        learner = SiteLearner(session.engine.workers, self._profiles) if self._learns else None
        batch = _Batch(learner, threading.Semaphore(ahead))

        def first_outcome() -> tuple[str, Item | PageError]:
            """Its page waits no longer for its site's other pages."""
            url, future = pending.popleft()
            while learner and not future.done():
                session.loop.call_soon_threadsafe(learner.release_longest_waiting)
                wait([future], POLL_SECONDS)
            return _outcome(url, future)

        def rest() -> Iterator[tuple[str, Item | PageError]]:
            for _ in range(ahead if learner else 0):  # until all are read once
                batch.places.acquire()
            while pending:
                yield first_outcome()

        try:
            for page in pages:
                source = web_url(page) if isinstance(page, str) else page
                batch.places.acquire()
                pending.append((page if isinstance(page, str) else page.url, self._submit(source, page_type, batch)))
                while pending and (len(pending) >= max(MOST_AHEAD, ahead) or pending[0][1].done()):
                    yield first_outcome()
        except InputError:  # the pages before a bad file still count
            yield from rest()
            raise
        yield from rest()

    def _submit(self, source: _Source, page_type: str, batch: _Batch | None = None) -> Future[Item]:
        session = self._session()
        session.engine.schema.checked(page_type)
        return asyncio.run_coroutine_threadsafe(session.extract(source, page_type, batch), session.loop)

    def _session(self) -> _EngineThread:
        if self._closed:
            raise VbspiderError("this Extractor is closed: make a new one")
        process = os.getpid()
        with self._locks.setdefault(process, threading.Lock()):
            if process not in self._sessions:
                session = _EngineThread(self._new_engine(), self._profiles, learns=self._learns)
                # Unlike weakref's, it also runs as a pool's process ends, which would wait for our workers for ever.
                self._sessions[process] = session, Finalize(self, session.close, exitpriority=EXIT_PRIORITY)
            return self._sessions[process][0]


def _page(html: str | bytes, url: str, fetch_styles: bool, fetched_at: datetime | None) -> SavedPage:
    if not isinstance(html, str | bytes):
        raise InputError(f"html is a {type(html).__name__}: give the page's text or bytes")
    if isinstance(html, str) and SCHEME.match(html) and "<" not in html:
        raise InputError("html is an address: give the page's text, or download it with Extractor.extract_all([url])")
    # A string may hold half an emoji, which no later step could encode.
    text = html.removeprefix("\ufeff").encode(errors="replace").decode() if isinstance(html, str) else decode(html)
    if fetch_styles:
        return SavedPage(web_url(url), text, _FETCHED_STYLES, _moment(fetched_at))
    return SavedPage(url, text, NoStyles(), _moment(fetched_at))


def _moment(fetched_at: datetime | None) -> datetime:
    when = fetched_at or datetime.now(UTC).replace(microsecond=0)
    return when if when.tzinfo else when.astimezone()


def _outcome(url: str, future: Future[Item]) -> tuple[str, Item | PageError]:
    try:
        return url, future.result()
    except PageError as error:
        return url, error
