"""Analysis in worker processes, so that it uses every core and never stalls the event loop.

Each worker has an executor of its own: when one dies or sticks, it takes only its own page along.
"""

from __future__ import annotations

import asyncio
import gc
import multiprocessing
import os
import signal
import threading
import time
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from typing import TYPE_CHECKING, Any, NamedTuple, TypeVar

import psutil
from loky import BrokenProcessPool, ProcessPoolExecutor, cpu_count

from vbspider.blocks.snapshot import Snapshot
from vbspider.errors import PageError, VbspiderError
from vbspider.render.chromium.browser import own_memory

if TYPE_CHECKING:
    from vbspider.analysis import Analysis
    from vbspider.runtime.overrides import Override

T = TypeVar("T")

# The workers are the parallelism: threads of their own would only compete with each other.
ONE_THREAD = dict.fromkeys(("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"), "1")
NICENESS = 8  # behind the downloads and the tabs, which then switch less: a worker catches up when its backlog is full
ATTEMPTS = 2
START_SECONDS = 120
WORKER_BYTES = 2**30  # Python keeps much of what a huge page made it take
BACKLOG = 4  # snapshots a worker that may wait before rendering is held back

_starting: dict[int, threading.Lock] = {}  # by process, because a fork may inherit a lock that is held


def _prepare(parent: int) -> None:
    def end_with_parent() -> None:
        first = os.getppid()
        while os.getppid() == first and psutil.pid_exists(parent):  # Windows gives an orphan no new parent
            time.sleep(1)
        os._exit(1)

    signal.signal(signal.SIGINT, signal.SIG_IGN)  # after Ctrl-C the pages in flight are still finished
    if hasattr(os, "nice"):
        os.nice(NICENESS)
    threading.Thread(target=end_with_parent, daemon=True).start()


def _warm_up(options: dict[str, Any]) -> int:
    from vbspider import analysis  # only workers load the model and its libraries

    with analysis.collector_paused():
        analysis.warm_up(analysis.Options(**options))
        gc.freeze()  # nothing that is loaded here will ever be garbage
    return os.getpid()


class Job(NamedTuple):
    snapshot: Snapshot  # one without a layout gets that of `html`
    page_type: str = "auto"
    links: bool = False
    override: Override | None = None
    html: str = ""  # for the override to select from


Work = Callable[[Job, dict[str, Any]], T]


def _lay_out(job: Job, _: object = None) -> Snapshot:
    from vbspider.analysis import collector_paused
    from vbspider.render.markup.renderer import snapshot_of

    with collector_paused():
        return snapshot_of(
            job.html, job.snapshot.url, job.snapshot.fetched_at, job.override.ignore if job.override else ()
        )


def _analyse(job: Job, options: dict[str, Any]) -> Analysis:
    from vbspider import analysis
    from vbspider.runtime import overrides

    snapshot = job.snapshot if job.snapshot.layout else _lay_out(job)
    result = analysis.analyse(snapshot, analysis.Options(job.page_type, **options), links=job.links)
    if job.override and job.override.fields:
        overrides.apply(job.override, result.item, job.html, job.snapshot.fetched_at, options["locale"])
    return result


@contextmanager
def _children_allowed() -> Iterator[None]:
    """A pool's process is daemonic, and may start no other lest it leave orphans. Our workers end with their parent."""
    process = multiprocessing.current_process()
    with _starting.setdefault(os.getpid(), threading.Lock()):
        if daemon := process.daemon:
            process.daemon = False
        try:
            yield
        finally:
            if daemon:
                process.daemon = True


class _Worker:
    def __init__(self, options: dict[str, Any]) -> None:
        self._executor = ProcessPoolExecutor(1, initializer=_prepare, initargs=(os.getpid(),), env=ONE_THREAD)
        with _children_allowed():
            self.ready = self.run(_warm_up, options)

    def run(self, function: Callable[..., T], *arguments: object) -> asyncio.Future[T]:
        """Await the result behind a shield: a running call cannot be cancelled, only killed."""
        future: asyncio.Future[T] = asyncio.wrap_future(self._executor.submit(function, *arguments))
        future.add_done_callback(lambda done: done.cancelled() or done.exception())  # nobody may be waiting any more
        return future

    def is_spent(self) -> bool:
        """Whether it has died or grown too large since it was last used."""
        if not self.ready.done() or self.ready.cancelled():
            return False
        if error := self.ready.exception():
            return isinstance(error, BrokenProcessPool)
        with suppress(psutil.Error):
            return not 0 < own_memory(psutil.Process(self.ready.result())) <= WORKER_BYTES
        return True

    def kill(self) -> None:
        self._executor.shutdown(kill_workers=True)


class Workers:
    """At most `size` processes, one per core by default, started as pages call for them."""

    def __init__(
        self, size: int | None, model_dir: str | None, locale: str | None, deadline: float, *, schema_org: bool = False
    ) -> None:
        self.size: int = size or cpu_count()
        self.counts: Counter[str] = Counter()
        self._options = {"model_dir": model_dir, "locale": locale, "schema_org": schema_org}
        self._deadline = deadline
        self._all: set[_Worker] = set()
        self._idle: list[_Worker] = []
        self._free = asyncio.Semaphore(self.size)
        self._waiting = 0
        self._finished = asyncio.Event()

    def expect(self, pages: int) -> None:
        """Start the workers for that many pages at once, without waiting for them."""
        while len(self._all) < min(pages, self.size):
            worker = _Worker(self._options)
            self._all.add(worker)
            self._idle.insert(0, worker)  # the warm ones are taken first
            self.counts["workers_started"] += 1

    async def room(self) -> None:
        """Wait while snapshots pile up."""
        while self._waiting >= BACKLOG * self.size:
            self._finished.clear()
            await self._finished.wait()

    async def analyse(self, job: Job) -> Analysis:
        """Raises PageError for this page's faults, and ModelError if the model cannot be loaded."""
        return await self._do(_analyse, job)

    async def lay_out(self, job: Job) -> Snapshot:
        """The snapshot of the job's markup, for whoever must keep it."""
        return await self._do(_lay_out, job)

    async def _do(self, work: Work[T], job: Job) -> T:
        self._waiting += 1
        try:
            async with self._free:
                for _ in range(ATTEMPTS):
                    try:
                        return await self._run(work, job)
                    except BrokenProcessPool:
                        self.counts["retries"] += 1
            raise PageError(f"the worker process died on this page {ATTEMPTS} times", "crash")
        finally:
            self._waiting -= 1
            self._finished.set()

    def close(self) -> None:
        self._idle.clear()
        while self._all:
            self._all.pop().kill()

    def _end(self, worker: _Worker) -> None:
        self._all.discard(worker)
        worker.kill()

    async def _run(self, work: Work[T], job: Job) -> T:
        while self._idle and self._idle[-1].is_spent():  # which must not count against this page
            self._end(self._idle.pop())
        if not self._idle:
            self.expect(len(self._all) + 1)
        worker = self._idle.pop()
        try:
            await asyncio.wait_for(asyncio.shield(worker.ready), START_SECONDS)
            return await asyncio.wait_for(asyncio.shield(worker.run(work, job, self._options)), self._deadline)
        except (BrokenProcessPool, TimeoutError, asyncio.CancelledError) as error:
            self._end(worker)
            if isinstance(error, TimeoutError):
                raise PageError(f"the analysis took more than {self._deadline:g} seconds", "timeout") from None
            raise
        except VbspiderError:
            raise
        except Exception as error:
            raise PageError(f"the analysis failed: {error!r}", "analysis") from error
        finally:
            if worker in self._all:
                self._idle.append(worker)
