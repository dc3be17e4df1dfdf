"""The sockets that trackers are heard on."""

import asyncio
import contextlib
import errno
import ipaddress
import socket
import struct
import sys
import time
from collections.abc import Awaitable, Callable, Iterator
from typing import Any, Protocol

from agent.errors import MessageError, UserError
from agent.streams.sources import Sink, Source

LOOPBACK = "127.0.0.1"
RETRY_S = 0.5
SILENCE_S = 3.0  # a connection this quiet is made again, since a peer that lost power never closes it
_BUFFER_BYTES = 4 << 20
_BURST = 64  # datagrams read before other tasks get a turn

Address = tuple[str, int]


class Receiver(Protocol):
    def feed(self, data: bytes, sender: Address, now: float) -> None:
        """Hands the sink what the bytes complete. Raises `MessageError` for bytes that cannot be used."""


def deliver(receiver: Receiver, sink: Sink, data: bytes, sender: Address, now: float | None = None) -> None:
    sink.packet(data)
    try:
        receiver.feed(data, sender, time.perf_counter() if now is None else now)
    except MessageError as error:
        sink.reject(str(error))


@contextlib.contextmanager
def refusing(what: str, also: type[Exception] = ValueError) -> Iterator[None]:
    """Turns a read past the end of a packet, or of a value that cannot be, into a refusal."""
    try:
        yield
    except (struct.error, ValueError, IndexError, also):
        raise MessageError(f"a damaged {what}, or another protocol's") from None


async def resolve(host: str | None, family: int = socket.AF_UNSPEC) -> str:
    """The address of a host, IPv4 if it has one; loopback for none."""
    with contextlib.suppress(ValueError):  # with no look-up, a listener is bound before any other task runs
        return str(ipaddress.IPv4Address(host or LOOPBACK))
    try:
        found = await asyncio.get_running_loop().getaddrinfo(host, None, family=family)
    except (OSError, UnicodeError):
        raise UserError(f"cannot find the host {host}: check its name, or write its IPv4 address") from None
    return str(min(found, key=lambda entry: entry[0] != socket.AF_INET)[4][0])


def bind_udp(host: str, port: int, interface: str = LOOPBACK) -> socket.socket:
    """Bound to exactly `host`. A multicast group is joined on `interface`."""
    address = ipaddress.ip_address(host)
    sock = socket.socket(socket.AF_INET if address.version == 4 else socket.AF_INET6, socket.SOCK_DGRAM)
    try:
        sock.setblocking(False)
        with contextlib.suppress(OSError):  # some systems refuse a size over their limit instead of clipping it
            sock.setsockopt(socket.SOL_SOCKET, socket.SO_RCVBUF, _BUFFER_BYTES)
        if address.is_multicast:
            sock.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
            sock.bind((interface if sys.platform == "win32" else host, port))  # Windows cannot bind to a group
            sock.setsockopt(socket.IPPROTO_IP, socket.IP_ADD_MEMBERSHIP, address.packed + socket.inet_aton(interface))
        else:
            sock.bind((host, port))
    except OSError as error:
        sock.close()
        fix = "stop what uses it or choose another port"
        if error.errno != errno.EADDRINUSE:
            fix = "give an address of this computer, not the tracker's, or 0.0.0.0 for all of them"
        raise UserError(f"cannot listen on {host}:{port} ({error.strerror}): {fix}") from None
    return sock


async def read_datagrams(sock: socket.socket, handle: Callable[[bytes, Any], None]) -> None:
    """Until cancelled, or until `handle` raises."""
    loop = asyncio.get_running_loop()
    failed = loop.create_future()

    def read() -> None:
        for _ in range(_BURST):
            try:
                data, sender = sock.recvfrom(65535)
            except OSError:  # nothing more; or, on Windows, word that an earlier datagram of ours was refused
                return
            try:
                handle(data, sender)
            except Exception as error:
                loop.remove_reader(sock)
                if not failed.done():
                    failed.set_exception(error)
                return

    loop.add_reader(sock, read)
    try:
        await failed
    finally:
        loop.remove_reader(sock)


async def listen_udp(source: Source, sink: Sink, port: int, receiver: Receiver) -> None:
    """On the source's address and port. `port` is the protocol's usual one."""
    host = await resolve(source.url.hostname)
    interface = await resolve(source.options.get("interface"), socket.AF_INET)
    with bind_udp(host, source.url.port or port, interface) as sock:
        await read_datagrams(sock, lambda data, sender: deliver(receiver, sink, data, sender))


async def listen_tcp(
    source: Source, sink: Sink, port: int, start: Callable[[Callable[[bytes], None]], Receiver]
) -> None:
    """Connects to the tracker, again and again. `start` makes a connection's receiver from its `send`."""
    address = (await resolve(source.url.hostname), source.url.port or port)
    while True:
        with contextlib.suppress(OSError):  # timeouts included
            async with asyncio.timeout(SILENCE_S) as silence:
                reader, writer = await asyncio.open_connection(*address)
                with contextlib.closing(writer):
                    receiver = start(writer.write)
                    while data := await reader.read(1 << 15):
                        silence.reschedule(asyncio.get_running_loop().time() + SILENCE_S)
                        deliver(receiver, sink, data, address)
                        await asyncio.sleep(0)
        await asyncio.sleep(RETRY_S)


async def together(*jobs: Awaitable[object]) -> None:
    """Runs jobs until one ends. Unlike a task group, it passes on a `UserError` as it is."""
    tasks = [asyncio.ensure_future(job) for job in jobs]
    try:
        done, _ = await asyncio.wait(tasks, return_when=asyncio.FIRST_COMPLETED)
        done.pop().result()
    finally:
        for task in tasks:
            task.cancel()
        await asyncio.gather(*tasks, return_exceptions=True)
