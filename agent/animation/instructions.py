"""What the published messages ask of the agent, and when. None of it depends on the body."""

import math
from dataclasses import dataclass

from agent.animation import attending, face, head, schedule
from agent.animation.activities import Activities, Speaking
from agent.animation.schedule import ClockedGesture
from agent.animation.strokes import hands_in_use, is_repeat, read_strokes
from agent.arrays import Array
from agent.body.geometry import smoothstep
from agent.errors import MessageError
from agent.messages.control import Attending, Attention
from agent.messages.gestures import Cancelled, Done, Gesture
from agent.messages.sensing import Cue, Strategy
from agent.messages.utterances import FaceMove, HeadMove, Performance, Viseme, Word
from agent.messages.wire import Id, Output

MAX_PERFORMANCES, MAX_GESTURES = 1024, 4096  # that may be waiting
BEFORE_SPEECH_S = 1.0  # it turns to speak this long before its first word, if it knows so early
AFTER_SPEECH_S, AFTER_PIECE_S = 0.4, 2.0  # a turn lasts this much longer than its words; the second, if more will come
AFTER_CANCEL_S = 0.1  # an utterance that interrupts comes within this, and finds the hands still up
SHORTEST_UNIT_S = 2.5  # for less than this, the free hand does not come up to wait
PAST_S = 0.1  # frames are worked out on a grid, so they may be needed from just before `now`


@dataclass
class HeadSequence:
    """What one performance, or the answer to one cue, does with the head, face and lips. Times count from `origin`."""

    origin: float
    head: list[HeadMove]
    face: list[FaceMove]
    performance: Performance | None = None
    cue: str | None = None
    cancelled: float = math.inf

    def __post_init__(self) -> None:
        sounds: list[Word | Viseme] = [*self.performance.words, *self.performance.mouth] if self.performance else []
        spans: list[Word | Viseme | HeadMove | FaceMove] = [*sounds, *self.head, *self.face]
        self.start = self.origin + min((span.start for span in spans), default=math.inf) - PAST_S
        self.end = self.origin + max((span.end for span in spans), default=-math.inf) + face.LONGEST_FADE_S

    def weight(self, times: Array, stop_s: float) -> Array:
        """Returns a (T, 1) weight that is 1 until the sequence is cancelled, and 0 from `stop_s` later."""
        return 1 - smoothstep((times - self.cancelled) / stop_s)[:, None]


