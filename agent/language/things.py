"""Noun phrases that name something with a shape, and their part in the discourse."""

from collections.abc import Container, Mapping
from dataclasses import dataclass

from agent.language.cues import DIRECTIONS, place, plain
from agent.language.intents import THING, Intent
from agent.language.lexicon import MAX_NOUN_WORDS, Lexicon, Noun
from agent.language.looks import UNKNOWN, Look, Modifier
from agent.language.measures import UNITS, Measure, measure_at
from agent.language.tables import Classes
from agent.language.words import COMMA, MARGIN, PAUSES, STOP, Words
from agent.messages.gestures import Discourse, Goal, Referent

SHAPED, SIZED, LANDMARK, NEW, GIVEN = 0.95, 0.9, 0.85, 0.58, 0.4  # strengths
MAX_LANDMARK_WORDS = 5
MAX_ADJECTIVE_WORDS = 9
BUILDING_M = 8.0  # a capitalised noun this large is still a thing, as in "the Eiffel Tower"
_PLACING = frozenset(("back", "first", "next", "left", "right", "opposite", "outside", "inside"))  # "the back wheel"
_LIKENESS = (["shaped", "like"], ["shape", "of"])
_ABSTRACT_ENDINGS = ("ness", "ity", "ities", "ism", "ship", "ships")

Change = Modifier | Measure
Changes = dict[int, tuple[int, Change]]  # each with its first bare word, under its last


@dataclass(slots=True)
class _Phrase:
    """Places among the bare words: "the (opener) tall, round clock (start) tower (end)"."""

    opener: int
    start: int
    end: int
    changes: list[Change]

    @property
    def shaped(self) -> bool:
        return any(isinstance(change, Measure) or change.shape for change in self.changes)


@dataclass(slots=True)
class _Thing:
    name: str
    look: Look
    landmark: Referent | None = None

    def intent(self, word: int, strength: float, discourse: Discourse, reason: str) -> Intent | None:
        referent = self.landmark or (self.look.referent(self.name) if self.look.shape else None)
        if referent is None:
            return None
        return Intent("iconic", THING, word, strength=strength, referent=referent, discourse=discourse, reason=reason)


