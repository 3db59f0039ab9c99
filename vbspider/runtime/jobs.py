"""What runs in a worker process. The model and its libraries are imported only there."""

from __future__ import annotations

import gc
import os
import signal
import threading
import time
import traceback
from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, Any, NamedTuple

import psutil

from vbspider.blocks.snapshot import Snapshot
from vbspider.errors import PageError, VbspiderError
from vbspider.labelling.steps import Steps, in_turns

if TYPE_CHECKING:
    from vbspider.analysis import Analysis
    from vbspider.profiles.review import PageReview
    from vbspider.runtime.overrides import Override

NICENESS = 8  # behind the downloads and the tabs, which then switch less: a worker catches up when its backlog is full
MOST_BYTES = 1536 * 2**20  # about twice what a page of 300,000 elements takes
WATCH_SECONDS = 0.2


class Job(NamedTuple):
    snapshot: Snapshot  # one without a layout gets that of `html`
    page_type: str = "auto"
    links: bool = False
    override: Override | None = None
    html: str = ""  # for the override to select from
    profile: bytes | None = None  # of the page's site
    sample: Sequence[bytes] = ()  # summaries of its pages, for the profile to learn from

    @property
    def ignore(self) -> Sequence[str]:
        return self.override.ignore if self.override else ()


Work = Callable[[Job, dict[str, Any]], Steps[Any]]


def prepare(parent: int) -> None:
    def watch() -> None:
        """Ends the worker with its parent, and when a page fills the machine faster than its deadline comes."""
        first, worker = os.getppid(), psutil.Process()
        while os.getppid() == first and psutil.pid_exists(parent):  # Windows gives an orphan no new parent
            if worker.memory_info().rss > MOST_BYTES:
                break
            time.sleep(WATCH_SECONDS)
        os._exit(1)

    signal.signal(signal.SIGINT, signal.SIG_IGN)  # after Ctrl-C the pages in flight are still finished
    if hasattr(os, "nice"):
        os.nice(NICENESS)
    threading.Thread(target=watch, daemon=True).start()


def warm_up(options: dict[str, Any]) -> int:
    from vbspider import analysis

    with analysis.collector_paused():
        analysis.warm_up(analysis.Options(**options))
        gc.freeze()  # nothing that is loaded here will ever be garbage
    return os.getpid()


def work_on(batch: Sequence[tuple[Work, Job]], options: dict[str, Any]) -> list[Any]:
    """Each job's result, or else its VbspiderError."""
    from vbspider.analysis import collector_paused

    with collector_paused():
        results = in_turns([work(job, options) for work, job in batch])
    return [reported(one) if isinstance(one, Exception) else one for one in results]


def reported(error: Exception) -> VbspiderError:
    if isinstance(error, VbspiderError):
        return error
    fault = PageError(f"the analysis failed: {error!r}", "analysis")
    fault.add_note("".join(traceback.format_exception(error)))  # unlike a cause, a note reaches the other process
    return fault


def laying_out(job: Job, _: object) -> Steps[Snapshot]:
    from vbspider.render.markup.renderer import snapshot_of

    yield
    return snapshot_of(job.html, job.snapshot.url, job.snapshot.fetched_at, job.ignore)


def reviewing(job: Job, options: dict[str, Any]) -> Steps[tuple[bytes, list[PageReview]]]:
    from vbspider.labelling.model import load_model
    from vbspider.profiles.review import review

    yield
    return review(job.profile or b"", job.sample, load_model(options["model_dir"]).version)


def analysing(job: Job, options: dict[str, Any]) -> Steps[Analysis]:
    from vbspider.analysis import Options, tracing
    from vbspider.blocks.tree import build_tree, tree_from_layout

    if job.snapshot.layout:
        tree = build_tree(job.snapshot)
    else:
        from vbspider.render.markup.renderer import lay_out

        tree = tree_from_layout(lay_out(job.html, job.ignore))
    yield
    traced = yield from tracing(
        job.snapshot, tree, Options(job.page_type, profile=job.profile, **options), links=job.links
    )
    result = traced.spent()
    if job.override and job.override.fields:
        from vbspider.runtime import overrides

        has_content = overrides.apply(job.override, result.item, job.html, job.snapshot.fetched_at, options["locale"])
        if has_content and result.rejection == "empty":
            result.rejection = None
    return result
