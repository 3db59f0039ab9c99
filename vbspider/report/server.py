"""The labelling page's server. It listens on loopback, and answers only the page that it gave the address of."""

from __future__ import annotations

import asyncio
import secrets
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from typing import Any

import orjson
from aiohttp import web
from aiohttp.typedefs import Handler

from vbspider.errors import InputError, VbspiderError
from vbspider.report.document import document
from vbspider.report.draft import Draft
from vbspider.report.entries import entries_of
from vbspider.report.folder import Folder
from vbspider.schema.page_types import TYPES

HOST = "127.0.0.1"
HEADERS = {
    "Cache-Control": "no-store",
    "Content-Security-Policy": "frame-ancestors 'none'",
    "Cross-Origin-Resource-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
}
LARGEST_REQUEST = 16 * 2**20


def _json(data: object, status: int = 200) -> web.Response:
    body = orjson.dumps(data, option=orjson.OPT_SERIALIZE_NUMPY)
    return web.Response(body=body, status=status, content_type="application/json", headers=HEADERS)


def _apply(draft: Draft, change: Any) -> None:
    match change:
        case {"do": "confirm"}:
            draft.confirm()
        case {"do": "type", "page_type": str(page_type)} if page_type in TYPES:
            draft.set_type(page_type)
        case {"field": name} if name not in entries_of(draft.page_type):
            raise InputError(f"a {draft.page_type} page has no such field: reload the page")
        case {"do": "assign" | "toggle" as how, "field": name, "passages": list(chosen)} if all(
            isinstance(at, int) for at in chosen
        ):
            draft.assign(name, chosen, toggle=how == "toggle")
        case {"do": "enter", "field": name, "text": str(text)}:
            draft.enter(name, text)
        case {"do": "forget", "field": name}:
            draft.forget(name)
        case _:
            raise InputError("this change is not understood: reload the page")


class _Server:
    def __init__(self, folder: Folder) -> None:
        self._folder = folder
        self._turn = asyncio.Lock()
        self.token = secrets.token_urlsafe(24)
        self.port = 0

    @web.middleware
    async def guard(self, request: web.Request, handler: Handler) -> web.StreamResponse:
        # The Host stops a site that points its own name at loopback; the Origin, a form or script on another site.
        host, origin = request.headers.get("Host"), request.headers.get("Origin")
        if not (
            host in (f"{HOST}:{self.port}", f"localhost:{self.port}")
            and (origin == f"http://{host}" or (origin is None and request.method == "GET"))
            and secrets.compare_digest(
                request.match_info.get("token", "").encode(errors="replace"), self.token.encode()
            )
        ):
            return _json({"error": "open the address that `vbspider label` printed"}, 403)
        try:
            async with self._turn:
                return await handler(request)
        except (VbspiderError, orjson.JSONDecodeError) as error:
            return _json({"error": str(error)}, 400)
        except OSError as error:
            return _json({"error": f"nothing was saved: {error}"}, 500)

    async def index(self, _: web.Request) -> web.Response:
        folder = self._folder
        pages = [
            {
                "name": one.path.relative_to(folder.root).as_posix().encode(errors="replace").decode(),
                "confidence": one.confidence,
                "confirmed": one.confirmed,
            }
            for one in folder.pages
        ]
        data = {"pages": pages, "types": list(TYPES)}
        text = document("view.html", ["view.js", "label.js"], data, connect="'self'")
        return web.Response(text=text, content_type="text/html", headers=HEADERS)

    async def page(self, request: web.Request) -> web.Response:
        if (number := int(request.match_info["number"])) >= len(self._folder.pages):
            raise InputError("there is no such page: reload the page")
        draft = await self._folder.draft(number)
        before = draft.page_type
        if request.method == "POST":
            _apply(draft, orjson.loads(await request.read()))
            self._folder.pages[number].confirmed = draft.confirmed
        redraw = request.method == "GET" or draft.page_type != before
        return _json(draft.state() | ({"view": draft.view()} if redraw else {}))


@asynccontextmanager
async def serving(folder: Folder, port: int = 0) -> AsyncIterator[str]:
    """Gives the page's address, which holds the secret that every request needs."""
    server = _Server(folder)
    app = web.Application(middlewares=[server.guard], client_max_size=LARGEST_REQUEST)
    page = r"/{token}/pages/{number:\d{1,9}}"
    app.add_routes([web.get("/{token}/", server.index), web.get(page, server.page), web.post(page, server.page)])
    runner = web.AppRunner(app, access_log=None, shutdown_timeout=2)
    await runner.setup()
    try:
        await web.TCPSite(runner, HOST, port).start()
        server.port = runner.addresses[0][1]
        yield f"http://{HOST}:{server.port}/{server.token}/"
    finally:
        await runner.cleanup()