class Instructions:
    def __init__(self, seed: int) -> None:
        self.activities = Activities(seed)
        self.handovers = [schedule.AT_REST]
        self.sequences: list[HeadSequence] = []
        self._speaking: list[Speaking] = []
        self._attention: Attention = "idle"
        self._subject: str | None = None  # whom it attends to; with None, anyone
        self._stances: dict[str | None, str] = {}  # towards each subject, and under None the latest

    def follow(self, message: Output | None, now: float) -> bool:
        """Returns whether the message changed anything."""
        match message:
            case Performance():
                self._perform(message, now)
            case Gesture() if not is_repeat(message) and read_strokes(message):
                clocked = ClockedGesture.of(message, now)
                speaking = Speaking(message.id, message.text or "", message.stance, clocked.start, clocked.relax)
                self._add(now, [clocked], speaking)
            case Cancelled():
                self._cancel(message.id, now)
            case Attending():
                self._attention, self._subject = message.state, message.subject
                self._revise(now, self._waiting(now))
            case Strategy():
                self._stances[message.subject] = self._stances[None] = message.stance
                self._revise(now, self._waiting(now))
            case Done(subject=None, conversation=str()):
                return False  # it resets only what was said
            case Cue(name="left") | Done():
                self._forget(message.subject)
                self._revise(now, self._waiting(now))
            case Cue() if self._subject in (None, message.subject):
                self._answer(message, now)
            case _:
                return False
        return True

    def _waiting(self, now: float) -> list[ClockedGesture]:
        """Returns the gestures that have not set off."""
        later = self.handovers[schedule.current(self.handovers, now) + 1 :]
        return list(dict.fromkeys(owner for each in later for hand in each.moving if (owner := each.owners[hand])))

    def _perform(self, performance: Performance, now: float) -> None:
        moves: list[HeadMove | FaceMove] = [*performance.head, *performance.face]
        for move in moves:
            head.check(move)
        gestures = [ClockedGesture.of(gesture, now) for gesture in performance.gestures if hands_in_use(gesture)]
        spans = [(now + word.start, now + word.end) for word in performance.words]
        spans += [(gesture.start, gesture.relax) for gesture in gestures]
        if spans:
            start = max(min(start for start, _ in spans) - BEFORE_SPEECH_S, now)
            end = max(end for _, end in spans) + (AFTER_PIECE_S if performance.more else AFTER_SPEECH_S)
            first = min((each.start for each in gestures if each.start < end - SHORTEST_UNIT_S), default=math.inf)
            self._end_pause(performance.id, end)
            self._add(now, gestures, Speaking(performance.id, performance.text, performance.stance, start, end, first))
        stresses = [head.on_stress(move) for move in performance.face if move.kind == "stress"]
        self._add_sequence(HeadSequence(now, [*performance.head, *stresses], performance.face, performance), now)

    def _end_pause(self, id: Id | None, end: float) -> None:
        """Ends the wait of an utterance's earlier pieces for more text, no later than the piece that has now come."""
        for speaking in self._speaking:
            if speaking.id == id and id is not None:
                speaking.end = min(speaking.end, end)

    def _cancel(self, id: Id, now: float) -> None:
        def is_named(clocked: ClockedGesture) -> bool:
            return id in (clocked.gesture.id, clocked.gesture.utterance)

        for owner in self.handovers[schedule.current(self.handovers, now)].owners:
            if owner and is_named(owner):
                owner.stop(now)
        for sequence in self.sequences:
            if sequence.performance and sequence.performance.id == id:
                sequence.cancelled = min(sequence.cancelled, now)
                sequence.end = min(sequence.end, now + head.SHIFT_S)
        self._speaking = [each for each in self._speaking if each.id != id or each.start <= now]
        for speaking in self._speaking:
            if speaking.id == id:
                speaking.end = min(speaking.end, now + AFTER_CANCEL_S)
        self._revise(now, [gesture for gesture in self._waiting(now) if not is_named(gesture)])

    def _forget(self, subject: str | None) -> None:
        """Drops the stance towards the subject, or with None towards everyone."""
        self._stances = {who: stance for who, stance in self._stances.items() if subject and who not in (subject, None)}
        if subject in (None, self._subject):
            self._subject = None

    def _answer(self, cue: Cue, now: float) -> None:
        head_moves, face_moves = attending.answer(cue.name)
        is_speaking = any(speaking.start <= now < speaking.end for speaking in self._speaking)
        if not any(each.cue == cue.name and now < each.origin + attending.ANSWER_S for each in self.sequences):
            self._add_sequence(HeadSequence(now, [] if is_speaking else head_moves, face_moves, cue=cue.name), now)

    def _add_sequence(self, sequence: HeadSequence, now: float) -> None:
        self.sequences = [each for each in (*self.sequences, sequence) if each.end > now - PAST_S]

    def _add(self, now: float, gestures: list[ClockedGesture], speaking: Speaking) -> None:
        waiting = self._waiting(now) + gestures
        if len(waiting) > MAX_GESTURES:
            raise MessageError(f"over {MAX_GESTURES} gestures are waiting", "too_large")
        if sum(sequence.end > now for sequence in self.sequences) >= MAX_PERFORMANCES:
            raise MessageError(f"over {MAX_PERFORMANCES} performances are waiting", "too_large")
        self._speaking.append(speaking)
        self._revise(now, waiting)

    def _revise(self, now: float, waiting: list[ClockedGesture]) -> None:
        self._speaking = [speaking for speaking in self._speaking if speaking.end > now]
        self.activities.revise(now, self._attention, self._stances.get(self._subject, "neutral"), self._speaking)
        first, last = (schedule.current(self.handovers, time) for time in (now - PAST_S, now))
        begun = self.handovers[first : last + 1]
        self.handovers = begun + schedule.following(begun[-1], waiting, self.activities.since(now), now)
