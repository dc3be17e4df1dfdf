"""Requests and utterances in, gestures and performances out."""

import random
from collections.abc import Generator
from itertools import count
from pathlib import Path
from typing import NamedTuple, cast, overload

import msgspec

from agent.errors import MessageError
from agent.language.intents import THING, Intent
from agent.language.reader import Language
from agent.messages.gestures import MAX_TEXT, Gesture, Request
from agent.messages.utterances import Performance, Utterance
from agent.messages.wire import Id
from agent.planner import scheduler
from agent.planner.generators.beat import Beats
from agent.planner.generators.iconic import Iconic
from agent.planner.generators.repertoire import load_repertoire
from agent.planner.gnetic.speakers import listed
from agent.planner.gnetic.vocabulary import AVERAGE
from agent.planner.history import Conversation, Expiring
from agent.planner.intents import words
from agent.planner.manner import Habits, Manner, Speaking, express
from agent.planner.scene import Scene, referents
from agent.planner.speech import Piece, Speech
from agent.planner.stance import NEUTRAL, Stances, User

MAX_CONVERSATIONS, CONVERSATION_IDLE_S = 10_000, 600.0
MAX_PREVIEWS, PREVIEW_S = 1024, 60.0
MAX_STREAMS, STREAM_IDLE_S = 256, 60.0
MAX_STREAM_TEXT = 8192  # characters, in all the pieces of one utterance
MAX_PLAYING, PLAYING_S = 256, 660.0  # utterances that can still be cancelled, and for how long at most
MAX_UNFINISHED = 4096  # gestures under one id, which a client may use again and again

_STRANGER, _PLAIN = Conversation(), Habits()


class _Preview(NamedTuple):
    reply: Gesture | Performance
    things: list[Gesture]  # which enter the conversation when it is performed


