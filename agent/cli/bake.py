"""`gesture-agent bake`."""

import gc
import json
import logging
import os
import re
from collections.abc import Iterator
from functools import partial
from itertools import islice
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from agent.cli.avatars import AvatarFile, BoneMapping, load_avatar
from agent.cli.documents import read_documents
from agent.cli.options import Force, Model, Seed, Voice, VoiceModel
from agent.cli.plan import SceneFile, Speaker
from agent.errors import UserError
from agent.files import check_replaceable, read_text, write_whole

if TYPE_CHECKING:
    from agent.animation.animator import Frames
    from agent.messages.wire import Output

log = logging.getLogger(__name__)

MAX_SECONDS = 2 * 3600
LONG_CLIP_S, LONG_SCRIPT = 120, 50  # past these lengths, the work shows its progress
COLLECT_EVERY = 200_000  # allocations; at Python's usual 700, collecting garbage takes a tenth of a short bake

_FILE_NAME = re.compile(r"\S+\.(?:jsonl?|txt|md|rec|msgpack)|\S*[/\\]\S+\.\w+", re.IGNORECASE)
_JSON_LINE = re.compile(r"^[ \t\[]*+\{", re.MULTILINE)


def command(
    source: Annotated[
        list[str], typer.Argument(metavar="TEXT|FILE", help="What to say, a file of utterances, or a recording.")
    ],
    out: Annotated[Path, typer.Option(metavar="FILE", help="A .glb or a .bvh. The .json and .wav go beside it.")],
    avatar: AvatarFile = None,
    mapping: BoneMapping = None,
    voice: Voice = None,
    voice_model: VoiceModel = None,
    seconds: Annotated[
        float | None, typer.Option(min=0.1, max=MAX_SECONDS, help="The clip's length. Default: until all is over.")
    ] = None,
    speaker: Speaker = "average",
    scene: SceneFile = None,
    model: Model = None,
    seed: Seed = 0,
    force: Force = False,
) -> None:
    """Write an animated character, the `performance` that it plays, and with --voice its sound."""
    gc.set_threshold(COLLECT_EVERY)
    from agent import baking
    from agent.animation import blendshapes, bvh, glb
    from agent.animation.animator import Animator
    from agent.animation.handshapes import Handshapes
    from agent.animation.timeline import animate, busy_s
    from agent.body.proportions import STANDARD
    from agent.messages.wire import to_json
    from agent.streams.recording import is_recording

    text = " ".join(source)
    voiced = bool(voice_model) if voice is None else voice
    file = Path(text) if os.path.isfile(text) or _FILE_NAME.fullmatch(text) else None  # noqa: PTH113, as it may be long
    outputs = [out, *map(out.with_suffix, (".json", ".wav") if voiced else (".json",))]
    _check_outputs(outputs, [path for path in (file, avatar) if path], avatar, force)
    character = load_avatar(avatar, mapping)
    if file and is_recording(file):
        timeline, recorded_s = _recorded(file, model, force)
        seconds = seconds or recorded_s
    else:
        script = list(_script(file)) if file else [("the text", _utterance(text))]
        timeline = _scripted(script, model, speaker, scene, seed, voiced, voice_model)
    expected_s = seconds or max((time + busy_s(message) for time, message in timeline), default=0)
    if not 0 < expected_s <= MAX_SECONDS:
        cause = f"would last over {MAX_SECONDS} s" if expected_s else "would be empty, as nothing is said or shown"
        raise UserError(f"the clip {cause}: give its length with --seconds")
    if voiced and not any(message.type == "speech" for _, message in timeline):
        raise UserError("there is no sound, which needs words that the agent's own voice said: leave out --voice")

    animator = Animator(Handshapes(model), character.body if character else STANDARD, seed)
    gc.freeze()  # the collector need not search the modules and tables again, even at exit
    blocks = animate(animator, timeline, seconds)
    if expected_s > LONG_CLIP_S:
        blocks = _with_progress(blocks, expected_s)
    if character and out.suffix.lower() == ".glb":
        if not blendshapes.morph_gains(character.shapes):
            log.info("%s has no visemes, ARKit shapes or VRM expressions, so its face stays still", avatar)
        contents = [glb.to_glb(blocks, character)]
    else:
        contents = ["".join(bvh.to_bvh(blocks, animator.body)).encode()]
    seconds = seconds or animator.end
    contents.append(to_json(baking.whole_performance(timeline, seconds)) + b"\n")
    if voiced:
        contents.append(baking.to_wav(timeline, seconds))
    for path, content in zip(outputs, contents, strict=True):
        write_whole(path, content)
    log.info("wrote %s, of %.1f s", ", ".join(map(str, outputs)), seconds)
    if not voiced and (sound := out.with_suffix(".wav")).exists():
        log.warning("%s was there before, and may not match this clip: add --voice to write the clip's own", sound)


