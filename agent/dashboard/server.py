"""The web server: loopback only, and only for its own page."""

import asyncio
import os
import re
from pathlib import Path

import zmq
from aiohttp import web
from aiohttp.typedefs import Handler

from agent.animation.animator import Animator
from agent.animation.handshapes import Handshapes
from agent.dashboard.clips import figure
from agent.dashboard.upload import MAX_BVH_BYTES, Player
from agent.dashboard.viewer import Viewer
from agent.errors import UserError
from agent.messages.wire import MAX_MESSAGE_BYTES
from agent.planner.scene import load_scene
from agent.planner.scene import requests as landmark_requests
from agent.streams.zeromq import open_socket

STATIC = Path(__file__).parent / "static"
MAX_VIEWERS = 16
HEADERS = {
    # A dropped avatar's textures are blobs. Nothing may be fetched from elsewhere, whatever that file names.
    "Content-Security-Policy": "default-src 'self'; img-src 'self' blob: data:; connect-src 'self' blob: data:; "
    "frame-ancestors 'none'; base-uri 'none'; form-action 'none'",
    "X-Content-Type-Options": "nosniff",
    "Cache-Control": "no-cache",
}


async def serve(port: int, publish: str, requests: str, frames: str, model: Path | None, scene: Path | None) -> None:
    """Print the page's URL, and serve it for ever."""
    handshapes, landmarks = Handshapes(model), landmark_requests(load_scene(scene, model))
    welcome = {"type": "welcome", "landmarks": landmarks, "uploads": frames} | figure(Animator(handshapes))
    viewers = asyncio.Semaphore(MAX_VIEWERS)

    async def index(_: web.Request) -> web.StreamResponse:
        return web.FileResponse(STATIC / "index.html")

    async def live(request: web.Request) -> web.StreamResponse:
        if viewers.locked():
            raise web.HTTPServiceUnavailable(text=f"{MAX_VIEWERS} pages are open already: close one")
        async with viewers:
            socket = web.WebSocketResponse(heartbeat=20, max_msg_size=MAX_MESSAGE_BYTES, compress=False)
            await socket.prepare(request)
            await Viewer(socket, publish, requests, handshapes).serve(welcome)
        return socket

    with open_socket(zmq.PUB, frames) as sender:
        app = web.Application(middlewares=[_own_page_only], client_max_size=MAX_BVH_BYTES)
        app.add_routes([web.get("/", index), web.get("/live", live), web.static("/static", STATIC)])
        app.add_routes([web.post("/motion", Player(sender).upload)])
        runner = web.AppRunner(app, access_log=None)
        await runner.setup()
        try:
            await web.TCPSite(runner, "127.0.0.1", port).start()
        except (OSError, OverflowError) as error:
            cause = os.strerror(error.errno) if isinstance(error, OSError) and error.errno else error
            raise UserError(f"cannot serve the page on port {port} ({cause}): choose another port") from None
        print(f"http://127.0.0.1:{runner.addresses[0][1]}/", flush=True)
        await asyncio.Event().wait()


@web.middleware
async def _own_page_only(request: web.Request, handler: Handler) -> web.StreamResponse:
    """Someone's emotion is private: refuse other sites, and names that were rebound to loopback."""
    host = request.headers.get("Host", "")
    is_local = re.fullmatch(r"(127\.0\.0\.1|localhost)(:\d+)?", host)  # any port, for an SSH tunnel
    if not is_local or request.headers.get("Origin", f"http://{host}") != f"http://{host}":
        raise web.HTTPForbidden(text="open this page at the address that the agent printed")
    response = await handler(request)
    response.headers.update(HEADERS)
    return response
