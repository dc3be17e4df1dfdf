"""Who is speaking, and until when: previews, streams, the queue, interruptions and the voice's work."""

import math
from collections import deque
from collections.abc import Iterator
from itertools import chain, count
from numbers import Real

from agent.errors import MessageError
from agent.messages.gestures import MAX_TEXT, Cancelled, Gesture, Perform, Request
from agent.messages.utterances import Finished, Performance, Utterance
from agent.messages.voicing import Phrase, Sound
from agent.messages.wire import Error, Id, Output
from agent.planner.base import BasePlanner
from agent.planner.history import Expiring
from agent.planner.stance import User
from agent.planner.turn import Context, Turn, Unanswered, Unsaid, cut_phrases
from agent.planner.utterance_planner import Part

MAX_PREVIEWS = 1024
PREVIEW_S = 60.0
MAX_STREAMS = 256
STREAM_IDLE_S = 60.0
MAX_STREAM_TEXT = 8192  # characters that are shown, in all the pieces of one utterance
MAX_STREAM_SOURCE = 65_536  # characters, with reasoning and markup
MAX_QUEUED = 1024  # utterances in one queue
MAX_UNANSWERED = 2000  # pieces of one utterance that wait for the voice
MAX_STOPPED = 10_000  # streams whose late pieces are still known for what they are

LateReply = tuple[Utterance | Perform, Output]


def check_time(now: float) -> None:
    if not (isinstance(now, Real) and math.isfinite(now)):
        raise MessageError(f"`now` is {now!r}: give the seconds on your clock")


