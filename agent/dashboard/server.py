"""Serves the page on loopback, and refuses requests from any other page."""

import asyncio
import re
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING

from aiohttp import web
from aiohttp.typedefs import Handler

from agent.errors import UserError
from agent.messages.wire import MAX_MESSAGE_BYTES, to_json

if TYPE_CHECKING:
    from agent.dashboard.hub import Hub

STATIC = Path(__file__).parent / "static"
MAX_PAGES = 16
MAX_FILE_BYTES = 128 << 20
# An avatar's textures are blobs. Nothing may be fetched from elsewhere, whatever a file names.
POLICY = (
    "default-src 'self'; img-src 'self' blob: data:; connect-src 'self' blob: data:; "
    "frame-ancestors 'none'; base-uri 'none'; form-action 'none'"
)
# MediaPipe's face mesh builds functions from text. Its worker sees only pictures, and nothing else may do that.
WORKER, WORKER_POLICY = "/static/camera/worker.js", f"{POLICY}; script-src 'self' 'unsafe-eval'"
HEADERS = {"X-Content-Type-Options": "nosniff", "Cache-Control": "no-cache"}


async def serve(
    port: int,
    publish: str,
    requests: str,
    frames: str,
    scratch: Path,
    model: Path | None,
    scene: Path | None,
    listening: Callable[[str], object],
) -> None:
    """Serves the page for ever. Its files are served at once, and the rest as soon as that has loaded."""
    loaded: asyncio.Future[Hub] = asyncio.get_running_loop().create_future()
    pages = asyncio.Semaphore(MAX_PAGES)

    def load() -> "Hub":
        from agent.dashboard.hub import Hub  # takes seconds after an install

        return Hub(publish, requests, frames, scratch, model, scene)

    async def index(request: web.Request) -> web.StreamResponse:
        return web.FileResponse(STATIC / ("stage.html" if _is_stage_view(request) else "index.html"))

    async def live(request: web.Request) -> web.StreamResponse:
        socket = web.WebSocketResponse(heartbeat=20, max_msg_size=MAX_MESSAGE_BYTES, compress=False)
        await socket.prepare(request)
        if pages.locked():  # said on the socket, because a browser hides why a handshake failed
            await socket.send_json({"type": "full", "pages": MAX_PAGES})
            await socket.close()
            return socket
        async with pages:
            hub = await asyncio.shield(loaded)
            from agent.dashboard.connection import Connection

            await Connection(socket, hub, _is_stage_view(request)).serve()
        return socket

    async def motion(request: web.Request) -> web.StreamResponse:
        takes = (await asyncio.shield(loaded)).takes
        subject = await takes.open_file(request.query.get("name", ""), request.read, request.query.get("replaces"))
        return web.json_response({"subject": subject})

    async def avatar(request: web.Request) -> web.StreamResponse:
        hub = await asyncio.shield(loaded)
        fitting = await hub.fit_avatar(await request.read(), request.query.get("mapping"))
        return web.json_response(body=to_json(fitting))

    app = web.Application(middlewares=[_own_page_only, _plain_refusals], client_max_size=MAX_FILE_BYTES)
    app.add_routes([web.get("/", index), web.get("/live", live), web.static("/static", STATIC)])
    app.add_routes([web.post("/motion", motion), web.post("/avatar", avatar)])
    runner = web.AppRunner(app, access_log=None)
    await runner.setup()
    try:
        await web.TCPSite(runner, "127.0.0.1", port).start()
    except (OSError, OverflowError) as error:
        cause = error.strerror if isinstance(error, OSError) else error
        raise UserError(f"cannot serve the page on port {port} ({cause}): choose another port") from None
    listening(f"http://127.0.0.1:{runner.addresses[0][1]}/")
    loaded.set_result(await asyncio.to_thread(load))
    await loaded.result().run()


def _is_stage_view(request: web.Request) -> bool:
    """A mistyped view is refused, since the full page would show a participant what they must not see."""
    if request.query.get("view", "stage") != "stage":
        raise UserError("there is no such view: open /?view=stage for the agent alone, or / for the whole page")
    return "view" in request.query


@web.middleware
async def _own_page_only(request: web.Request, handler: Handler) -> web.StreamResponse:
    """Someone's emotion is private: refuse other sites, and names that were rebound to loopback."""
    host = request.headers.get("Host", "")
    is_local = re.fullmatch(r"(127\.0\.0\.1|localhost)(:\d+)?", host)  # any port, for an SSH tunnel
    if not is_local or request.headers.get("Origin", f"http://{host}") != f"http://{host}":
        raise web.HTTPForbidden(text="open this page at the address that the agent printed")
    response = await handler(request)
    response.headers.update(HEADERS)
    response.headers["Content-Security-Policy"] = WORKER_POLICY if request.path == WORKER else POLICY
    return response


@web.middleware
async def _plain_refusals(request: web.Request, handler: Handler) -> web.StreamResponse:
    """The page shows these texts after the file's name."""
    if (request.content_length or 0) > MAX_FILE_BYTES:
        return web.Response(status=413, text=f"it is over the limit of {MAX_FILE_BYTES >> 20} MB")
    try:
        return await handler(request)
    except UserError as error:
        return web.Response(status=400, text=str(error))
