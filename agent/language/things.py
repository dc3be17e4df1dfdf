"""Noun phrases that name something with a shape, and their part in the discourse."""

from collections.abc import Container, Mapping
from dataclasses import dataclass
from pathlib import Path

from agent.language.cues import DIRECTIONS, place, plain
from agent.language.intents import THING, Intent
from agent.language.measures import UNITS, Measure, measure_at
from agent.language.nouns import UNKNOWN_EXTENTS, Look, Modifier, Noun, load_modifiers, load_nouns, load_shapes
from agent.language.tables import Classes
from agent.language.words import COMMA, MARGIN, PAUSES, STOP, Words
from agent.messages.gestures import Discourse, Goal, Referent

SHAPED, SIZED, LANDMARK, NEW, GIVEN = 0.95, 0.85, 0.85, 0.55, 0.3  # strengths
MAX_NAME_WORDS = 5
MAX_PHRASE_WORDS = 7  # before the noun
MAX_REMEMBERED = 256
BUILDING_M = 8.0  # a capitalised noun this large is still a thing, as in "the Eiffel Tower"

Change = Modifier | Measure


class Lexicon:
    """All that is known of things before any text is read."""

    def __init__(self, model: Path | None, classes: Classes) -> None:
        self.classes = classes
        self.shapes = load_shapes(model)
        self.nouns = load_nouns(model, self.shapes)
        self.modifiers = load_modifiers(model, self.shapes)
        self.last_words = frozenset(name.rpartition(" ")[2] for name in self.nouns)
        self.describing = UNITS | {name.rpartition(" ")[2] for name in self.modifiers}

    def drawing(self, name: str) -> Referent | None:
        """What `[draw NAME]` draws: a shape, a noun, or a word for a shape."""
        if name in self.shapes:
            return Modifier(self.shapes[name]).apply(Look(None, UNKNOWN_EXTENTS)).referent(None)
        noun = self.nouns.get(name)
        if noun and noun.look.shape:
            return noun.look.referent(noun.name)
        modifier = self.modifiers.get(name) or self.modifiers.get(f"{name} shaped")
        if modifier and modifier.shape:
            return modifier.apply(Look(None, UNKNOWN_EXTENTS)).referent(None)
        return None


@dataclass(slots=True)
class _Subject:
    """The thing that was named last, which "it is round" may describe."""

    name: str
    look: Look
    landmark: Referent | None


