import contextlib
import random
import socket

_PORTS = iter(random.SystemRandom().sample(range(10_000, 32_000), 2000))


def free_port(kind=socket.SOCK_STREAM):
    """Below the range from which the system allots ports, so no other socket is given it before it is bound."""
    for port in _PORTS:
        with contextlib.suppress(OSError), socket.socket(type=kind) as probe:
            probe.bind(("127.0.0.1", port))
            return port
    raise OSError("no port is free")