class Things:
    """Finds the things in one utterance. `mentioned` has the names of those that came up before it."""

    def __init__(
        self, lexicon: Lexicon, classes: Classes, landmarks: Mapping[str, Referent], mentioned: Container[str]
    ) -> None:
        self._lexicon = lexicon
        self._is = classes
        self.landmarks = {plain(name).removeprefix("the "): landmark for name, landmark in landmarks.items()}
        self._landmark_ends = frozenset(name.rpartition(" ")[2] for name in self.landmarks)
        self._mentioned = mentioned
        self._named: dict[str, Look] = {}  # in this utterance, with the looks that the text gave them
        self._last: _Thing | None = None  # which "it is round" may describe

    def add(self, words: Words, intents: list[Intent], in_route: bool) -> None:
        """A thing's gesture shows its size too, so it replaces what `intents` has for "huge" in "a huge ball"."""
        changes = self._changes(words)
        places = words.find(self._lexicon.noun_ends)
        if self._landmark_ends or changes:
            places = sorted({*places, *words.find(self._landmark_ends), *changes})
        last_end = None
        for end in places:
            if end in changes and (described := self._description(words, end, changes, last_end)):
                first, intent = described
            elif named := self._noun_phrase(words, end, changes, in_route):
                phrase, thing = named
                intent = self._name_intent(words, phrase, thing)
                self._last, self._named[thing.name], last_end = thing, thing.look, end
                if direction := place(thing.landmark):
                    intents.append(Intent("head", "gaze", words.token_of[end], strength=NEW, direction=direction))
                first = max(phrase.opener + (words.bare[phrase.opener] not in self._is["determiner"]), MARGIN)
            else:
                continue
            if intent:
                intent.first = words.token_of[first]
                covered = range(intent.first if intent.strength >= SIZED else intent.word, intent.word + 1)
                intents[:] = [other for other in intents if other.word not in covered or _stays(other)]
                intents.append(intent)

    def _changes(self, words: Words) -> Changes:
        """The modifiers and stated sizes."""
        bare, modifiers = words.bare, self._lexicon.modifiers
        changes: Changes = {}
        for i in words.find(self._lexicon.modifier_ends):
            if i in changes:
                continue
            if bare[i] in UNITS:
                if measure := measure_at(bare, i):
                    changes[measure.end - 1] = measure.start, measure
            elif modifier := modifiers.get(f"{bare[i - 1]} {bare[i]}"):
                changes[i] = i - 1, modifier
            elif bare[i : i + 2] in _LIKENESS and bare[i + 2] in ("a", "an"):
                model = i + 3 + (bare[i + 3] in modifiers or bare[i + 3] == "capital")  # "like a giant egg"
                if model < len(bare) - MARGIN:
                    changes[model] = i - 2 * (bare[i] == "shape"), self._lexicon.shaped_like(bare[model])
            elif bare[i] == "shaped" and bare[i - 1] not in self._is["function"]:
                changes[i] = i - 1, self._lexicon.shaped_like(bare[i - 1])
            elif modifier := modifiers.get(bare[i]):
                changes[i] = i, modifier
        return changes

    def _noun_phrase(self, words: Words, end: int, changes: Changes, in_route: bool) -> tuple[_Phrase, _Thing] | None:
        bare = words.bare
        start, noun, landmark = self._name(bare, end)
        if not (noun or landmark) or end in words.idioms or not self._ends_phrase(bare, end, noun, changes):
            return None
        phrase = self._phrase(bare, start, end, changes)
        if landmark:
            if bare[start - 1] in self._is["subject"] and bare[start - 1] != "to":  # "we park here"
                return None
            return phrase, _Thing(landmark.name or " ".join(bare[start : end + 1]), UNKNOWN, landmark)
        if noun is None or not self._is_noun(bare, phrase, noun, in_route):
            return None
        phrase.changes += self._changes_after(bare, end, changes)
        if self._is_figurative(words, phrase, noun) or (noun.doubtful and not self._is_object(bare, phrase, noun)):
            return None
        again = bare[phrase.opener] == "the" and not phrase.changes
        look = self._named.get(noun.name, noun.look) if again else _changed(noun.look, phrase.changes)
        return phrase, _Thing(noun.name, look)

    def _name(self, bare: list[str], end: int) -> tuple[int, Noun | None, Referent | None]:
        """The longest name that ends here, with its first word."""
        longest = MAX_LANDMARK_WORDS if bare[end] in self._landmark_ends else MAX_NOUN_WORDS
        for start in range(end - longest + 1, end + 1):
            name = " ".join(bare[start : end + 1])
            if name in self.landmarks or name in self._lexicon.nouns:
                return start, self._lexicon.nouns.get(name), self.landmarks.get(name)
        return end, None, None

    def _ends_phrase(self, bare: list[str], end: int, noun: Noun | None, changes: Changes) -> bool:
        """In "table manners" and "the kitchen table", the first noun only describes the second."""
        is_, following = self._is, bare[end + 1]
        if following in PAUSES:
            return True
        if following in is_["function"]:
            return not any(" ".join(bare[end:after]) in self._lexicon.nouns for after in (end + 2, end + 3))
        if following in is_["stative"] or following[:1].isdigit():
            return True
        if following in is_["route_verb"]:  # "at the table turn left", but not "the bus stop"
            return following not in ("stop", "head", "exit", "stand", "step", "pass") and bare[end + 2] not in PAUSES
        if following in self._lexicon.nouns or (following == "shaped" and end + 1 in changes):
            return False
        if following in is_["verb"]:  # a singular takes no plain verb, so "a door handle" is one name
            return not (noun and noun.name.endswith(bare[end]) and following + "s" in is_["verb"])
        return following.endswith(("ed", "ly", "ing"))

    def _phrase(self, bare: list[str], start: int, end: int, changes: Changes) -> _Phrase:
        """Goes back over the adjectives."""
        is_, i = self._is, start - 1
        applied: list[Change] = []
        while i > max(start - MAX_ADJECTIVE_WORDS, 1):
            word = bare[i]
            if i in changes:
                first, change = changes[i]
                applied.append(change)
                i = first - 1
                continue
            joins = word in (COMMA, "and") and i < start - 1 and (i - 1 in changes or bare[i - 1] in is_["adjective"])
            verb = word in is_["verb"] and bare[i - 1] not in is_["determiner"] and word not in is_["adjective"]
            places = word in _PLACING and bare[i - 1] in is_["determiner"]
            if (word in is_["function"] or word.isdigit() or verb) and not (joins or places or word in is_["degree"]):
                break
            i -= 1
        return _Phrase(i, start, end, applied)

    def _is_noun(self, bare: list[str], phrase: _Phrase, noun: Noun, in_route: bool) -> bool:
        """With no article, "book" and "boxes" may be verbs. What there is none of is not drawn."""
        is_, opener, word = self._is, bare[phrase.opener], bare[phrase.end]
        if opener == "no" or bare[phrase.opener - 1] in ("not", "isn't", "wasn't", "without"):
            return False
        if opener in is_["determiner"] or opener in is_["number"] or opener.isdigit() or phrase.changes:
            return True
        if opener in is_["subject"] or opener in is_["auxiliary"] or bare[phrase.end + 1] in is_["determiner"]:
            return opener in is_["copula"] and noun.name != word
        owned = opener.endswith("'s") or bare[phrase.opener + 1].endswith("'s")
        return not noun.name.endswith(word) or owned or (in_route and opener in is_["preposition"])

    def _changes_after(self, bare: list[str], end: int, changes: Changes) -> list[Change]:
        """As in "a table about two metres wide" and "a house shaped like an L"."""
        if not changes:
            return []
        start = end + 1
        while start < end + 3 and (bare[start] in self._is["degree"] or bare[start] == COMMA):
            start += 1
        nearby = [changes[last] for last in range(start + 1, start + MARGIN) if last in changes]
        return [
            change
            for first, change in nearby
            if first == start and (change.dimension if isinstance(change, Measure) else bare[first] in ("shaped", "in"))
        ]

    def _is_figurative(self, words: Words, phrase: _Phrase, noun: Noun) -> bool:
        """As are "Mr. Bell", "the chair said", "a language barrier" and "a mountain of debt"."""
        bare, is_, end = words.bare, self._is, phrase.end
        large = max(noun.look.extents) >= BUILDING_M
        if words.capitalised(end) and not (large and bare[phrase.opener] == "the"):
            return True
        if bare[end + 1] in is_["speaking"] or not is_["abstract"].isdisjoint(bare[phrase.opener + 1 : phrase.start]):
            return True
        if bare[end + 1] not in ("of", "to", "between", "for", "into"):
            return False
        for word in bare[end + 2 : end + MARGIN]:
            if word in PAUSES or word in is_["conjunction"]:
                break
            if word in is_["abstract"] or word.endswith(_ABSTRACT_ENDINGS):
                return True
        substance = bare[end + 2]
        vague = not (substance in is_["determiner"] or substance in is_["tangible"] or substance in self._lexicon.nouns)
        return bare[end + 1] == "of" and large and vague and not words.capitalised(end + 2)

    def _is_object(self, bare: list[str], phrase: _Phrase, noun: Noun) -> bool:
        """Whether the text shows that a noun with other senses means the object: "a brass key", "I lost my key"."""
        is_, opener = self._is, phrase.opener
        if phrase.shaped or noun.name in self._named or not is_["tangible"].isdisjoint(bare[opener : phrase.start]):
            return True
        if bare[opener] in is_["handling"] or bare[opener - 1] in is_["handling"]:
            return True
        shown = (
            not is_["showing"].isdisjoint(bare[opener - 2 : opener])
            and opener + 1 + len(phrase.changes) == phrase.start
        )
        return shown and bare[phrase.end + 1] not in ("of", "to", "for", "that", "between", "where", "when")

    def _name_intent(self, words: Words, phrase: _Phrase, thing: _Thing) -> Intent | None:
        discourse = self._discourse(words.bare, phrase, thing.name)
        name = " ".join(words.bare[phrase.start : phrase.end + 1])
        if thing.landmark:
            return thing.intent(words.token_of[phrase.end], LANDMARK, discourse, f'"{name}" is in the scene.')
        if phrase.changes:
            strength = SHAPED if phrase.shaped else SIZED
        else:
            strength = GIVEN if discourse.information_state == "shared" else NEW
        return thing.intent(words.token_of[phrase.end], strength, discourse, f'"{name}" names a thing with a shape.')

    def _description(
        self, words: Words, end: int, changes: Changes, last_end: int | None
    ) -> tuple[int, Intent | None] | None:
        """For "the table is long and narrow" or "it is two metres wide": where its subject starts, and the intent.

        One gesture shows it all, and waits for the last word that changes the thing.
        """
        bare, is_, thing = words.bare, self._is, self._last
        if not thing or bare[end + 1] not in is_["function"] or bare[end + 1] in is_["determiner"]:
            return None
        phrase = self._phrase(bare, end + 1, end + 1, changes)
        copula, change = phrase.opener, changes[end][1]
        if bare[copula] not in is_["copula"] or bare[copula] in is_["negation"]:
            return None
        by_pronoun = bare[copula] in ("it's", "they're") or bare[copula - 1] in ("it", "they", "which", "that")
        by_name = last_end == copula - 1
        vague = isinstance(change, Modifier) and not change.shape and bare[end + 1] not in (*PAUSES, "and", "but")
        if not (by_name or (by_pronoun and not vague)) or (isinstance(change, Measure) and not change.dimension):
            return None
        thing.look = self._named[thing.name] = change.apply(thing.look)
        discourse = Discourse(goal="description", thematization="rheme", information_state="private")
        reason = f'The text describes the {thing.name} as "{" ".join(bare[copula + 1 : end + 1])}".'
        return max(copula - 1, MARGIN), thing.intent(words.token_of[end], SHAPED, discourse, reason)

    def _discourse(self, bare: list[str], phrase: _Phrase, name: str) -> Discourse:
        """The theme is what a sentence is about, which in English comes before its verb."""
        is_, opener, before, following = self._is, bare[phrase.opener], bare[phrase.opener - 1], bare[phrase.end + 1]
        given = (name in self._named or name in self._mentioned) and opener not in ("a", "an", "another")
        comes_first = before in (STOP, COMMA, "and", "but") or opener == STOP
        theme = comes_first and (following in is_["auxiliary"] or following in is_["stative"])
        goal: Goal = "introduction"
        if before in ("has", "have", "with") or opener in ("its", "whose", "with"):
            goal = "construct"
        elif phrase.changes:
            goal = "description"
        elif following in is_["locating"] and any(w in DIRECTIONS for w in bare[phrase.end + 1 : phrase.end + MARGIN]):
            goal = "position"
        return Discourse(
            goal=goal, thematization="theme" if theme else "rheme", information_state="shared" if given else "private"
        )


def _stays(intent: Intent) -> bool:
    """Whether it says something that the gesture for a thing at the same words does not."""
    return intent.kind == "head" or intent.direction is not None


def _changed(look: Look, changes: list[Change]) -> Look:
    """Shapes come first, so that a tall round tower stays tall, and stated sizes last, so that they hold."""
    for change in sorted(changes, key=lambda change: 2 if isinstance(change, Measure) else change.shape is None):
        look = change.apply(look)
    return look