class Floor:
    """Each conversation has a queue of turns, whose first is being performed. A `voiced` floor has one queue for all.

    Every `now` is seconds on the caller's clock. A call gives its command's reply, or None if that waits for the
    voice. All else that it causes is collected until `take_events`.
    """

    def __init__(self, planner: BasePlanner, voiced: bool = False) -> None:
        self._planner = planner
        self._voiced = voiced
        self._queues: dict[str | None, deque[Turn]] = {}
        self._previews = Expiring[Id, Turn | Gesture](MAX_PREVIEWS, PREVIEW_S, "previews", "`perform` or `cancel` some")
        self._streams: dict[Id, Turn] = {}  # turns with more pieces to come
        self._stopped: dict[Id, str] = {}  # why each stream was ended before its last piece
        self._unvoiced: dict[Turn, None] = {}  # those that wait for the voice, in order
        self._moving: list[Turn] = []  # finished, though their hands have not come to rest
        self._request_id: Id | None = None  # of the gesture on its own that ends last
        self._request_ends = 0.0
        self._last_left = 0.0  # when a turn last left the floor
        self._next_due = math.inf  # until then, time alone changes nothing
        self._utterance_numbers, self._phrase_numbers = count(1), count(1)
        self._published: list[Output] = []
        self._replies: list[LateReply] = []

    @property
    def utterances(self) -> list[Id]:
        """The utterances that are being performed or wait their turn."""
        return [turn.id for turn in self._turns()]

    @property
    def streams(self) -> list[Id]:
        """The utterances that have more pieces to come."""
        return list(self._streams)

    @property
    def busy_until(self) -> float:
        """When all that has been published will have been said and shown."""
        turns = chain(self._turns(), self._moving)
        return max(self._last_left, self._request_ends, *(turn.moves_until for turn in turns))

    @property
    def awaits_sound(self) -> bool:
        """Whether something is due to be said, and the voice has yet to give its first sound."""
        return any(turn.began is not None and turn.unanswered[0].first_part is None for turn in self._unvoiced)

    def holds(self, id: Id, now: float) -> bool:
        """Whether `id` names a preview, an utterance that is not over, or one of its gestures."""
        turns = chain(self._turns(), self._moving)
        return bool(self._previews.get(id)) or any(id in (turn.id, *turn.unfinished_gestures(now)) for turn in turns)

    def take_events(self) -> tuple[list[Output], list[LateReply]]:
        """Gives what is to be published, and the replies to commands that had to wait."""
        events = self._published, self._replies
        self._published, self._replies = [], []
        return events

    def advance(self, now: float) -> None:
        """Ends what is over, starts what has waited for that, and forgets what is stale."""
        check_time(now)
        self._planner.conversations.expire(now)
        self._previews.expire(now)
        if now < self._next_due:
            return
        self._next_due = math.inf
        for turn in list(self._streams.values()):
            if now >= (forgotten := max(turn.active, turn.said_by) + STREAM_IDLE_S):
                self._stop(turn, f"was forgotten after {STREAM_IDLE_S:g} s with no piece", now)
            else:
                self._next_due = min(self._next_due, forgotten)
        self._moving = [turn for turn in self._moving if turn.moves_until > now]
        self._move_all_on(now)

    def request(self, request: Request, user: User | None, now: float) -> Gesture:
        """Plans a gesture on its own, which takes no turn and interrupts nothing."""
        if request.conversation or request.preview:
            self.advance(now)
        gesture = self._planner.gesture_for(request, user)
        if not request.preview:
            self._show(gesture, now)
        elif request.id is not None:
            self._hold(request.id, gesture, now)
        return gesture

    def say(self, piece: Utterance, user: User | None, now: float) -> Performance | None:
        """Takes an utterance or a piece of one. A refused piece changes nothing, so that its stream can go on."""
        self.advance(now)
        id = f"utterance-{next(self._utterance_numbers)}" if piece.id is None else piece.id
        if why := self._stopped.get(id):
            if not piece.more:
                del self._stopped[id]
            raise MessageError(f"the utterance {id!r} {why}: go on under a new `id`", "cancelled")
        turn = self._streams.get(id)
        source = turn.continued(piece) if turn else piece
        context = Context(source, self._planner.manner(source, user), user)
        turn = turn or Turn(id, piece, self._planner.open_utterance(piece), self._voiced and not piece.words)
        self._check_limits(turn, piece)
        try:
            return self._add_piece(turn, piece, context, now)
        except Exception as error:
            is_held = turn in (*self._turns(), self._streams.get(id), self._previews.get(id))
            if is_held and not isinstance(error, MessageError):  # what it has taken of the piece is unknown
                self._fail(turn, error, now)
            raise

    def perform(self, command: Perform, now: float) -> Gesture | Performance | None:
        """Begins a preview, or puts it in its queue."""
        self.advance(now)
        offset_s = command.offset_s or 0.0
        if not (held := self._previews.get(command.id)):
            cause = f"no preview has the id {command.id!r}: one is held for {PREVIEW_S:g} s, for one use"
            raise MessageError(cause, "unknown")
        if isinstance(held, Gesture):
            gesture = held.shifted(-min(offset_s, held.timing.stroke_start)) if held.timing else held
            self._show(gesture, now)
            self._previews.drop(command.id)
            return gesture
        if offset_s and held.voiced:
            raise MessageError("`offset_s` is for a sound of your own, and the agent's voice will say this preview")
        self._check_room_in_queue(held)
        self._previews.drop(command.id)
        held.is_preview = False
        self._enqueue(held, now, offset_s)
        if held.unanswered:
            self._wait_for_voice(held, Unanswered(command, deque(), first_part=0), now)
            return None
        self._refresh(held, now)
        return held.latest or held.joined(0)

    def cancel(self, id: Id, now: float) -> Cancelled:
        """Stops every utterance and preview with this id. The reply also stops a gesture that has it."""
        self.advance(now)
        self._published.append(reply := Cancelled(id=id))
        if id == self._request_id:
            self._request_ends = min(self._request_ends, now)
        self._drop_preview(id, "was cancelled", now)
        for turn in [turn for turn in chain(self._turns(), self._moving) if turn.id == id]:
            self._stop(turn, "was cancelled", now, announce=False)
        self._move_all_on(now)
        return reply

    def reset(self, conversation: str | None, subject: str | None, now: float) -> None:
        """Forgets a conversation and stops what is said in it or to a subject. With neither, it does so for all."""
        self.advance(now)
        everything = not (conversation or subject)

        def is_concerned(held: Turn | Gesture) -> bool:
            return everything or (held.conversation or "") == conversation or (held.subject or "") == subject

        for id, held in self._previews.items():
            if is_concerned(held):
                self._drop_preview(id, "was reset", now)
        for turn in list(filter(is_concerned, self._turns())):
            self._stop(turn, "was reset", now)
        self._move_all_on(now)
        for name, _ in self._planner.conversations.items():
            if everything or name == conversation:
                self._planner.conversations.drop(name)

    def next_phrase(self) -> Phrase | None:
        """Gives what the voice should say next. What is being performed goes before what is queued or previewed."""
        turn = min(self._unvoiced, key=lambda turn: turn.began is None, default=None)
        return turn.next_phrase if turn else None

    def add_sound(self, sound: Sound, now: float) -> None:
        """Plans the phrase that the voice has said, unless its utterance has been stopped meanwhile."""
        if turn := next((turn for turn in self._unvoiced if turn.next_phrase.number == sound.number), None):
            self._plan_voiced(turn, sound, now)

    def _turns(self) -> Iterator[Turn]:
        return chain.from_iterable(self._queues.values())

    def _queue_name(self, turn: Turn) -> str | None:
        return None if self._voiced else turn.conversation

    def _check_limits(self, turn: Turn, piece: Utterance) -> None:
        if len(piece.text) > MAX_TEXT:
            cause = f"`text` is over the limit of {MAX_TEXT} characters: send it in pieces, with `more`"
            raise MessageError(cause, "too_large")
        for read, limit in (turn.planner.shown, MAX_STREAM_TEXT), (turn.planner.characters, MAX_STREAM_SOURCE):
            if read + len(piece.text) > limit:
                cause = f"the utterance is over the limit of {limit} characters: end it, and go on under a new `id`"
                raise MessageError(cause, "too_large")
        if len(turn.unanswered) >= MAX_UNANSWERED:
            raise MessageError(f"over the limit of {MAX_UNANSWERED} pieces waiting for the voice", "limit")
        if turn.voiced and piece.words:
            raise MessageError("the agent's voice is saying this utterance: give `words` from its first piece on")
        if turn.id in self._streams:
            return
        if piece.more and len(self._streams) >= MAX_STREAMS:
            cause = f"the limit of {MAX_STREAMS} open utterances is reached: end some with a piece that has no `more`"
            raise MessageError(cause, "limit")
        if turn.is_preview:
            self._previews.check_room(turn.id)
        else:
            self._check_room_in_queue(turn)

    def _check_room_in_queue(self, turn: Turn) -> None:
        if turn.conversation:
            self._planner.conversations.check_room(turn.conversation)
        if turn.opening.queue and len(self._queues.get(self._queue_name(turn), ())) >= MAX_QUEUED:
            raise MessageError(f"the limit of {MAX_QUEUED} queued utterances is reached: wait for `finished`", "limit")

    def _show(self, gesture: Gesture, now: float) -> None:
        self._planner.remember(gesture.conversation, [gesture], now)
        self._published.append(gesture)
        if gesture.timing and now + gesture.timing.end > self._request_ends:
            self._request_id, self._request_ends = gesture.id, now + gesture.timing.end

    def _hold(self, id: Id, preview: Turn | Gesture, now: float) -> None:
        if self._previews.get(id) is not preview:
            self._drop_preview(id, "was replaced", now)
        self._previews.put(id, preview, now)

    def _drop_preview(self, id: Id, why: str, now: float) -> None:
        if isinstance(held := self._previews.get(id), Turn):
            self._stop(held, why, now)
        self._previews.drop(id)

    def _enqueue(self, turn: Turn, now: float, offset_s: float = 0.0) -> None:
        """The one rule for interrupting: unless a turn is queued, it stops all the others in its queue."""
        queue = self._queues.setdefault(self._queue_name(turn), deque())
        while queue and not turn.opening.queue:
            self._stop(queue[0], f"was interrupted by {turn.id!r}", now)
        if not queue:
            turn.began = now - offset_s
        queue.append(turn)

    def _add_piece(self, turn: Turn, piece: Utterance, context: Context, now: float) -> Performance | None:
        planner, is_first = turn.planner, turn.id not in self._streams
        planned = planner.read(piece) if turn.voiced else planner.plan(piece, context.manner, turn.elapsed(now))
        turn.subject = context.user.subject if context.user else context.source.subject
        if piece.more:
            self._streams[turn.id] = turn
            self._next_due = min(self._next_due, now + STREAM_IDLE_S)
        else:
            self._streams.pop(turn.id, None)
        if is_first and not turn.is_preview:
            self._enqueue(turn, now)
        if isinstance(planned, Part):
            self._add(turn, planned, context, now)
            self._refresh(turn, now)
            return planned.performance
        unsaid = deque(Unsaid.of(next(self._phrase_numbers), clauses, context) for clauses in cut_phrases(planned))
        self._wait_for_voice(turn, Unanswered(piece, unsaid), now)
        return None

    def _wait_for_voice(self, turn: Turn, unanswered: Unanswered, now: float) -> None:
        self._unvoiced[turn] = None
        turn.unanswered.append(unanswered)
        self._plan_voiced(turn, None, now)

    def _plan_voiced(self, turn: Turn, sound: Sound | None, now: float) -> None:
        """Plans the turn's next phrase by its `sound`, then any that need none, and answers each piece that is done."""
        try:
            if sound:
                self._plan_phrase(turn, sound, now)
            while turn.unanswered:
                if not turn.unanswered[0].unsaid:
                    answered = turn.unanswered[0]
                    self._replies.append((answered.command, turn.joined(answered.first_part or 0)))
                    turn.unanswered.popleft()
                elif turn.next_phrase.words:
                    break
                else:
                    self._plan_phrase(turn, None, now)
        except Exception as error:
            self._fail(turn, error, now)
            return
        if not turn.unanswered:
            del self._unvoiced[turn]
        self._refresh(turn, now)

    def _plan_phrase(self, turn: Turn, sound: Sound | None, now: float) -> None:
        if sound and not sound.words:
            raise MessageError("the agent's voice could not say it: `status` has the cause", "voice")
        waiting = turn.unanswered[0]
        _, clauses, context = waiting.unsaid.popleft()
        if sound:
            part = turn.planner.plan_voiced(clauses, sound, context.manner, turn.elapsed(now))
            turn.add_sound(sound, part.sound_start)
        else:
            part = turn.planner.plan_estimated(clauses, context.manner, turn.elapsed(now))
        if waiting.first_part is None:
            waiting.first_part = len(turn.parts)
        self._add(turn, part, context, now)

    def _add(self, turn: Turn, part: Part, context: Context, now: float) -> None:
        self._planner.label(part.performance, turn.id, *context)
        part.performance.more = turn.id in self._streams or any(waiting.unsaid for waiting in turn.unanswered)
        turn.parts.append((turn.elapsed(now), part.performance))
        turn.things += part.things
        self._published += turn.publish(now)

    def _refresh(self, turn: Turn, now: float) -> None:
        """Holds a preview anew, or publishes what is due, after anything has been added to a turn."""
        turn.active = now
        if turn.is_preview:
            self._hold(turn.id, turn, now)
        else:
            self._planner.remember(turn.conversation, turn.things, now)
            turn.things = []
            self._move_on(self._queue_name(turn), now)

    def _move_all_on(self, now: float) -> None:
        for name in list(self._queues):
            self._move_on(name, now)

    def _move_on(self, name: str | None, now: float) -> None:
        """Publishes what is due of a queue's first turn. When that is over, the next begins."""
        queue = self._queues[name]
        while queue:
            turn = queue[0]
            turn.began = now if turn.began is None else turn.began
            self._published += turn.publish(now)
            if turn.unanswered or self._streams.get(turn.id) is turn:
                return
            if now < turn.said_by:
                self._next_due = min(self._next_due, turn.said_by)
                return
            self._published.append(Finished(id=turn.id, interrupted=False, heard=turn.planner.text.strip()))
            self._last_left = now
            queue.popleft()
            if turn.moves_until > now:
                self._moving.append(turn)
                self._next_due = min(self._next_due, turn.moves_until)
        del self._queues[name]

    def _stop(self, turn: Turn, why: str, now: float, announce: bool = True) -> None:
        """Takes a turn off the floor before its end. The caller then lets its queue move on."""
        if self._streams.get(turn.id) is turn:
            del self._streams[turn.id]
            self._stopped[turn.id] = why
            if len(self._stopped) > MAX_STOPPED:
                del self._stopped[next(iter(self._stopped))]
        self._refuse_unanswered(turn, MessageError(f"the utterance {turn.id!r} {why}", "cancelled"))
        if turn.is_preview:
            if self._previews.get(turn.id) is turn:
                self._previews.drop(turn.id)
            return
        is_finished = turn in self._moving
        (self._moving if is_finished else self._queues[self._queue_name(turn)]).remove(turn)
        self._last_left = now
        if turn.latest:
            if announce:
                self._published.append(Cancelled(id=turn.id))
            self._published += [Cancelled(id=id) for id in turn.unfinished_gestures(now)]
        if turn.parts and not is_finished:
            heard = turn.planner.heard(turn.elapsed(now)) if turn.latest else ""
            self._published.append(Finished(id=turn.id, interrupted=True, heard=heard))

    def _fail(self, turn: Turn, error: Exception, now: float) -> None:
        self._refuse_unanswered(turn, error)
        self._stop(turn, "could not be performed", now)
        self._move_all_on(now)

    def _refuse_unanswered(self, turn: Turn, error: Exception) -> None:
        self._unvoiced.pop(turn, None)
        self._replies += [(waiting.command, Error.of(waiting.command.id, error)) for waiting in turn.unanswered]
        turn.unanswered.clear()
