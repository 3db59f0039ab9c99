"""Crawls a site on two nights, as a user would."""

from __future__ import annotations

import json
import os
import shutil
import signal
import subprocess
import time
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from .front import FrontServer, Request
from .running import RunningSite
from .scoring import Score, score_night

MIN_SHARE_RIGHT = 0.98
MAX_REQUESTS_PER_PAGE = 2
STOP_REQUESTS_PER_PAGE = 3


@dataclass(frozen=True)
class Night:
    number: int
    score: Score
    requests: list[Request]  # for pages
    pages: list[str]
    refused: list[str]
    exit_code: int

    @property
    def passed(self) -> bool:
        """Whether it met every target. The second night has too few fields for a share to be a target."""
        score = self.score
        return (
            len(score.faults) == score.count("field")
            and (self.number > 1 or score.share_right >= MIN_SHARE_RIGHT)
            and len(self.requests) <= MAX_REQUESTS_PER_PAGE * len(self.pages)
            and not (self.refused or self.exit_code)
        )


def crawl_nights(site: RunningSite, program: Path, options: Sequence[str], folder: Path) -> Iterator[Night]:
    """Leaves the state, and each night's items, log and requests, in the folder."""
    shutil.rmtree(folder / "state", ignore_errors=True)
    command = [program, "crawl", site.url, "--type", site.engine.content.page_type, "--state", "state"]
    command += ["-s", "AUTOTHROTTLE_ENABLED=False", *options]
    environment = os.environ | site.front.proxy_environment() | {"TLDEXTRACT_PUBLIC_SUFFIX_LIST_URLS": ""}
    for number in 1, 2:
        changes = site.edit() if number == 2 else None
        pages = site.pages()
        site.front.requests.clear()
        site.front.refused.clear()
        feed = folder / f"night{number}.jsonl"
        feed.write_text("")
        with feed.with_suffix(".log").open("w") as log:
            crawl = subprocess.Popen([*command, "-o", feed], cwd=folder, env=environment, stderr=log)
        exit_code = _finish(crawl, site.front, STOP_REQUESTS_PER_PAGE * len(pages))
        requests = list(site.front.requests)
        feed.with_suffix(".requests").write_text("".join(f"{each.status} {each.path}\n" for each in requests))
        feed.with_suffix(".pages").write_text("".join(f"{page}\n" for page in pages))
        score = score_night(map(json.loads, feed.read_bytes().splitlines()), site.expected(), changes)
        page_requests = [request for request in requests if request.is_page]
        yield Night(number, score, page_requests, pages, list(site.front.refused), exit_code)


def _finish(crawl: subprocess.Popen[bytes], front: FrontServer, max_requests: int) -> int:
    """Wait for the crawl. One that is lost among endless addresses is interrupted, as with Ctrl-C."""
    try:
        while crawl.poll() is None and sum(request.is_page for request in front.requests) <= max_requests:
            time.sleep(0.2)
    finally:
        crawl.send_signal(signal.SIGINT)  # does nothing to a crawl that has ended
        crawl.wait()
    return crawl.returncode
