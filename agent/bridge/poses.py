"""The VMC bridge: a pose over UDP every frame, at rest too, so that a receiver may come and go."""

import logging
import socket
import time

import numpy as np

from agent.animation.animator import Animator
from agent.animation.handshapes import Handshapes
from agent.animation.poses import FPS
from agent.animation.vmc import VmcEncoder
from agent.body.avatar import Avatar
from agent.body.proportions import STANDARD
from agent.errors import MessageError, UserError
from agent.streams.client import Client

log = logging.getLogger(__name__)


class PoseStream:
    def __init__(self, handshapes: Handshapes, avatar: Avatar | None, bones: str, face: str, seed: int) -> None:
        if bones not in ("", "normalised", "normalized", "original"):
            raise UserError(f"?bones= is {bones!r}: write normalised or original")
        if bones == "original" and not avatar:
            raise UserError("?bones=original needs the file that has those bones: add --avatar FILE")
        if face not in ("vrm", "arkit"):
            raise UserError(f"?face= is {face!r}: write vrm or arkit")
        self._animator = Animator(handshapes, avatar.body if avatar else STANDARD, seed)
        self._encoder = VmcEncoder(avatar, bones in ("", "original"), face)
        self._failing = False

    def serve(self, client: Client, engine: tuple[str, int]) -> None:
        with socket.socket(socket.AF_INET6 if ":" in engine[0] else socket.AF_INET, socket.SOCK_DGRAM) as sender:
            log.info("sending poses to %s:%d", *engine)
            origin = time.perf_counter()
            due = 0.0
            while True:
                message = client.receive(due - (time.perf_counter() - origin))
                now = time.perf_counter() - origin
                try:
                    self._animator.follow(message, now)
                except MessageError as error:
                    log.warning("skipped a gesture: %s", error)
                if now >= due:
                    due = max(due + 1 / FPS, now)
                    self._send_frame(sender, engine, now)
                    self._animator.prepare(due)  # while there is time to spare

    def _send_frame(self, sender: socket.socket, engine: tuple[str, int], now: float) -> None:
        frames = self._animator.frames(np.array([now]))
        try:
            for packet in self._encoder.packets(frames, now):
                sender.sendto(packet, engine)
            self._failing = False
        except OSError as error:
            if not self._failing:
                log.warning("cannot send to %s:%d (%s); still trying", *engine, error.strerror)
            self._failing = True
