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
from .scoring import Expected, Score, score_listings, score_night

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
    page_type: str = "auto"

    @property
    def passed(self) -> bool:
        """Whether it met every target. The second night has too few fields for a share to be a target."""
        score = self.score
        return (
            len(score.faults) == score.count("field")
            and not (score.faults and self.page_type == "listing")
            and (self.number > 1 or score.share_right >= MIN_SHARE_RIGHT)
            and len(self.requests) <= MAX_REQUESTS_PER_PAGE * len(self.pages)
            and not (self.refused or self.exit_code)
        )


def crawl_nights(
    site: RunningSite, program: Path, options: Sequence[str], folder: Path, page_types: Sequence[str], nights: int
) -> Iterator[Night]:
    """A crawl for each night and page type. Leaves the state, and their items, logs and requests, in the folder."""
    shutil.rmtree(folder / "state", ignore_errors=True)
    environment = os.environ | site.front.proxy_environment() | {"TLDEXTRACT_PUBLIC_SUFFIX_LIST_URLS": ""}
    earlier: Expected = {}
    for number in range(1, nights + 1):
        changes = site.edit() if number == 2 else None
        pages = site.pages()
        (folder / f"night{number}.pages").write_text("".join(f"{page}\n" for page in pages))
        for page_type in page_types:
            site.front.requests.clear()
            site.front.refused.clear()
            feed = folder / f"night{number}{'-listings' * (page_type == 'listing')}.jsonl"
            feed.write_text("")
            command = [program, "crawl", site.url, "--type", page_type, "--state", "state", "-o", feed]
            command += ["-s", "AUTOTHROTTLE_ENABLED=False", *options]
            with feed.with_suffix(".log").open("w") as log:
                crawl = subprocess.Popen(command, cwd=folder, env=environment, stderr=log)
            exit_code = _finish(crawl, site.front, STOP_REQUESTS_PER_PAGE * len(pages))
            requests = list(site.front.requests)
            feed.with_suffix(".requests").write_text("".join(f"{each.status} {each.path}\n" for each in requests))
            items = list(map(json.loads, feed.read_bytes().splitlines()))
            page_requests = [request for request in requests if request.is_page]
            if page_type == "listing":
                paths = [request.path for request in page_requests]
                score, earlier = score_listings(items, site.listed(), earlier, paths), site.listed()
            else:
                score = score_night(items, site.expected(), changes)
            yield Night(number, score, page_requests, pages, list(site.front.refused), exit_code, page_type)


def _finish(crawl: subprocess.Popen[bytes], front: FrontServer, max_requests: int) -> int:
    """Wait for the crawl. One that is lost among endless addresses is interrupted, as with Ctrl-C."""
    try:
        while crawl.poll() is None and sum(request.is_page for request in front.requests) <= max_requests:
            time.sleep(0.2)
    finally:
        crawl.send_signal(signal.SIGINT)  # does nothing to a crawl that has ended
        crawl.wait()
    return crawl.returncode
