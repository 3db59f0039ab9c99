"""Analysis in worker processes, so that it uses every core and never stalls the event loop.

Each worker has an executor of its own: when one dies or sticks, it takes only its own pages along.
"""

from __future__ import annotations

import asyncio
import multiprocessing
import os
import threading
from collections import Counter, deque
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from datetime import UTC, datetime
from math import ceil
from typing import TYPE_CHECKING, Any, NamedTuple, TypeVar

import psutil
from loky import BrokenProcessPool, ProcessPoolExecutor

from vbspider.blocks.snapshot import Snapshot
from vbspider.errors import PageError
from vbspider.render.chromium.browser import own_memory
from vbspider.runtime import jobs
from vbspider.runtime.jobs import Job, Work

if TYPE_CHECKING:
    from vbspider.analysis import Analysis
    from vbspider.profiles.review import PageReview

T = TypeVar("T")

# The workers are the parallelism: threads of their own would only compete with each other.
ONE_THREAD = dict.fromkeys(("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"), "1")
ATTEMPTS = 2
START_SECONDS = 120
WORKER_BYTES = 2**30  # Python keeps much of what a huge page made it take
BATCH, BATCH_CHARACTERS = 8, 1_000_000  # of waiting pages, which a worker takes together
BACKLOG = 2 * BATCH  # pages a worker that may wait before rendering is held back

_starting: dict[int, threading.Lock] = {}  # by process, because a fork may inherit a lock that is held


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
        self._executor = ProcessPoolExecutor(1, initializer=jobs.prepare, initargs=(os.getpid(),), env=ONE_THREAD)
        with _children_allowed():
            self.ready = self.run(jobs.warm_up, options)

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


class _Order(NamedTuple):
    work: Work
    job: Job
    result: asyncio.Future[Any]


class Workers:
    """At most `size` processes, started as pages call for them."""

    def __init__(
        self, size: int, model_dir: str | None, locale: str | None, deadline: float, *, schema_org: bool = False
    ) -> None:
        self.size = size
        self.counts: Counter[str] = Counter()
        self._options = {"model_dir": model_dir, "locale": locale, "schema_org": schema_org}
        self._deadline = deadline
        self._all: set[_Worker] = set()
        self._idle: list[_Worker] = []
        self._queue: deque[_Order] = deque()
        self._serving: set[asyncio.Task[Any]] = set()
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
        analysis: Analysis = await self._do(jobs.analysing, job)
        return analysis

    async def lay_out(self, job: Job) -> Snapshot:
        """The snapshot of the job's markup, for whoever must keep it."""
        snapshot: Snapshot = await self._do(jobs.laying_out, job)
        return snapshot

    async def review(self, profile: bytes, sample: list[bytes]) -> tuple[bytes, list[PageReview]]:
        """The profile with what the sample adds, and what it makes of each of those pages."""
        job = Job(Snapshot("", datetime.now(UTC), ""), profile=profile, sample=sample)
        reviewed: tuple[bytes, list[PageReview]] = await self._do(jobs.reviewing, job)
        return reviewed

    def close(self) -> None:
        for task in self._serving:
            task.cancel()
        while self._queue:
            self._queue.pop().result.cancel()
        self._idle.clear()
        while self._all:
            self._all.pop().kill()

    async def _do(self, work: Work, job: Job) -> Any:
        self._queue.append(order := _Order(work, job, asyncio.get_running_loop().create_future()))
        if len(self._serving) < self.size:
            self._serving.add(asyncio.create_task(self._serve()))
        self._waiting += 1
        try:
            result = await order.result
        finally:
            self._waiting -= 1
            self._finished.set()
        if isinstance(result, Exception):
            raise result
        return result

    async def _serve(self) -> None:
        batch: list[_Order] = []
        try:
            while batch := self._next_batch():
                for order, result in zip(batch, await self._results(batch), strict=True):
                    if not order.result.done():
                        order.result.set_result(result)
        finally:
            self._serving -= {asyncio.current_task()}
            for order in batch:
                order.result.cancel()

    def _next_batch(self) -> list[_Order]:
        """A fair share of the waiting pages. A large one goes alone."""
        batch: list[_Order] = []
        most, room = min(BATCH, ceil(len(self._queue) / self.size)), BATCH_CHARACTERS
        while self._queue and len(batch) < most:
            job = self._queue[0].job
            room -= len(job.snapshot.layout or job.html)
            if batch and room < 0:
                break
            if not (order := self._queue.popleft()).result.cancelled():
                batch.append(order)
        return batch

    async def _results(self, batch: list[_Order], attempt: int = 1) -> list[Any]:
        """If a batch fails as a whole, each of its pages is tried alone."""
        try:
            return await self._run(batch)
        except Exception as error:
            if len(batch) > 1:
                self.counts["retries"] += 1
                return [result for order in batch for result in await self._results([order])]
            if isinstance(error, BrokenProcessPool) and attempt < ATTEMPTS:
                self.counts["retries"] += 1
                return await self._results(batch, attempt + 1)
            if isinstance(error, BrokenProcessPool):
                return [PageError(f"the worker process died on this page {ATTEMPTS} times", "crash")]
            if isinstance(error, TimeoutError):
                return [PageError(f"the analysis took more than {self._deadline:g} seconds", "timeout")]
            return [jobs.reported(error)]

    def _end(self, worker: _Worker) -> None:
        self._all.discard(worker)
        worker.kill()

    async def _run(self, batch: list[_Order]) -> list[Any]:
        while self._idle and self._idle[-1].is_spent():  # which must not count against these pages
            self._end(self._idle.pop())
        if not self._idle:
            self.expect(len(self._all) + 1)
        worker, given = self._idle.pop(), [(order.work, order.job) for order in batch]
        try:
            if not worker.ready.done():
                await asyncio.wait_for(asyncio.shield(worker.ready), START_SECONDS)
            worker.ready.result()
            async with asyncio.timeout(self._deadline):
                return await asyncio.shield(worker.run(jobs.work_on, given, self._options))
        except (BrokenProcessPool, TimeoutError, asyncio.CancelledError):
            self._end(worker)
            raise
        finally:
            if worker in self._all:
                self._idle.append(worker)
