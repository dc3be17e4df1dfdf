"""What runs in the voice's own process."""

import contextlib
import importlib.util
import logging
import multiprocessing
import os
import re
import signal
import threading
from collections.abc import Iterator
from functools import cache
from itertools import islice
from pathlib import Path
from typing import TYPE_CHECKING

from agent.errors import UserError
from agent.messages.voicing import SAMPLE_BYTES, Phrase, Sound
from agent.voice.alignment import Phoneme, as_heard, lips, sounds, time_words

if TYPE_CHECKING:
    from ctypes import c_long
    from multiprocessing.connection import Connection

    from piper import PiperVoice

DEFAULT_VOICE = "en_US-ljspeech-medium"
HUB_REPOSITORY = "rhasspy/piper-voices"
SENTENCE_GAP_S = 0.2
HEARTBEAT_S = 0.25


def check_installed() -> None:
    if not all(map(importlib.util.find_spec, ("piper", "onnx", "huggingface_hub", "sounddevice"))):
        raise UserError('--voice needs the extra `voice`: in the clone, run pip install ".[voice]"')


def serve(name: str, pipe: "Connection", heartbeats: "c_long") -> None:
    """Answers each phrase with its `Sound`, or with the cause of a failure. `name` is the voice's, or its folder.

    `heartbeats` counts up for as long as this process runs, once the voice is loaded.
    """
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # the agent acts on it
    loaded = threading.Event()
    threading.Thread(target=_count_heartbeats, args=(heartbeats, loaded), daemon=True).start()
    with contextlib.suppress(UserError):  # the first phrase meets it again
        _load(name)
    loaded.set()
    with contextlib.suppress(EOFError, OSError):
        while True:
            pipe.send(_answer(name, pipe.recv()))


def _count_heartbeats(heartbeats: "c_long", loaded: threading.Event) -> None:
    """Counts while the agent lives, and then ends this process, even in the middle of a download."""
    while (parent := multiprocessing.parent_process()) and parent.is_alive():
        heartbeats.value += loaded.is_set()
        parent.join(HEARTBEAT_S)
    os._exit(0)


def _answer(name: str, phrase: Phrase) -> Sound | str:
    try:
        return speak(name, phrase)
    except UserError as error:
        return str(error)
    except Exception as error:  # Piper, espeak and onnxruntime each have their own
        return f"the voice could not say a text ({type(error).__name__}: {error})"


def speak(name: str | None, phrase: Phrase) -> Sound:
    """Synthesises a phrase. The same phrase always gives the same sound."""
    voice = _load(name or DEFAULT_VOICE)
    from piper import SynthesisConfig

    # Piper's noise cannot be seeded, so there is none.
    config = SynthesisConfig(length_scale=voice.config.length_scale / phrase.pace, noise_scale=0, noise_w_scale=0)
    sound = Sound(phrase.number, voice.config.sample_rate)
    timed: list[Phoneme] = []
    text = " ".join(filter(None, phrase.spoken))
    for chunk in voice.synthesize(text, config, include_alignments=True) if re.search(r"\w", text) else ():
        if chunk.phoneme_id_samples is None:
            raise UserError("this Piper voice gives no phoneme times: choose another")
        timed += _time_phonemes(voice, chunk.phonemes, chunk.phoneme_id_samples.tolist(), sound.seconds)
        sound.samples += chunk.audio_int16_bytes
        if chunk.phonemes[-1] in ".!?":
            sound.samples += bytes(SAMPLE_BYTES * int(SENTENCE_GAP_S * sound.rate_hz))
    said = sounds(as_heard(timed))
    alone = [[symbol for part in voice.phonemize(word) for symbol in part] for word in phrase.spoken]
    sound.words = time_words(phrase.words, alone, said, 0.0)
    sound.mouth = lips(said)
    return sound


def _time_phonemes(voice: "PiperVoice", phonemes: list[str], id_samples: list[int], start: float) -> Iterator[Phoneme]:
    """Piper's own alignment gives up on a sentence with a phoneme that the voice lacks, and that it leaves unsaid."""
    ids, samples = voice.config.phoneme_id_map, iter(id_samples)
    for symbol in ("^", *phonemes, "$"):
        if symbol in ids:
            id_count = len(ids[symbol]) + len(ids["_"])  # padding follows each phoneme
            end = start + sum(islice(samples, id_count)) / voice.config.sample_rate
            yield Phoneme(symbol, start, end)
            start = end


@cache
def _load(name: str) -> "PiperVoice":
    check_installed()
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