def _check_outputs(outputs: list[Path], inputs: list[Path], avatar: Path | None, force: bool) -> None:
    kind = outputs[0].suffix.lower()
    if kind not in (".glb", ".bvh"):
        raise UserError(f"--out is {outputs[0]}: name a file that ends in .glb or .bvh")
    if kind == ".glb" and not avatar:
        raise UserError("a .glb holds a character: add --avatar FILE, or write a .bvh of the standard body")
    for path in outputs:
        if path.resolve() in [source.resolve() for source in inputs]:
            raise UserError(f"{path} is an input, and would be replaced: choose another name for --out")
        check_replaceable(path, force)


def _with_progress(blocks: Iterator["Frames"], seconds: float) -> Iterator["Frames"]:
    """Counts frames rather than messages, since one message may be followed by an hour of listening."""
    from agent.animation.poses import FPS
    from agent.training.progress import progress

    steps = iter(progress(range(round(seconds * FPS)), "Animating"))
    for frames in blocks:
        yield frames
        list(islice(steps, len(frames.hips)))
    list(steps)


def _script(file: Path) -> Iterator[tuple[str, bytes]]:
    """Reads JSON messages as `plan` does, or plain text with one utterance on each line."""
    if file.suffix.lower() in (".glb", ".vrm") or "\0" in (text := read_text(file)):
        raise UserError(f"{file} is not text, JSON messages or a recording: a character goes after --avatar")
    if _JSON_LINE.search(text):  # so that faulty JSON is refused, and not read aloud
        return read_documents(file)
    lines = enumerate(text.split("\n"), 1)
    return ((f"{file}, line {number}", _utterance(line)) for number, line in lines if line.strip())


def _utterance(text: str) -> bytes:
    return json.dumps({"type": "utterance", "text": text}, ensure_ascii=False).encode()


def _scripted(
    script: list[tuple[str, bytes]],
    model: Path | None,
    speaker: str,
    scene: Path | None,
    seed: int,
    voiced: bool,
    voice_model: str | None,
) -> list[tuple[float, "Output"]]:
    from agent.baking import perform_script
    from agent.planner.scene import load_scene
    from agent.session import Session
    from agent.training.progress import progress
    from agent.voice.synthesis import speak

    landmarks = load_scene(scene, model) if scene else None
    session = Session(model, seed=seed, scene=landmarks, voiced=voiced, speaker=speaker)
    is_long = len(script) > (1 if voiced else LONG_SCRIPT)
    return perform_script(session, progress(script, "Speaking") if is_long else script, partial(speak, voice_model))


def _recorded(file: Path, model: Path | None, force: bool) -> tuple[list[tuple[float, "Output"]], float]:
    from agent.baking import replay_recording
    from agent.cli.replay import check_models
    from agent.session import Session
    from agent.streams.recording import Recording
    from agent.training.progress import progress

    recording = Recording(file)
    session = Session.of_recording(recording, model)
    check_models(file, recording.header, model, strict=not force)
    return replay_recording(session, progress(recording.moments(), "Replaying", sum(1 for _ in recording)))
