"""CurveZMQ: when GESTURE_AGENT_KEYS names a folder, every socket encrypts, and a bound one admits only known keys."""

import os
from functools import cache
from pathlib import Path

import zmq
import zmq.auth

from agent.errors import UserError

VARIABLE = "GESTURE_AGENT_KEYS"


def create_keys(folder: Path) -> None:
    """Writes server.key and client.key, each beside its secret half."""
    if list(folder.glob("*.key*")):
        raise UserError(f"{folder} already holds keys: choose a new folder")
    folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    mask = os.umask(0o077)
    try:
        for name in ("server", "client"):
            zmq.auth.create_certificates(folder, name)
    finally:
        os.umask(mask)


def secure(socket: zmq.Socket[bytes], server: bool) -> None:
    if not (name := os.environ.get(VARIABLE)):
        return
    folder = Path(name)
    try:
        public, secret = zmq.auth.load_certificate(folder / ("server.key_secret" if server else "client.key_secret"))
        socket.curve_publickey, socket.curve_secretkey = public, secret or b""
        if server:
            _admit(folder)
            socket.curve_server = True
        else:
            socket.curve_serverkey = zmq.auth.load_certificate(folder / "server.key")[0]
    except (OSError, ValueError, zmq.ZMQError) as error:
        socket.close()
        raise UserError(f"{VARIABLE} is set, but {error}: make keys with `gesture-agent keys DIR`") from None


@cache
def _admit(folder: Path) -> object:
    from zmq.auth.thread import ThreadAuthenticator

    zmq.auth.load_certificates(folder)  # the authenticator would only log a bad file, and then admit no one
    authenticator = ThreadAuthenticator(zmq.Context.instance())
    authenticator.configure_curve(location=folder)
    authenticator.start()
    return authenticator
