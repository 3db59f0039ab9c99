"""What a page's scripts did while they ran: what they asked for, what they touched, and whether they had finished."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from time import time

import orjson

from vbspider.fetch.network import PERMANENT_STATUSES, BadStatus, Forbidden, Refused, ResourceRequest, ResourceResponse
from vbspider.fetch.styles import Sheet, Styles

STAND_IN = ResourceResponse(200, [("Content-Type", "application/json")], b'{"vb-stand-in":1}')  # activity.js knows it


@dataclass(eq=False)
class DataRequest:
    """A request for data, or for a frame, script or stylesheet."""

    resource: ResourceRequest
    answer: ResourceResponse | None = field(default=None, repr=False)  # None if there was none, or none in time
    refused: bool = False  # by robots.txt or the address guard
    forbidden: bool = False  # by robots.txt
    used: bool = False  # a script looked at the answer, as it does not at that of a beacon
    unreadable: bool = False  # it was not the JSON that the script took it for

    @property
    def failed(self) -> bool:
        return self.answer is None or self.answer.status >= 400 or self.unreadable

    @property
    def may_pass(self) -> bool:
        """Whether it failed in a way that another day may mend."""
        if self.answer is None:
            return not self.refused
        return self.answer.status >= 400 and self.answer.status not in PERMANENT_STATUSES

    @property
    def key(self) -> str:
        return request_key(self.resource)


@contextmanager
def noted(requests: list[DataRequest], resource: ResourceRequest, *, used: bool = True) -> Iterator[DataRequest]:
    """Adds a request, which counts as failed until it is given its answer."""
    requests.append(request := DataRequest(resource, used=used))
    try:
        yield request
    except Refused as error:
        request.refused, request.forbidden = True, isinstance(error, Forbidden)
        raise
    except BadStatus as error:
        request.answer = ResourceResponse(error.args[0], [])
        raise


class NotedStyles:
    """A source of stylesheets that notes those which it has failed to give, or to give in time."""

    def __init__(self, styles: Styles) -> None:
        self._styles, self.scope = styles, styles.scope
        self.failed: list[DataRequest] = []

    async def get(self, url: str) -> Sheet | None:
        with noted(self.failed, ResourceRequest(url, "stylesheet")) as request:
            sheet = await self._styles.get(url)
        self.failed.remove(request)
        return sheet


def request_key(resource: ResourceRequest) -> str:
    """The same for two requests that differ only by the time or a random number, which scripts add to defeat caches."""
    text = f"{resource.method} {resource.url} {resource.body.decode('latin-1')}"
    return re.sub(rf"(?<!\d)(?:{str(int(time()))[:3]}\d{{7}}(?:\d{{3}})?|0\.\d{{8,}})(?!\d)", "", text)


@dataclass(frozen=True)
class Growth:
    """The text that a page had added last, when it was read before it had come to an end."""

    reason: str  # "scroll_limit", "load_more" or "still_loading"
    texts: Sequence[str] | None = None  # without spaces; None if it is the page's list that goes on


@dataclass(frozen=True)
class Combination:
    """One combination of a product's options."""

    names: tuple[str, ...]
    layout: str = field(default="", repr=False)  # of the page with them chosen; empty if that could not be done
    is_disabled: bool = False


@dataclass(frozen=True)
class Activity:
    requests: Sequence[DataRequest] = ()
    growth: Growth | None = None
    leads: Sequence[str] = ()  # to press: "more", a "button" below a list, "cards", "options" or "button_rows"
    absent: Sequence[str] = ()  # the selectors that matched nothing
    overwritten: frozenset[str] = frozenset()  # short texts that scripts replaced
    acted_on_stand_in: bool = False  # they changed the page, or tried to, after they had been given a stand-in
    consulted_stand_in: bool = False  # they took a field from one, or may have done so unseen, in a worker or module

    @classmethod
    def of(cls, report: tuple[str, list[str]], requests: Sequence[DataRequest], growth: Growth | None) -> Activity:
        """`report` is from settle.js. A page can spoil its notes, and then counts as having used every answer."""
        notes, leads = report
        with suppress(ValueError, TypeError):
            absent, read, unreadable, overwritten, wrote, consulted = orjson.loads(notes)
            read, unreadable = set(read), set(unreadable)
            consulted |= any(request.answer is STAND_IN for request in requests)
            for request in requests:
                request.used |= request.resource.url in read or consulted
                request.unreadable = request.resource.url in unreadable
            return cls(
                requests, growth, leads, list(map(str, absent)), frozenset(map(str, overwritten)), wrote, consulted
            )
        for request in requests:
            request.used = True
        return cls(requests, growth, leads, consulted_stand_in=True)


def squeezed(text: str) -> str:
    return "".join(str(text).split())
