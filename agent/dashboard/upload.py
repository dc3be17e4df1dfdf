"""A BVH file that is dropped on the page, played to the agent as one more person."""

import asyncio
from pathlib import PurePath

from aiohttp import web

from agent.errors import UserError
from agent.motion.files.bvh import parse_bvh
from agent.motion.frames import to_frames
from agent.motion.skeleton import TIME
from agent.streams.frame_source import play
from agent.streams.zeromq import Socket

MAX_BVH_BYTES = 128 << 20


class Player:
    """Plays each file once, in real time. A new file takes over from the one before."""

    def __init__(self, sender: Socket) -> None:
        self._sender = sender
        self._reading = asyncio.Lock()  # one file in memory at a time
        self._playing: asyncio.Task[None] | None = None

    async def upload(self, request: web.Request) -> web.Response:
        if (request.content_length or 0) > MAX_BVH_BYTES:
            return web.Response(status=413, text=f"it is over the limit of {MAX_BVH_BYTES >> 20} MB")
        subject = PurePath(request.query.get("name", "")).stem[:128] or "file"
        try:
            async with self._reading:
                motion = await asyncio.to_thread(parse_bvh, await request.read(), subject)
        except UserError as error:
            return web.Response(status=400, text=str(error))
        if self._playing:
            self._playing.cancel()
        self._playing = asyncio.create_task(play(to_frames(motion), self._sender))
        return web.json_response({"subject": subject, "seconds": motion.rows[-1, TIME] - motion.rows[0, TIME]})