class Things:
    """Finds the things in one utterance. `mentioned` has the names of those that came up before it."""

    def __init__(self, lexicon: Lexicon, landmarks: Mapping[str, Referent], mentioned: Container[str]) -> None:
        self._lexicon = lexicon
        self._is = lexicon.classes
        self.landmarks = {plain(name): landmark for name, landmark in landmarks.items()}
        self._landmark_ends = frozenset(name.rpartition(" ")[2] for name in self.landmarks)
        self._mentioned = mentioned
        self._named: dict[str, Look] = {}  # in this utterance, with the looks that the text gave them
        self._subject: _Subject | None = None

    def intents(self, words: Words, in_route: bool) -> list[Intent]:
        changes = self._changes(words)
        places = words.find(self._lexicon.last_words)
        if self._landmark_ends or changes:
            places = sorted({*places, *words.find(self._landmark_ends), *changes})
        intents: list[Intent] = []
        subject_end = None
        for i in places:
            if found := self._noun_phrase(words, i, changes, in_route):
                intents += found
                subject_end = i
            elif i in changes and (described := self._description(words, i, changes, subject_end)):
                name = described.referent and described.referent.name
                # One gesture shows "the table is round", and it waits for the word that gives the shape.
                if intents and intents[-1].referent and intents[-1].referent.name == name:
                    intents.pop()
                intents.append(described)
        return intents

    def _changes(self, words: Words) -> dict[int, tuple[int, Change]]:
        """The modifiers and stated sizes, each with its first word, under its last."""
        bare, modifiers = words.bare, self._lexicon.modifiers
        changes: dict[int, tuple[int, Change]] = {}
        for i in words.find(self._lexicon.describing):
            if i in changes:
                continue
            if bare[i] in UNITS:
                if measure := measure_at(bare, i):
                    changes[measure.end - 1] = measure.start, measure
            elif modifier := modifiers.get(f"{bare[i - 1]} {bare[i]}"):
                changes[i] = i - 1, modifier
            elif modifier := modifiers.get(bare[i]):
                changes[i] = i, modifier
        return changes

    def _name(self, bare: list[str], end: int) -> tuple[int, Noun | None, Referent | None]:
        """The longest name that ends here, with its first word. A landmark wins over a noun of the same name."""
        longest = MAX_NAME_WORDS if bare[end] in self._landmark_ends else 2
        for start in range(end - longest + 1, end + 1):
            name = " ".join(bare[start : end + 1])
            if name in self.landmarks or name in self._lexicon.nouns:
                return start, self._lexicon.nouns.get(name), self.landmarks.get(name)
        return end, None, None

    def _noun_phrase(
        self, words: Words, end: int, changes: dict[int, tuple[int, Change]], in_route: bool
    ) -> list[Intent]:
        bare, is_ = words.bare, self._is
        if end in words.taken or not self._ends_phrase(bare, end, changes):
            return []
        start, noun, landmark = self._name(bare, end)
        if not (noun or landmark):
            return []
        opener, applied, concrete = self._opening(bare, start, changes)
        determiner = bare[opener]
        determined = determiner in is_["determiner"] or determiner in is_["number"] or determiner.isdigit()
        if determiner == "no" or not (determined or self._stands_bare(bare, opener, end, noun, bool(applied))):
            return []
        if landmark:
            name, look = landmark.name or " ".join(bare[start : end + 1]), Look(None, UNKNOWN_EXTENTS)
        elif noun:
            name, look = noun.name, self._named.get(noun.name, noun.look) if determiner == "the" else noun.look
            if applied or (after := self._measure_after(bare, end, changes)):
                look = _changed(noun.look, applied or after)
                applied = applied or after
            concrete = concrete or in_route or any(isinstance(c, Measure) or c.shape for c in applied)
            if self._is_figurative(words, opener, end, noun, concrete):
                return []
        self._subject = _Subject(name, look, landmark)
        discourse = self._discourse(bare, opener, end, name, bool(applied))
        if len(self._named) < MAX_REMEMBERED:
            self._named[name] = look
        token = words.token_of[end]
        if landmark:
            return _landmark_intents(name, landmark, discourse, token)
        if not look.shape:
            return []
        strength = GIVEN if discourse.information_state == "shared" else NEW
        if applied:
            strength = SHAPED if any(isinstance(c, Measure) or c.shape for c in applied) else SIZED
        referent = look.referent(name)
        reason = f'The text names a thing with a shape: "{" ".join(bare[start : end + 1])}".'
        return [Intent("iconic", THING, token, None, strength, False, referent, discourse, None, reason)]

    def _ends_phrase(self, bare: list[str], end: int, changes: Container[int]) -> bool:
        """In "table manners" and "the kitchen table", the first noun only describes the second."""
        following = bare[end + 1]
        if following in self._is["function"] or end + 2 in changes or (end + 3 in changes and following[:1].isdigit()):
            return f"{bare[end]} {following}" not in self._lexicon.nouns
        if following in self._lexicon.nouns and following not in self._is["stative"]:
            return False
        return following in self._is["verb"] or following.endswith(("ed", "ly", "ing")) or following[:1].isdigit()

    def _opening(
        self, bare: list[str], start: int, changes: dict[int, tuple[int, Change]]
    ) -> tuple[int, list[Change], bool]:
        """The word before the phrase's adjectives, the changes among them, and whether one is a colour or material."""
        is_, i, concrete = self._is, start - 1, False
        applied: list[Change] = []
        while i > max(start - MAX_PHRASE_WORDS, 1):
            word = bare[i]
            if i in changes:
                first, change = changes[i]
                applied.append(change)
                i = first if bare[first] in ("a", "an") else first - 1
                continue
            joins = word in (COMMA, "and") and (i - 1 in changes or bare[i - 1] in is_["adjective"]) and i < start - 1
            verb = word in is_["verb"] and bare[i - 1] not in is_["determiner"] and word not in is_["adjective"]
            if (word in is_["function"] or word.isdigit() or verb) and not joins and word not in is_["degree"]:
                break
            concrete = concrete or word in is_["tangible"]
            i -= 1
        return i, applied, concrete

    def _stands_bare(self, bare: list[str], opener: int, end: int, noun: Noun | None, modified: bool) -> bool:
        """With no article, "book" and "boxes" may be verbs."""
        is_, before = self._is, bare[opener]
        if noun is None or modified:
            return True
        if before in is_["subject"] or before in is_["auxiliary"] or bare[end + 1] in is_["determiner"]:
            return before in is_["copula"] and noun.name != bare[end]
        return not noun.name.endswith(bare[end]) or before.endswith("'s") or bare[opener + 1].endswith("'s")

    def _measure_after(self, bare: list[str], end: int, changes: dict[int, tuple[int, Change]]) -> list[Change]:
        """As in "a table about two metres wide"."""
        for first, change in changes.values():
            if isinstance(change, Measure) and change.dimension and end < first <= end + 3:
                between = bare[end + 1 : first]
                return [change] if all(word in self._is["degree"] or word == COMMA for word in between) else []
        return []

    def _is_figurative(self, words: Words, opener: int, end: int, noun: Noun, concrete: bool) -> bool:
        bare, is_ = words.bare, self._is
        if words.capitalised(end) and (max(noun.look.extents) < BUILDING_M or bare[opener] != "the"):
            return True
        if not is_["abstract"].isdisjoint(bare[opener + 1 : end]):  # "a language barrier"
            return True
        if bare[end + 1] in ("of", "to", "between", "for", "into"):  # "a mountain of debt"
            for word in bare[end + 2 : end + 5]:
                if word in PAUSES:
                    break
                if word in is_["abstract"] or word.endswith(("ness", "ity", "ities", "ism", "ship")):
                    return True
        handled = bare[opener - 1] in is_["handling"] or bare[opener] in is_["handling"]
        return noun.doubtful and not (concrete or handled or noun.name in self._named)

    def _description(
        self, words: Words, end: int, changes: dict[int, tuple[int, Change]], subject_end: int | None
    ) -> Intent | None:
        """For "the table is long and narrow", or "it is two metres wide"."""
        bare, is_, subject = words.bare, self._is, self._subject
        if not subject or bare[end + 1] not in is_["function"] or bare[end + 1] in is_["determiner"]:
            return None
        copula, applied, _ = self._opening(bare, end + 1, changes)
        if bare[copula] in ("it's", "they're", "that's"):
            about_subject = True
        else:
            pronoun = bare[copula - 1] in ("it", "they", "which", "that")
            about_subject = bare[copula] in is_["copula"] and (pronoun or subject_end == copula - 1)
        if not about_subject or not applied or any(isinstance(c, Measure) and not c.dimension for c in applied):
            return None
        subject.look = self._named[subject.name] = _changed(subject.look, applied[:1])
        if not (subject.landmark or subject.look.shape):
            return None
        discourse = Discourse(goal="description", thematization="rheme", information_state="private")
        referent = subject.landmark or subject.look.referent(subject.name)
        reason = f'The text describes the {subject.name} as "{" ".join(bare[copula + 1 : end + 1])}".'
        return Intent("iconic", THING, words.token_of[end], None, SHAPED, False, referent, discourse, None, reason)

    def _discourse(self, bare: list[str], opener: int, end: int, name: str, described: bool) -> Discourse:
        """The theme is what a sentence is about, which in English comes before its verb."""
        is_, before = self._is, bare[opener - 1]
        given = (name in self._named or name in self._mentioned) and bare[opener] not in ("a", "an", "another")
        theme = before in (STOP, COMMA, "and", "but") and (
            bare[end + 1] in is_["auxiliary"] or bare[end + 1] in is_["stative"]
        )
        goal: Goal = "introduction"
        if before in ("has", "have", "with") or bare[opener] in ("its", "whose", "with"):
            goal = "construct"
        elif described:
            goal = "description"
        elif not DIRECTIONS.keys().isdisjoint(bare[end + 2 : end + MARGIN]) and bare[end + 1] in is_["locating"]:
            goal = "position"
        return Discourse(
            goal=goal, thematization="theme" if theme else "rheme", information_state="shared" if given else "private"
        )


def _changed(look: Look, changes: list[Change]) -> Look:
    """Shapes come first, so that a huge round window stays round, and stated sizes last, so that they hold."""
    for change in sorted(changes, key=lambda c: 2 if isinstance(c, Measure) else c.shape is None):
        look = change.apply(look)
    return look


def _landmark_intents(name: str, landmark: Referent, discourse: Discourse, token: int) -> list[Intent]:
    reason = f"The {name} is a landmark of the scene."
    intents = [Intent("iconic", THING, token, None, LANDMARK, False, landmark, discourse, None, reason)]
    if direction := place(landmark):
        intents.insert(0, Intent("head", "gaze", token, strength=NEW, direction=direction))
    return intents
