"""What runs in the voice's own process."""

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
from agent.voice.alignment import Phoneme, lips, sounds, time_words
from agent.voice.spelling import spell_out

if TYPE_CHECKING:
    from piper import PiperVoice

DEFAULT_VOICE = "en_US-ljspeech-medium"
HUB_REPOSITORY = "rhasspy/piper-voices"
SAMPLE_BYTES = 2
SENTENCE_GAP_S = 0.2
LONGEST_WORD = 40  # characters that are said of one word; synthesis takes memory by the square of a sentence's length
MOST_CHARACTERS = 300  # that are synthesised at once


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


def follow_parent() -> None:
    """Leave Ctrl-C to the agent, and end when the agent does, however it ends."""

    def wait() -> None:
        if parent := multiprocessing.parent_process():
            parent.join()
            os._exit(0)

    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=wait, daemon=True).start()


def speak(name: str, sentences: list[list[str]]) -> Spoken:
    """The words of each sentence, or of the part of it that has come, in the voice of this name or folder."""
    voice = _load(name)
    spoken = Spoken(voice.config.sample_rate)
    for sentence in sentences:
        texts = spell_out([word[:LONGEST_WORD] for word in sentence])
        first, length = 0, 0
        for end, text in enumerate(texts, 1):
            length += len(text) + 1
            if end == len(texts) or length > MOST_CHARACTERS:
                _add(voice, sentence[first:end], texts[first:end], spoken)
                first, length = end, 0
    return spoken


def _add(voice: "PiperVoice", words: list[str], texts: list[str], spoken: Spoken) -> None:
    start, timed = spoken.seconds, []
    text = " ".join(filter(None, texts))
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
    said = sounds(timed)
    alone = [[symbol for part in voice.phonemize(text) for symbol in part] for text in texts]
    spoken.words += time_words(words, alone, said, start)
    spoken.mouth += lips(said)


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
