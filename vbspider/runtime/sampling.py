"""Whether a page whose scripts changed nothing shows that they will change nothing on other pages like it.

It does not if they asked for this page's own data, and merely found nothing to add. Nor does it speak for a page that
gives them more to work with.
"""

from __future__ import annotations

import re
from urllib.parse import unquote, urlsplit

from vbspider.fetch.network import PERMANENT_STATUSES
from vbspider.render.activity import Activity, DataRequest
from vbspider.render.scripts import Scripts, is_own

SELECTOR_NAME = re.compile(r"[.#](-?[A-Za-z_][\w-]*)|\[\s*(data-[\w-]+)")
CONDITION = re.compile(r"""\([^()]*\)|"[^"]*"|'[^']*'""")  # in a selector: these name nothing that must be there
MARKUP_NAMES = re.compile(r"""\s(?:(?:class|id)\s*=\s*(?:"([^"]*)|'([^']*)|([\w-]+))|(data-[\w-]+))""")
DISCUSSION = re.compile("comment|dis[cq]us|pinglun", re.IGNORECASE)
SENTENCE = 60  # characters
SHORTEST_SLUG = 4


class Sample:
    """What the checked pages of one group have shown of its scripts."""

    def __init__(self) -> None:
        self._requests: frozenset[str] | None = None
        self._sought: set[frozenset[str]] = set()  # the names in each selector that has matched on no checked page
        self._longest = 0  # of the pages' inline scripts and data
        self._most_buttons = 0

    def add(self, url: str, html: str, scripts: Scripts, activity: Activity) -> bool:
        """Whether this page, with those before it, shows that the group needs no scripts."""
        requests = used_requests(url, activity)
        self._requests = requests if self._requests is None else self._requests
        if requests != self._requests or any(_names_page(request, url) for request in requests):
            return False
        present = _markup_names(html)
        sought = self._sought.union(*map(_selector_names, activity.absent))
        self._sought = {names for names in sought if not names <= present}
        self._longest = max(self._longest, scripts.size)
        self._most_buttons = max(self._most_buttons, _buttons(html))
        return True

    def covers(self, html: str, scripts: Scripts) -> bool:
        """False if the page has more script or buttons than any sample, or an element that was missed there."""
        if scripts.size >= self._longest + SENTENCE or _buttons(html) > self._most_buttons:
            return False
        present = _markup_names(html) if self._sought else set()
        return not any(names <= present for names in self._sought)


def _buttons(html: str) -> int:
    return sum(map(html.count, ("<button", "onclick=", "javascript:")))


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


def _selector_names(selector: str) -> set[frozenset[str]]:
    alternatives = CONDITION.sub("", selector).split(",")
    return {frozenset(map("".join, SELECTOR_NAME.findall(one))) for one in alternatives}


def _markup_names(html: str) -> set[str]:
    return set(" ".join(map("".join, set(MARKUP_NAMES.findall(html)))).split())
