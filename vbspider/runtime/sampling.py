"""Whether a page whose scripts changed nothing shows that they will change nothing on other pages like it.

It does only if they left its main region alone. A script that went there, or asked for this page's own data, merely
found nothing to add.
"""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator, Sequence
from urllib.parse import unquote, urlsplit

from vbspider.fetch.network import PERMANENT_STATUSES
from vbspider.render.activity import Activity, DataRequest
from vbspider.render.scripts import DISCUSSION, is_own

WRITE = r"(?:innerHTML|outerHTML|innerText|textContent)\s*\+?=(?!=)|insertAdjacent|\.(?:append|prepend|html\([^)])"
SELECTOR_NAME = re.compile(r"[.#](-?[A-Za-z_][\w-]*)|\[\s*(data-[\w-]+)")
CONDITION = re.compile(r"""\([^()]*\)|"[^"]*"|'[^']*'""")  # in a selector: these name nothing that must be there
MARKUP_NAMES = re.compile(r"""\s(?:(?:class|id)\s*=\s*(?:"([^"]*)|'([^']*)|([\w-]+))|(data-[\w-]+))""")
FUNCTION = re.compile(r"(?:function (\w+)\s*\(|\b(\w+)\s*=\s*(?:async\s*)?(?:function\b|\([^()]*\)\s*=>))[^;}]*\Z")
SHORTEST_SLUG = 4


class Sample:
    """What the checked pages of one group have shown of its scripts."""

    def __init__(self) -> None:
        self._requests: frozenset[str] | None = None
        self._sought: set[frozenset[str]] = set()  # the names in each selector that has matched on no checked page
        self._idle_writers: set[str] = set()  # functions that write to the main region, and that nothing has called

    def add(self, url: str, html: str, activity: Activity, code: Sequence[str]) -> bool:
        """Whether this page, with those before it, shows that the group needs no scripts. `code` is its scripts."""
        requests = used_requests(url, activity)
        self._requests = requests if self._requests is None else self._requests
        if activity.looks_up_main or activity.writes_main or requests != self._requests:
            return False
        if any(_names_page(request, url) for request in requests):
            return False
        present = _markup_names(html)
        sought = self._sought.union(*map(_selector_names, activity.absent))
        self._sought = {names for names in sought if not names <= present}
        # A script that first asks whether there is anything to add never gets to the main region on most pages.
        for function in _writers(activity.main_names, code):
            if not function or _is_called(function, code):
                return False
            self._idle_writers.add(function)
        return True

    def covers(self, html: str, inline: Sequence[str]) -> bool:
        """False if the page has an element that the scripts missed on the samples, or calls an unused writer."""
        if any(_is_called(function, inline) for function in self._idle_writers):
            return False
        present = _markup_names(html) if self._sought else set()
        return not any(names <= present for names in self._sought)


def used_requests(url: str, activity: Activity) -> frozenset[str]:
    """Those whose answers the scripts looked at, or might have on another day."""
    return frozenset(
        request.key
        for request in activity.requests
        if not (request.refused or (request.resource.shared and request.failed))
        and (request.used if request.answer else is_own(request.resource.url, url))
        and not _is_dead_frame(request)
    )


def _is_dead_frame(request: DataRequest) -> bool:
    """One that is empty or missing for every visitor. A frame for comments may be so until the first is written."""
    answer, resource = request.answer, request.resource
    if resource.kind != "document" or answer is None or DISCUSSION.search(resource.url):
        return False
    return answer.status in PERMANENT_STATUSES or (answer.status == 200 and not answer.body)


def _names_page(request: str, url: str) -> bool:
    slug = unquote(urlsplit(url).path).rstrip("/").rpartition("/")[2].partition(".")[0]
    return len(slug) >= SHORTEST_SLUG and slug != "index" and slug in unquote(request.split("/", 3)[-1])


def _writers(names: Iterable[str], code: Iterable[str]) -> Iterator[str | None]:
    """For each place in the code that writes to an element of these names, the function that it opens, if any."""
    if named := "|".join(map(re.escape, names)):
        selector = rf"""["'`](?:\w*[.#])?(?:{named})(?:\s[^"'`{{]{{0,80}})?["'`]"""
        pattern = re.compile(rf"{selector}\s*\).{{0,80}}?(?:{WRITE})", re.DOTALL)
        for script in code:
            for found in pattern.finditer(script):
                function = FUNCTION.search(script, max(found.start() - 160, 0), found.start())
                yield function and (function[1] or function[2])


def _is_called(function: str, code: Iterable[str]) -> bool:
    return any(re.search(rf"(?<!function )\b{function}\b(?!\s*=)", script) for script in code)


def _selector_names(selector: str) -> set[frozenset[str]]:
    alternatives = CONDITION.sub("", selector).split(",")
    return {frozenset(map("".join, SELECTOR_NAME.findall(one))) for one in alternatives}


def _markup_names(html: str) -> set[str]:
    return set(" ".join(map("".join, set(MARKUP_NAMES.findall(html)))).split())
