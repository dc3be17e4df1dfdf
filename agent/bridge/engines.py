"""From an engine's URL to the bridge that drives it."""

import socket
from pathlib import Path
from typing import TYPE_CHECKING
from urllib.parse import parse_qsl, urlsplit

from agent import loop
from agent.animation.bml import BmlWriter
from agent.animation.handshapes import Handshapes, read_vocabulary
from agent.bridge.realizer import RealizerLink
from agent.errors import UserError
from agent.streams.client import Client

if TYPE_CHECKING:
    from agent.body.avatar import Avatar

DEFAULT_PORTS = {"vmc": 39539, "bml": 7500}
OPTIONS = {"vmc": ("bones", "face"), "bml": ("feedback", "handshapes", "character")}
BML_TOPICS = ("performance", "gesture", "cancel")


def bridge(url: str, publish: str, model: Path | None = None, avatar: "Avatar | None" = None, seed: int = 0) -> None:
    """Drives the engine at `url` with what the agent publishes, until interrupted."""
    scheme, _, rest = url.strip().partition("://")
    if (scheme := scheme.lower()) not in DEFAULT_PORTS:
        raise UserError(f"unknown engine {url!r}: write vmc://127.0.0.1:39539 or bml://127.0.0.1:7500")
    place, _, query = rest.partition("?")
    engine = _address(place, DEFAULT_PORTS[scheme])
    options = dict(parse_qsl(query, keep_blank_values=True))
    if unknown := options.keys() - OPTIONS[scheme]:
        raise UserError(f"{scheme}:// has no setting {min(unknown)!r}: it takes {', '.join(OPTIONS[scheme])}")
    if scheme == "vmc":
        from agent.animation.animator import TOPICS  # only poses need numba
        from agent.bridge.poses import PoseStream

        face = options.get("face", "vrm").lower()
        stream = PoseStream(Handshapes(model), avatar, options.get("bones", "").lower(), face, seed)
        with Client(*TOPICS, publish=publish) as client:
            stream.serve(client, engine)
    else:
        if avatar:
            raise UserError("--avatar is for vmc://, because a BML realizer fits gestures to its character itself")
        vocabulary = read_vocabulary(options.get("handshapes", "asap"))
        link = RealizerLink(BmlWriter(Handshapes(model), vocabulary, options.get("character", "")))
        feedback = _address(options.get("feedback", "127.0.0.1"), min(engine[1] + 1, 65535))
        with Client(*BML_TOPICS, publish=publish) as client:
            loop.run(link.serve(client, engine, feedback))


def _address(text: str, default_port: int) -> tuple[str, int]:
    """Returns a numeric address, IPv4 where the name has one, since engines seldom listen on IPv6."""
    try:
        url = urlsplit(f"//{text}")
        found = socket.getaddrinfo(url.hostname or "", url.port or default_port)
    except (ValueError, OSError) as error:
        raise UserError(f"cannot use the address {text!r} ({error}): write it like 127.0.0.1:{default_port}") from None
    host, port, *_ = min(found, key=lambda entry: entry[0] != socket.AF_INET)[4]
    return str(host), int(port)
