"""The labelling page's server. It listens on loopback, and answers only the page that it gave the address of."""

from __future__ import annotations

import asyncio
import secrets
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

import orjson
from aiohttp import web
from aiohttp.typedefs import Handler

from vbspider.errors import InputError, VbspiderError
from vbspider.report.document import document
from vbspider.report.label import addresses, changes
from vbspider.report.label.panel import describe_draft
from vbspider.report.label.session import LabelSession
from vbspider.schema.own import OWN_KINDS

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


def _printable(name: object) -> str:
    """A file's name may hold bytes that are no text."""
    return str(name).encode(errors="replace").decode()


class _Server:
    def __init__(self, session: LabelSession) -> None:
        self._session, self._folder = session, session.folder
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
            return _json({"error": _printable(error)}, 400)
        except OSError as error:
            return _json({"error": _printable(f"nothing was saved: {error}")}, 500)

    async def index(self, _: web.Request) -> web.Response:
        folder = self._folder
        data = {
            "pages": [{"name": _printable(one.name), "confidence": one.confidence} for one in folder.pages],
            "kinds": OWN_KINDS,
            "files": {"labels": _printable(folder.file), "schema": _printable(folder.schema_file)},
            "train": _printable(folder.train_command()),
        }
        text = document("view.html", ["view", "label"], data, connect="'self'")
        return web.Response(text=text, content_type="text/html", headers=HEADERS)

    async def page(self, request: web.Request) -> web.Response:
        """The query's `shown` names the view that the browser has, which is then not sent again."""
        session, folder = self._session, self._folder
        if (number := int(request.match_info["number"])) >= len(folder.pages):
            raise InputError("there is no such page: reload the page")
        session.refresh()
        if request.method == "POST":
            number = await changes.apply(session, number, orjson.loads(await request.read()))
        draft, page = await session.draft(number), folder.pages[number]
        state, shown = draft.state, f"{number} {draft.state.page_type} {draft.state.url}"
        others = {} if addresses.has_address(state.url) else {one.path: one.url for one in folder.pages}
        answer = {
            "number": number,
            "shown": shown,
            "statuses": list(map(folder.status, folder.pages)),
            "types": list(folder.schema.types),
            "can_undo": bool(session.undoable),
            "can_redo": bool(session.redoable),
            "address": state.url if addresses.has_address(state.url) else "",
            "needs_address": changes.needs_address(session, number, state),
            "suggested_address": addresses.suggested(page.path, draft.trace.analysis.item.canonical_url, others),
        }
        view = {} if request.query.get("shown") == shown else {"view": await session.view(number)}
        return _json(answer | describe_draft(draft) | view)


@asynccontextmanager
async def serving(session: LabelSession, port: int = 0) -> AsyncIterator[str]:
    """Gives the page's address, which holds the secret that every request needs."""
    server = _Server(session)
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
