"""Requests and utterances in, gestures and performances out."""

import random
from collections.abc import Generator
from itertools import count
from pathlib import Path
from typing import cast, overload

import msgspec

from agent.errors import MessageError
from agent.language.intents import THING, Intent
from agent.language.reader import Language, Reader
from agent.messages.gestures import MAX_TEXT, Gesture, Request
from agent.messages.utterances import Performance, Utterance
from agent.messages.wire import Id
from agent.planner import scheduler
from agent.planner.delivery import Delivery, Piece
from agent.planner.generators.beat import Beats
from agent.planner.generators.iconic import Iconic
from agent.planner.generators.repertoire import load_repertoire
from agent.planner.gnetic.speakers import listed
from agent.planner.gnetic.vocabulary import AVERAGE
from agent.planner.intents import words
from agent.planner.manner import Habits, HabitTable, Manner, express
from agent.planner.memory import Memory, OpenUtterance, Planned
from agent.planner.scene import Scene, referents
from agent.planner.stance import NEUTRAL, Stances, User

MAX_STREAM_TEXT = 8192  # characters, in all the pieces of one utterance

_PLAIN = Habits()


class Planner:
    """The same calls in the same order give the same results. `now` is seconds on the caller's clock.

    `gestures=False` turns gesturing off, and `align` follows the user's size and tempo. `seed` serves the sampled
    requests that bring none of their own. A text that names one of the `scene`'s landmarks gets its tree and place.
    """

    def __init__(
        self,
        model: Path | None = None,
        *,
        speaker: str = AVERAGE,
        gestures: bool = True,
        align: bool = False,
        seed: int = 0,
        scene: Scene | None = None,
    ) -> None:
        self._iconic = Iconic(model)
        self.styles, self.formulator = self._iconic.styles, self._iconic.formulator
        self.speakers = self.styles.names
        self.stances = Stances(model)
        self.repertoire = load_repertoire(model)
        self._beat_forms = [named for named in self.repertoire.values() if named["right"].gesture.kind == "beat"]
        self._habits = HabitTable(model, self.styles)
        kinds = {name: named["right"].gesture.kind for name, named in self.repertoire.items()}
        self.language = Language(model, {name: kind for name, kind in kinds.items() if kind != "beat"})
        self._landmarks = referents(scene) if scene else {}
        self.speaker, self.gestures, self.align = self.styles.resolve(speaker), gestures, align
        self._random = random.Random(seed)
        self._utterance_numbers, self._gesture_numbers = count(1), count(1)
        self._memory = Memory()

    def configure(self, *, speaker: str | None = None, gestures: bool | None = None, align: bool | None = None) -> None:
        """Change the settings that are given. An unknown speaker is refused, and then nothing changes."""
        self.speaker = self.styles.resolve(speaker) if speaker else self.speaker
        self.gestures = self.gestures if gestures is None else gestures
        self.align = self.align if align is None else align

    @overload
    def plan(self, request: Request, user: User | None = None, now: float = 0.0) -> Gesture: ...
    @overload
    def plan(self, request: Utterance, user: User | None = None, now: float = 0.0) -> Performance: ...
    def plan(self, request: Request | Utterance, user: User | None = None, now: float = 0.0) -> Gesture | Performance:
        """A request is an utterance with one intent, which has no words to be timed by."""
        if isinstance(request, Utterance):
            return self.say(request, user, now)
        if request.conversation or request.preview:
            self.expire(now)
        manner = self._manner(request.speaker, request.stance, user, spoken=False)
        draw = None
        if request.mode == "sample":
            draw = self._random if request.seed is None else random.Random(request.seed)
        intent = Intent("iconic", THING, 0, referent=request.referent, discourse=request.discourse)
        movement = self._iconic.generate(
            intent, manner, self._memory.recall(request.conversation), draw, request.evidence
        )
        gesture = scheduler.alone(movement, request.stroke_at)
        gesture.id, gesture.text, gesture.why.reason = request.id, request.text, "A request gave this referent."
        _sign(gesture, request, manner, user)
        if not request.preview:
            self._memory.begin(Planned(gesture, [gesture]), now)
        elif request.id is not None:
            self._memory.previews.put(request.id, Planned(gesture, [gesture]), now)
        return gesture

    def say(self, utterance: Utterance | str, user: User | None = None, now: float = 0.0) -> Performance:
        """The performance of a text, or of the clauses that this piece of a streamed text makes whole."""
        steps = self.saying(Utterance(text=utterance) if isinstance(utterance, str) else utterance, user, now)
        while True:
            try:
                next(steps)
            except StopIteration as finished:
                return cast(Performance, finished.value)

    def saying(
        self, utterance: Utterance, user: User | None = None, now: float = 0.0
    ) -> Generator[None, None, Performance]:
        """`say` in steps of a millisecond or so, between which a live caller can attend to frames and call `expire`."""
        self.expire(now)
        id = utterance.id if utterance.id is not None else f"utterance-{next(self._utterance_numbers)}"
        stream = self._memory.streams.get(id)
        utterance = _continued(utterance, stream.opening) if stream else utterance
        manner = self._manner(utterance.speaker, utterance.stance, user, spoken=True)
        self._admit(id, utterance, stream)
        delivery = stream.delivery if stream else self._open(utterance)

        # A preview has not begun, so its pieces all count from when it will.
        clock = 0.0 if utterance.preview else now
        piece = yield from delivery.go_on(utterance.text, utterance.words, bool(utterance.more), manner, clock)
        performance = self._perform_piece(id, piece, utterance, manner, user)
        yield
        if utterance.more:
            self._memory.streams.put(id, stream or OpenUtterance(utterance, delivery), max(now, delivery.ends))
        else:
            self._memory.streams.drop(id)
        if not utterance.preview:
            self._memory.begin(Planned(performance, piece.things), now)
        elif stream and (held := self._memory.previews.get(id)) and isinstance(held.reply, Performance):
            self._memory.previews.put(id, Planned(held.reply.joined(performance), held.things + piece.things), now)
        else:
            self._memory.previews.put(id, Planned(performance, piece.things), now)
        return performance

    def finish(self, now: float = 0.0) -> list[Performance]:
        """End every open stream, as when its input has ended."""
        return [self.say(Utterance(id=id, text=""), now=now) for id, _ in self._memory.streams.items()]

    def perform(self, id: Id, now: float = 0.0) -> Gesture | Performance:
        """A previewed gesture or performance, which now enters its conversation's history."""
        self.expire(now)
        return self._memory.perform(id, now)

    def reader(self) -> Reader:
        """Cuts a text into clauses and finds its tags, as `say` will."""
        return self.language.reader(self._landmarks)

    def is_open(self, id: Id) -> bool:
        """Whether `id` names an utterance that has more to come."""
        return self._memory.streams.get(id) is not None

    def holds(self, id: Id) -> bool:
        """Whether `id` names a preview, an open stream, or an utterance or one of its gestures that may be playing."""
        return self._memory.holds(id)

    def cancel(self, id: Id, now: float = 0.0) -> list[Id]:
        """Drop a preview and end a stream. For an utterance, gives the ids of its gestures that have not ended."""
        return self._memory.cancel(id, now)

    def reset(self, conversation: str | None) -> None:
        """Forget a conversation, its previews and its open streams, or with None, all of them."""
        self._memory.reset(conversation)

    def expire(self, now: float) -> None:
        """Forget idle conversations and streams, and old previews."""
        self._memory.expire(now)

    def _manner(self, speaker: str | None, stance: str | None, user: User | None, spoken: bool) -> Manner:
        """A speaker's habits belong to running speech: a request gets GNetIc's gesture as it is."""
        speaker = self.styles.resolve(speaker) if speaker else self.speaker
        name = stance.lower() if stance else user.stance if user else NEUTRAL
        if not (taken := self.stances.by_name.get(name)):
            raise MessageError(f"`stance` is {name!r}: choose from {listed(self.stances.names)}")
        habits = self._habits.of(speaker) if spoken else _PLAIN
        return Manner(
            speaker, habits, name, taken.rate, express(taken, habits, user if self.align else None), self.gestures
        )

    def _admit(self, id: Id, utterance: Utterance, stream: OpenUtterance | None) -> None:
        """Refuse a piece before it changes anything, so that its stream can go on."""
        words.check(utterance.words or ())
        if len(utterance.text) > MAX_TEXT:
            raise MessageError(
                f"`text` is over the limit of {MAX_TEXT} characters: send it in pieces, with `more`", "too_large"
            )
        if len(utterance.text) + (stream.delivery.characters if stream else 0) > MAX_STREAM_TEXT:
            raise MessageError(
                f"the utterance is over the limit of {MAX_STREAM_TEXT} characters: end it, and go on under a new `id`",
                "too_large",
            )
        if utterance.more:
            self._memory.streams.check_room(id)
        if utterance.preview:
            self._memory.previews.check_room(id)
        elif utterance.conversation:
            self._memory.conversations.check_room(utterance.conversation)

    def _open(self, utterance: Utterance) -> Delivery:
        seed = None
        if utterance.mode == "sample":
            seed = self._random.getrandbits(63) if utterance.seed is None else utterance.seed
        conversation = self._memory.recall(utterance.conversation).copy()
        reader = self.language.reader(self._landmarks, set(conversation.mentions), utterance.perspective == "listener")
        return Delivery(reader, self._iconic, self.repertoire, Beats(self._beat_forms), conversation, seed)

    def _perform_piece(
        self, id: Id, piece: Piece, utterance: Utterance, manner: Manner, user: User | None
    ) -> Performance:
        ends = [0.0] + [word.end for word in piece.words] + [move.end for move in piece.head]
        for gesture in piece.gestures:
            gesture.id, gesture.utterance = f"{id!s:.100}.{next(self._gesture_numbers)}", id
            _sign(gesture, utterance, manner, user)
            ends += [gesture.timing.end] if gesture.timing else []
        return Performance(
            id=id,
            speaker=manner.speaker,
            subject=user.subject if user else utterance.subject,
            conversation=utterance.conversation,
            stance=manner.stance,
            text=piece.text,
            spoken=piece.spoken,
            duration=max(ends),
            more=bool(utterance.more),
            words=piece.words,
            gestures=piece.gestures,
            head=piece.head,
            mouth=utterance.mouth or [],
        )


def _sign(gesture: Gesture, source: Request | Utterance, manner: Manner, user: User | None) -> None:
    gesture.speaker, gesture.stance, gesture.conversation = manner.speaker, manner.stance, source.conversation
    gesture.subject, gesture.emotion = (user.subject, user.emotion) if user else (source.subject, None)


def _continued(piece: Utterance, opening: Utterance) -> Utterance:
    return msgspec.structs.replace(
        piece,
        speaker=piece.speaker or opening.speaker,
        stance=piece.stance or opening.stance,
        subject=piece.subject or opening.subject,
        conversation=opening.conversation,
        preview=opening.preview,
    )
