"""Keeps the dashboard's own process running."""

import asyncio
import logging
import socket
import subprocess
import sys
import tempfile
from collections.abc import Callable
from urllib.parse import urlsplit

from agent.errors import UserError

log = logging.getLogger(__name__)

RESTART_S = 0.5
REFUSED = 2  # the exit status after a `UserError`, which a restart would not mend


async def keep_page(port: int, arguments: list[str], opened: Callable[[str], object]) -> None:
    """`opened` gets the page's URL the first time that it listens. A page that dies comes back on the same port."""
    try:
        socket.create_server(("127.0.0.1", port)).close()
    except OSError as error:
        raise UserError(f"cannot serve the dashboard on port {port} ({error.strerror}): choose another") from None
    with tempfile.TemporaryDirectory(prefix="gesture-agent-", ignore_cleanup_errors=True) as scratch:
        await _restart_forever(port, [*arguments, "--scratch", scratch], opened)


async def _restart_forever(port: int, arguments: list[str], opened: Callable[[str], object]) -> None:
    first = True
    while True:
        command = [sys.executable, "-P", "-m", "agent.dashboard", "--port", str(port), *arguments]
        # Not asyncio's subprocesses: Windows has none on the selector loop.
        with subprocess.Popen(command, stdin=subprocess.DEVNULL, stdout=subprocess.PIPE, encoding="utf-8") as page:
            try:
                assert page.stdout
                url = (await asyncio.to_thread(page.stdout.readline)).strip()
                if first and url:
                    first, port = False, urlsplit(url).port or port
                    log.info("dashboard: %s", url)
                    opened(url)
                status = await asyncio.to_thread(_read_to_end, page)
            finally:
                page.kill()
        if first or (url and status == REFUSED):
            raise UserError(f"the dashboard did not start on port {port}: see the message above")
        await asyncio.sleep(RESTART_S)  # first, since Ctrl-C stops the page a moment before it stops this
        log.warning("the dashboard stopped; starting it again")


def _read_to_end(page: subprocess.Popen[str]) -> int:
    """The page writes empty lines, and ends when they can no longer be delivered. Gives its exit status."""
    for _ in page.stdout or ():
        pass
    return page.wait()
