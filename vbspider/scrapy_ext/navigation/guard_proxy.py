"""The address guard for a browser that makes its own connections: a SOCKS5 proxy (RFC 1928) on the loopback interface.

It sees every connection, a WebSocket's or a worker's too, and makes it to the very address that it has checked. It only
passes bytes on, so the site still talks to the browser itself.
"""

from __future__ import annotations

import asyncio
from contextlib import suppress
from functools import partial
from ipaddress import ip_address

from vbspider.fetch.guard import AddressRange, range_of
from vbspider.fetch.network import SharedNetwork

NO_LOGIN = b"\x05\x00"
CONNECT = 1
ADDRESS_BYTES = {1: 4, 4: 16}  # by the address type; any other is a name
SUCCEEDED, NOT_ALLOWED, UNREACHABLE = 0, 2, 4
CONNECT_SECONDS = 10  # for each of a name's addresses
CHUNK_BYTES = 2**16


class GuardProxy:
    """Listens on a port for each range of pages, since a connection does not say which page it is for."""

    def __init__(self, shared: SharedNetwork) -> None:
        self._shared = shared
        self._servers: dict[AddressRange, asyncio.Future[asyncio.Server]] = {}
        self._writers: set[asyncio.StreamWriter] = set()

    async def url(self, lowest: AddressRange) -> str:
        """Of a proxy that connects to addresses in that range and the more public ones."""
        if lowest not in self._servers:
            self._servers[lowest] = asyncio.ensure_future(
                asyncio.start_server(partial(self._serve, lowest), "127.0.0.1", 0)
            )
        server = await asyncio.shield(self._servers[lowest])
        return f"socks5://127.0.0.1:{server.sockets[0].getsockname()[1]}"

    async def close(self) -> None:
        for server in self._servers.values():
            (await server).close()
        for writer in self._writers:
            writer.close()

    async def _serve(self, lowest: AddressRange, reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        self._writers.add(writer)
        try:
            host, port = await _read_request(reader, writer)
            addresses = await self._shared.guard.addresses(host)
            if any(range_of(address) < lowest for address in addresses):
                self._shared.counts["blocked/address"] += 1
                writer.write(_reply(NOT_ALLOWED))
                return
            for address in addresses:
                with suppress(OSError):
                    answers, site = await asyncio.wait_for(asyncio.open_connection(address, port), CONNECT_SECONDS)
                    writer.write(_reply(SUCCEEDED))
                    await asyncio.gather(_pass_on(reader, site), _pass_on(answers, writer))
                    return
            writer.write(_reply(UNREACHABLE))
        except (OSError, EOFError, ValueError):  # the tab has closed, or it is no browser that calls
            pass
        finally:
            self._writers.discard(writer)
            writer.close()


async def _read_request(reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> tuple[str, int]:
    _, logins = await reader.readexactly(2)
    await reader.readexactly(logins)
    writer.write(NO_LOGIN)
    version, command, _, kind = await reader.readexactly(4)
    if (version, command) != (5, CONNECT):
        raise ValueError("it is no request for a connection")
    if kind in ADDRESS_BYTES:
        host = str(ip_address(await reader.readexactly(ADDRESS_BYTES[kind])))
    else:
        host = (await reader.readexactly((await reader.readexactly(1))[0])).decode("ascii").strip("[]")
    return host, int.from_bytes(await reader.readexactly(2))


def _reply(outcome: int) -> bytes:
    return bytes([5, outcome, 0, 1]) + bytes(6)


async def _pass_on(reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
    with suppress(OSError):
        while chunk := await reader.read(CHUNK_BYTES):
            writer.write(chunk)
            await writer.drain()
    writer.close()
