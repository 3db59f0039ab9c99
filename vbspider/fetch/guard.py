"""The address guard: a page must not use us to reach what its author could not."""

from __future__ import annotations

import asyncio
import socket
from collections.abc import Awaitable, Callable, Sequence
from enum import IntEnum
from ipaddress import IPv4Address, IPv6Address, ip_address, ip_network
from urllib.parse import urlsplit

Resolve = Callable[[str], Awaitable[Sequence[str]]]  # a name's addresses; raises OSError or gives none if it has none

KEPT_NAMES = 10_000
NAT64 = ip_network("64:ff9b::/96")


class AddressRange(IntEnum):
    """A page may ask for addresses in its own range or a more public one."""

    LINK_LOCAL = 0  # where clouds hand out credentials: closed to an intranet's pages too
    PRIVATE = 1
    PUBLIC = 2


def range_of(text: str) -> AddressRange:
    address = ip_address(text)
    if isinstance(address, IPv6Address):
        translated = IPv4Address(address.packed[-4:]) if address in NAT64 else None
        address = address.ipv4_mapped or address.sixtofour or translated or address
    if address.is_link_local:
        return AddressRange.LINK_LOCAL
    return AddressRange.PUBLIC if address.is_global and not address.is_multicast else AddressRange.PRIVATE


async def system_resolve(name: str) -> list[str]:
    found = await asyncio.get_running_loop().getaddrinfo(name, None, type=socket.SOCK_STREAM)
    return [str(entry[4][0]) for entry in found]


class AddressGuard:
    """Checks names by their addresses. Connections must use the same answers, or a name could change in between."""

    def __init__(self, resolve: Resolve = system_resolve, *, enabled: bool = True) -> None:
        self._resolve = resolve
        self._enabled = enabled
        self._names: dict[str, asyncio.Future[Sequence[str]]] = {}

    async def addresses(self, host: str, *, again: bool = True) -> Sequence[str]:
        """Empty for a name that does not resolve, which is looked up anew if `again`."""
        if _is_address(host):
            return [host]
        known = self._names.get(host)
        if known is None or (again and known.done() and not known.result()):
            if len(self._names) >= KEPT_NAMES:
                del self._names[next(iter(self._names))]
            known = self._names[host] = asyncio.ensure_future(self._look_up(host))
        return await asyncio.shield(known)

    async def page_range(self, url: str, proxy: str | None = None) -> AddressRange:
        """The most public range among a page's addresses, and public if it has none."""
        return max(await self._ranges(url, proxy), default=AddressRange.PUBLIC)

    async def allows(self, page: str, url: str, proxy: str | None = None, *, unresolved: bool = False) -> bool:
        """Whether `page` may ask for `url`. A name without an address passes by `unresolved`, or on to a proxy."""
        if urlsplit(url).scheme not in ("http", "https"):
            return False
        if not self._enabled:
            return True
        if ranges := await self._ranges(url, proxy):
            return min(ranges) == AddressRange.PUBLIC or min(ranges) >= await self.page_range(page, proxy)
        return unresolved or bool(proxy) or _host(url) == _host(page)

    async def _ranges(self, url: str, proxy: str | None) -> list[AddressRange]:
        host = _host(url)
        # A proxy outside our network cannot reach into it, and whoever uses one wants no look-ups of our own.
        if (
            proxy
            and not _is_address(host)
            and await self.page_range("//" + proxy.rpartition("//")[2]) == AddressRange.PUBLIC
        ):
            return []
        return list(map(range_of, await self.addresses(host, again=not proxy)))

    async def _look_up(self, host: str) -> Sequence[str]:
        try:
            return await self._resolve(host)
        except (OSError, ValueError):
            return []


def _host(url: str) -> str:
    return urlsplit(url).hostname or ""


def _is_address(host: str) -> bool:
    try:
        ip_address(host)
    except ValueError:
        return False
    return True