class _Stream(NamedTuple):
    """An utterance that has more to come. What a later piece leaves out, it takes from the opening one."""

    opening: Utterance
    speech: Speech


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
        self._speaking = Speaking(model, self.styles)
        kinds = {name: named["right"].gesture.kind for name, named in self.repertoire.items()}
        self.language = Language(model, {name: kind for name, kind in kinds.items() if kind != "beat"})
        self._landmarks = referents(scene) if scene else {}
        self.speaker, self.gestures, self.align = self.styles.resolve(speaker), gestures, align
        self._random = random.Random(seed)
        self._utterance_numbers, self._gesture_numbers = count(1), count(1)
        self._conversations = Expiring[str, Conversation](
            MAX_CONVERSATIONS, CONVERSATION_IDLE_S, "conversations", "`reset` some"
        )
        self._previews = Expiring[Id, _Preview](MAX_PREVIEWS, PREVIEW_S, "previews", "`perform` or `cancel` some")
        self._streams = Expiring[Id, _Stream](
            MAX_STREAMS, STREAM_IDLE_S, "open utterances", "end some with a piece that has no `more`"
        )
        self._playing = Expiring[Id, list[tuple[Id, float]]](MAX_PLAYING, PLAYING_S, "utterances", "wait")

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
        movement = self._iconic.generate(intent, manner, self._recall(request.conversation), draw, request.evidence)
        gesture = scheduler.alone(movement, request.stroke_at)
        gesture.id, gesture.text, gesture.why.reason = request.id, request.text, "A request gave this referent."
        _sign(gesture, request, manner, user)
        if not request.preview:
            self._remember(request.conversation, [gesture], now)
        elif request.id is not None:
            self._previews.put(request.id, _Preview(gesture, [gesture]), now)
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
        stream = self._streams.get(id)
        utterance = _continued(utterance, stream.opening) if stream else utterance
        manner = self._manner(utterance.speaker, utterance.stance, user, spoken=True)
        self._admit(id, utterance, stream)
        speech = stream.speech if stream else self._open(utterance)

        # A preview has not begun, so its pieces all count from when it will.
        clock = 0.0 if utterance.preview else now
        piece = yield from speech.go_on(utterance.text, utterance.words, bool(utterance.more), manner, clock)
        performance = self._perform_piece(id, piece, utterance, manner, user)
        yield
        if utterance.more:
            self._streams.put(id, stream or _Stream(utterance, speech), max(now, speech.ends))
        else:
            self._streams.drop(id)
        if not utterance.preview:
            self._begin(id, _Preview(performance, piece.things), now)
        elif stream and (held := self._previews.get(id)) and isinstance(held.reply, Performance):
            self._previews.put(id, _Preview(held.reply.joined(performance), held.things + piece.things), now)
        else:
            self._previews.put(id, _Preview(performance, piece.things), now)
        return performance

    def finish(self, now: float = 0.0) -> list[Performance]:
        """End every open stream, as when its input has ended."""
        return [self.say(Utterance(id=id, text=""), now=now) for id, _ in self._streams.items()]

    def perform(self, id: Id, now: float = 0.0) -> Gesture | Performance:
        """A previewed gesture or performance, which now enters its conversation's history."""
        self.expire(now)
        if not (preview := self._previews.get(id)):
            raise MessageError(f"no preview has the id {id!r}: one is held for {PREVIEW_S:g} s, for one use", "unknown")
        if isinstance(preview.reply, Performance) and preview.reply.more:
            raise MessageError(f"the preview {id!r} has `more` to come: send its last piece first")
        self._begin(id, preview, now)
        self._previews.drop(id)
        return preview.reply

    def holds(self, id: Id) -> bool:
        """Whether `id` names a preview, an open stream, or an utterance or one of its gestures that may be playing."""
        if self._previews.get(id) or self._streams.get(id) or self._playing.get(id):
            return True
        return any(id == gesture for _, gestures in self._playing.items() for gesture, _ in gestures)

    def cancel(self, id: Id, now: float = 0.0) -> list[Id]:
        """Drop a preview and end a stream. For an utterance, gives the ids of its gestures that have not ended."""
        unfinished = self._unfinished(id, now)
        for table in (self._previews, self._streams, self._playing):
            table.drop(id)
        return [gesture for gesture, _ in unfinished]

    def reset(self, conversation: str | None) -> None:
        """Forget a conversation, its previews and its open streams, or with None, all of them."""
        for name in [conversation] if conversation else [name for name, _ in self._conversations.items()]:
            self._conversations.drop(name)
        for id, preview in self._previews.items():
            if conversation in (None, preview.reply.conversation):
                self._previews.drop(id)
        for id, stream in self._streams.items():
            if conversation in (None, stream.opening.conversation):
                self._streams.drop(id)

    def expire(self, now: float) -> None:
        """Forget idle conversations and streams, and old previews."""
        for table in (self._conversations, self._previews, self._streams, self._playing):
            table.expire(now)

    def _manner(self, speaker: str | None, stance: str | None, user: User | None, spoken: bool) -> Manner:
        """A speaker's habits belong to running speech: a request gets GNetIc's gesture as it is."""
        speaker = self.styles.resolve(speaker) if speaker else self.speaker
        name = stance.lower() if stance else user.stance if user else NEUTRAL
        if not (taken := self.stances.by_name.get(name)):
            raise MessageError(f"`stance` is {name!r}: choose from {listed(self.stances.names)}")
        habits = self._speaking.habits(speaker) if spoken else _PLAIN
        return Manner(
            speaker, habits, name, taken.rate, express(taken, habits, user if self.align else None), self.gestures
        )

    def _admit(self, id: Id, utterance: Utterance, stream: _Stream | None) -> None:
        """Refuse a piece before it changes anything, so that its stream can go on."""
        words.check(utterance.words or ())
        if len(utterance.text) > MAX_TEXT:
            raise MessageError(
                f"`text` is over the limit of {MAX_TEXT} characters: send it in pieces, with `more`", "too_large"
            )
        if len(utterance.text) + (stream.speech.characters if stream else 0) > MAX_STREAM_TEXT:
            raise MessageError(
                f"the utterance is over the limit of {MAX_STREAM_TEXT} characters: end it, and go on under a new `id`",
                "too_large",
            )
        if utterance.more:
            self._streams.check_room(id)
        if utterance.preview:
            self._previews.check_room(id)
        elif utterance.conversation:
            self._conversations.check_room(utterance.conversation)

    def _open(self, utterance: Utterance) -> Speech:
        seed = None
        if utterance.mode == "sample":
            seed = self._random.getrandbits(63) if utterance.seed is None else utterance.seed
        conversation = self._recall(utterance.conversation).copy()
        reader = self.language.reader(self._landmarks, set(conversation.mentions), utterance.perspective == "listener")
        return Speech(reader, self._iconic, self.repertoire, Beats(self._beat_forms), conversation, seed)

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
            duration=max(ends),
            more=bool(utterance.more),
            words=piece.words,
            gestures=piece.gestures,
            head=piece.head,
            mouth=utterance.mouth or [],
        )

    def _begin(self, id: Id, preview: _Preview, now: float) -> None:
        self._remember(preview.reply.conversation, preview.things, now)
        if isinstance(preview.reply, Performance) and preview.reply.gestures:
            new = [(g.id, now + g.timing.end) for g in preview.reply.gestures if g.id and g.timing]
            if not self._playing.has_room(id):
                self._playing.drop_oldest()
            self._playing.put(id, (self._unfinished(id, now) + new)[-MAX_UNFINISHED:], now)

    def _unfinished(self, id: Id, now: float) -> list[tuple[Id, float]]:
        return [(gesture, end) for gesture, end in self._playing.get(id) or () if end > now]

    def _recall(self, name: str | None) -> Conversation:
        return (self._conversations.get(name) if name else None) or _STRANGER

    def _remember(self, name: str | None, things: list[Gesture], now: float) -> None:
        if name:
            conversation = self._conversations.get(name) or Conversation()
            self._conversations.put(name, conversation, now)
            for gesture in things:
                conversation.note(gesture)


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
