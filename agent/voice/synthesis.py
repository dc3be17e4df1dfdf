"""What runs in the voice's own process."""

import contextlib
import logging
import multiprocessing
import os
import re
import signal
import threading
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING

from agent.errors import UserError
from agent.messages.utterances import Viseme, Word
from agent.voice.alignment import Phoneme, as_heard, lips, sounds, time_words
from agent.voice.spelling import Phrase

if TYPE_CHECKING:
    from multiprocessing.connection import Connection

    from piper import PiperVoice

DEFAULT_VOICE = "en_US-ljspeech-medium"
HUB_REPOSITORY = "rhasspy/piper-voices"
SAMPLE_BYTES = 2
SENTENCE_GAP_S = 0.2


@dataclass
class Spoken:
    """Times are from the first sample."""

    rate_hz: int
    samples: bytes = b""
    words: list[Word] = field(default_factory=list)
    mouth: list[Viseme] = field(default_factory=list)

    @property
    def seconds(self) -> float:
        return len(self.samples) / SAMPLE_BYTES / self.rate_hz

    def extend(self, following: "Spoken") -> None:
        words, mouth = following.times_from(self.seconds)
        self.words += words
        self.mouth += mouth
        self.samples += following.samples

    def times_from(self, start: float) -> tuple[list[Word], list[Viseme]]:
        """The words and the lips' shapes, if the first sample is played at `start`."""
        return (
            [Word(word.word, start + word.start, start + word.end) for word in self.words],
            [Viseme(shape.shape, start + shape.start, start + shape.end) for shape in self.mouth],
        )


def serve(name: str, pipe: "Connection") -> None:
    """Answer each phrase with its `Spoken`, or with the cause of a failure. `name` is the voice's, or its folder."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # the agent acts on it
    threading.Thread(target=_end_with_parent, daemon=True).start()
    with contextlib.suppress(UserError):  # the first phrase meets it again
        _load(name)
    with contextlib.suppress(EOFError, OSError):
        while True:
            pipe.send(_answer(name, pipe.recv()))


def _end_with_parent() -> None:
    """However the agent ends, and even in the middle of a download."""
    if parent := multiprocessing.parent_process():
        parent.join()
        os._exit(0)


def _answer(name: str, phrase: Phrase) -> Spoken | str:
    try:
        return speak(name, phrase)
    except UserError as error:
        return str(error)
    except Exception as error:  # Piper, espeak and onnxruntime each have their own
        return f"the voice could not say a text ({type(error).__name__}: {error})"


def speak(name: str, phrase: Phrase) -> Spoken:
    voice = _load(name)
    spoken, timed = Spoken(voice.config.sample_rate), []
    text = " ".join(filter(None, phrase.spelled))
    for chunk in voice.synthesize(text, include_alignments=True) if re.search(r"\w", text) else ():
        if not chunk.phoneme_alignments:
            raise UserError("this Piper voice gives no phoneme times: choose another")
        now = spoken.seconds
        for alignment in chunk.phoneme_alignments:
            end = now + int(alignment.num_samples) / spoken.rate_hz
            timed.append(Phoneme(alignment.phoneme, now, end))
            now = end
        spoken.samples += chunk.audio_int16_bytes
        if chunk.phonemes[-1] in ".!?":
            spoken.samples += bytes(SAMPLE_BYTES * int(SENTENCE_GAP_S * spoken.rate_hz))
    said = sounds(as_heard(timed))
    alone = [[symbol for part in voice.phonemize(word) for symbol in part] for word in phrase.spelled]
    spoken.words, spoken.mouth = time_words(phrase.words, alone, said, 0.0), lips(said)
    return spoken


@cache
def _load(name: str) -> "PiperVoice":
    from piper import PiperVoice

    logging.getLogger("piper").setLevel(logging.ERROR)  # it warns of each sound that the voice lacks
    model = find_voice(name)
    try:
        return PiperVoice.load(model, include_alignments=True)
    except Exception as error:  # onnx, onnxruntime and json each have their own
        raise UserError(f"{model} and {model.name}.json are not a Piper voice ({error})") from None


def find_voice(name: str) -> Path:
    path = Path(name).expanduser()
    if path.exists():
        found = sorted(path.glob("*.onnx")) if path.is_dir() else [path]
        if len(found) != 1:
            raise UserError(f"{path} holds {len(found)} .onnx files: give --voice-model one voice's folder or file")
        return found[0]
    if not (parts := re.fullmatch(r"(([a-z]{2,3})_[A-Z]{2})-(\w+)-(\w+)", name)):
        raise UserError(f"--voice-model {name} is no folder, and no name of a Piper voice such as {DEFAULT_VOICE}")
    file = f"{parts[2]}/{parts[1]}/{parts[3]}/{parts[4]}/{name}.onnx"
    _download(name, f"{file}.json")
    return _download(name, file)


def _download(name: str, file: str) -> Path:
    """Once it is in the cache, the hub is not asked again."""
    from huggingface_hub import hf_hub_download, try_to_load_from_cache

    if isinstance(cached := try_to_load_from_cache(HUB_REPOSITORY, file), str):
        return Path(cached)
    try:
        return Path(hf_hub_download(HUB_REPOSITORY, file))
    except Exception as error:  # its HTTP library's errors come through as they are
        raise UserError(
            f"cannot fetch the voice {name} from huggingface.co/{HUB_REPOSITORY} ({type(error).__name__}): "
            "check its name and the network, or give --voice-model a folder"
        ) from None
