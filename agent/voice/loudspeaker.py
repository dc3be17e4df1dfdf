"""Playing `speech` on this computer's sound device."""

import threading
from typing import Any

from agent.errors import UserError
from agent.messages.utterances import Speech
from agent.messages.voicing import SAMPLE_BYTES


class Loudspeaker:
    def __init__(self, rate_hz: int) -> None:
        self._rate_hz = rate_hz
        self._ahead = bytearray()  # the samples still to be played, from the next on
        self._lock = threading.Lock()
        try:
            import sounddevice

            self._stream = sounddevice.RawOutputStream(rate_hz, channels=1, dtype="int16", callback=self._fill)
            self._stream.start()
        except Exception as error:  # without PortAudio, even its own error class cannot be imported
            raise UserError(f"there is no sound device ({error}), so the voice is only in `speech` messages") from None

    def play(self, speech: Speech) -> None:
        place = SAMPLE_BYTES * max(round((speech.start - self._stream.latency) * self._rate_hz), 0)
        with self._lock:
            self._ahead += bytes(max(place - len(self._ahead), 0)) + speech.samples

    def stop(self) -> None:
        with self._lock:
            self._ahead.clear()

    def close(self) -> None:
        self._stream.close()

    def _fill(self, buffer: Any, *_: object) -> None:
        """Gives the device its next samples, on the device's thread."""
        with self._lock:
            buffer[:] = bytes(self._ahead[: len(buffer)]).ljust(len(buffer), b"\0")
            del self._ahead[: len(buffer)]
