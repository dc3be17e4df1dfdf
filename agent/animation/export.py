"""What `plan --format` prints."""

import logging
from collections.abc import Iterable, Iterator
from pathlib import Path
from xml.etree.ElementTree import tostring

from agent.animation.bml import BmlWriter, xml_id
from agent.animation.handshapes import Handshapes, read_vocabulary
from agent.animation.murml import to_murml
from agent.animation.strokes import read_strokes
from agent.body.proportions import STANDARD, Body
from agent.errors import UserError
from agent.messages.gestures import Gesture
from agent.messages.utterances import Performance
from agent.messages.wire import Id

log = logging.getLogger(__name__)


def export(
    messages: Iterable[Gesture | Performance],
    format: str,
    model: Path | None = None,
    handshapes: str | None = None,
    character: str = "",
    body: Body = STANDARD,
    seed: int = 0,
) -> Iterator[str]:
    """Yields a line of BML for each message, a line of MURML for each gesture, or the pieces of one BVH take.

    `handshapes` is the column of `fingers.csv` that names them: by default `asap` in BML, and `murml` in MURML.
    `body` and `seed` are the animator's, for BVH.
    """
    if format not in ("murml", "bml", "bvh"):
        raise UserError(f"there is no format {format!r}: choose murml, bml or bvh")
    table = Handshapes(model)
    vocabulary = read_vocabulary(handshapes or ("asap" if format == "bml" else "murml"))
    if format == "bvh":
        from agent.animation import animator, bvh, timeline  # only poses need numba

        moving = animator.Animator(table, body, seed)
        yield from bvh.to_bvh(timeline.animate(moving, timeline.one_after_another(_whole(messages))), body)
        return
    writer = BmlWriter(table, vocabulary, character)
    for number, message in enumerate(_whole(messages), 1):
        if format == "bml":
            yield writer.block(message, xml_id(f"bml{number}", message.id))
            continue
        parts = message.gestures if isinstance(message, Performance) else [message]
        made = [(gesture, strokes) for gesture in parts if (strokes := read_strokes(gesture))]
        for i, (gesture, strokes) in enumerate(made):
            form = to_murml(strokes, table, vocabulary)
            form.set("id", xml_id(f"murml{number}" if gesture is message else f"murml{number}-{i}", gesture.id))
            yield tostring(form, encoding="unicode") + "\n"
        if not made:
            log.info("request %d is said without a gesture, so it has no MURML", number)


def _whole(messages: Iterable[Gesture | Performance]) -> Iterator[Gesture | Performance]:
    """Yields the messages, with the pieces of each streamed utterance joined into one performance."""
    unfinished: dict[Id | None, Performance] = {}
    for message in messages:
        if isinstance(message, Performance):
            if message.id in unfinished:
                message = unfinished.pop(message.id).joined(message)
            if message.more:
                unfinished[message.id] = message
                continue
        yield message
    yield from unfinished.values()
