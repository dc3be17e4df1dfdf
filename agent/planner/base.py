"""The planner's tables and settings, and what it remembers of conversations. It knows nothing of who is speaking."""

import random
from collections.abc import Iterable
from itertools import count
from pathlib import Path

from agent.errors import MessageError
from agent.language.intents import THING, Intent
from agent.language.reader import Language
from agent.messages.gestures import Gesture, Request
from agent.messages.utterances import Performance, Utterance
from agent.messages.wire import Id
from agent.planner import scheduler
from agent.planner.clause_planner import ClausePlanner
from agent.planner.generators.beat import Beats
from agent.planner.generators.iconic import Iconic
from agent.planner.generators.repertoire import load_repertoire
from agent.planner.gnetic.speakers import listed
from agent.planner.gnetic.vocabulary import AVERAGE
from agent.planner.history import Conversation, Expiring
from agent.planner.manner import Habits, HabitTable, Manner, express
from agent.planner.scene import Scene, load_scene, referents
from agent.planner.stance import NEUTRAL, Stances, User
from agent.planner.utterance_planner import UtterancePlanner

MAX_CONVERSATIONS = 10_000
CONVERSATION_IDLE_S = 600.0

_PLAIN = Habits()
_STRANGER = Conversation()


class BasePlanner:
    """`gestures=False` turns gesturing off, and `align` follows the user's size and tempo.

    `seed` serves the sampled requests that bring none of their own. A text that names one of the `scene`'s landmarks
    gets its tree and place.
    """

    def __init__(
        self,
        model: Path | str | None = None,
        *,
        speaker: str = AVERAGE,
        gestures: bool = True,
        align: bool = False,
        seed: int = 0,
        scene: Scene | Path | str | None = None,
    ) -> None:
        model = Path(model) if model else None
        self._iconic = Iconic(model)
        self.styles, self.formulator = self._iconic.styles, self._iconic.formulator
        self.speakers = self.styles.names
        self.stances = Stances(model)
        self.repertoire = load_repertoire(model)
        self._beat_forms = [named for named in self.repertoire.values() if named["right"].gesture.kind == "beat"]
        self._habits = HabitTable(model, self.styles)
        kinds = {name: named["right"].gesture.kind for name, named in self.repertoire.items()}
        self.language = Language(model, {name: kind for name, kind in kinds.items() if kind != "beat"})
        if isinstance(scene, Path | str):
            scene = load_scene(Path(scene), model)
        self._landmarks = referents(scene) if scene else {}
        self.speaker = self.styles.resolve(speaker)
        self.gestures = gestures
        self.align = align
        self.conversations = Expiring[str, Conversation](
            MAX_CONVERSATIONS, CONVERSATION_IDLE_S, "conversations", "`reset` some"
        )
        self._random = random.Random(seed)
        self._gesture_numbers = count(1)

    def configure(self, *, speaker: str | None = None, gestures: bool | None = None, align: bool | None = None) -> None:
        """Change the settings that are given. An unknown speaker is refused, and then nothing changes."""
        self.speaker = self.styles.resolve(speaker) if speaker else self.speaker
        self.gestures = self.gestures if gestures is None else gestures
        self.align = self.align if align is None else align

    def manner(self, source: Request | Utterance, user: User | None) -> Manner:
        """A speaker's habits belong to running speech: a request gets GNetIc's gesture as it is."""
        speaker = self.styles.resolve(source.speaker) if source.speaker else self.speaker
        name = source.stance.lower() if source.stance else user.stance if user else NEUTRAL
        if not (taken := self.stances.by_name.get(name)):
            raise MessageError(f"`stance` is {name!r}: choose from {listed(self.stances.names)}")
        habits = self._habits.of(speaker) if isinstance(source, Utterance) else _PLAIN
        expressivity = express(taken, habits, user if self.align else None)
        return Manner(speaker, habits, name, taken.rate, expressivity, self.gestures, taken.pace)

    def gesture_for(self, request: Request, user: User | None) -> Gesture:
        """A request is an utterance with one intent, which has no words to be timed by."""
        manner = self.manner(request, user)
        draw = None
        if request.mode == "sample":
            draw = self._random if request.seed is None else random.Random(request.seed)
        intent = Intent("iconic", THING, 0, referent=request.referent, discourse=request.discourse)
        movement = self._iconic.generate(intent, manner, self._recall(request.conversation), draw, request.evidence)
        gesture = scheduler.alone(movement, request.stroke_at)
        gesture.id, gesture.text, gesture.why.reason = request.id, request.text, "A request gave this referent."
        _label(gesture, request, manner, user)
        return gesture

    def open_utterance(self, opening: Utterance) -> UtterancePlanner:
        seed = None
        if opening.mode == "sample":
            seed = self._random.getrandbits(63) if opening.seed is None else opening.seed
        conversation = self._recall(opening.conversation).copy()
        reader = self.language.reader(self._landmarks, set(conversation.mentions), opening.perspective == "listener")
        clause_planner = ClausePlanner(self._iconic, self.repertoire, Beats(self._beat_forms), conversation, seed)
        return UtterancePlanner(reader, clause_planner)

    def label(self, performance: Performance, id: Id, source: Utterance, manner: Manner, user: User | None) -> None:
        """Fills in whose performance it is, and names its gestures."""
        performance.id = id
        _label(performance, source, manner, user)
        for gesture in performance.gestures:
            gesture.id, gesture.utterance = f"{id!s:.100}.{next(self._gesture_numbers)}", id
            _label(gesture, source, manner, user)

    def remember(self, name: str | None, things: Iterable[Gesture], now: float) -> None:
        """These things were mentioned in the conversation of this name."""
        if name:
            conversation = self.conversations.get(name) or Conversation()
            self.conversations.put(name, conversation, now)
            for gesture in things:
                conversation.note(gesture)

    def _recall(self, name: str | None) -> Conversation:
        """The conversation of this name, or an empty one. The caller must not change it."""
        return (self.conversations.get(name) if name else None) or _STRANGER


def _label(planned: Gesture | Performance, source: Request | Utterance, manner: Manner, user: User | None) -> None:
    planned.speaker = manner.speaker
    planned.stance = manner.stance
    planned.conversation = source.conversation
    planned.subject = user.subject if user else source.subject
    if isinstance(planned, Gesture):
        planned.emotion = user.emotion if user else None
