"""Noun phrases that name something with a shape, and their part in the discourse."""

from collections.abc import Container, Iterator

import msgspec

from agent.language.cues import DIRECTIONS, NEW_DESCRIPTION, Cue, place
from agent.language.intents import NOT_HANDS, THING, Intent
from agent.language.lexicon import MAX_NOUN_WORDS, Lexicon, Noun
from agent.language.looks import UNKNOWN, Look, Modifier
from agent.language.measures import Measure
from agent.language.names import Names
from agent.language.noun_phrases import Change, Changes, Grammar, NounPhrase
from agent.language.senses import Senses
from agent.language.tables import Classes
from agent.language.words import COMMA, MARGIN, PAUSES, STOP, Words
from agent.messages.gestures import Discourse, Goal, Referent

SHAPED, SIZED, LANDMARK, NEW, GIVEN, MENTIONED = 0.95, 0.9, 0.85, 0.58, 0.4, 0.2  # strengths
PINCH_M, SPAN_M = 0.06, 0.35  # sizes that a finger and thumb show, and that two hands show close together


class _Thing(msgspec.Struct):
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
        self, lexicon: Lexicon, classes: Classes, senses: Senses, landmarks: Names, mentioned: Container[str]
    ) -> None:
        self._lexicon = lexicon
        self._is = classes
        self._grammar = Grammar(lexicon, classes)
        self._senses = senses
        self._landmarks = landmarks
        self._mentioned = mentioned
        self._named: dict[str, Look] = {}  # in this utterance, with the looks that the text gave them
        self._last: _Thing | None = None  # which "it is round" may describe

    def add(self, words: Words, intents: list[Intent], in_route: bool) -> None:
        """A thing's gesture shows its size too, so it replaces what `intents` has for "huge" in "a huge ball"."""
        changes = self._grammar.changes(words)
        landmarks = {end: (start, landmark) for start, end, landmark in self._landmarks.within(words)}
        within = {i for end, (start, _) in landmarks.items() for i in range(start, end)}
        places = sorted({*words.find(self._lexicon.noun_ends), *landmarks, *changes} - within)
        last_end = None
        for end in places:
            if end in changes and (described := self._description(words, end, changes, last_end)):
                first, intent = described
            elif named := self._noun_phrase(words, end, changes, landmarks.get(end), in_route):
                phrase, thing = named
                first = phrase.opener + (words.bare[phrase.opener] not in self._is["article"])
                intent = self._name_intent(words, phrase, thing, in_route)
                self._last = thing
                self._named[thing.name] = thing.look
                last_end = end
                if direction := place(thing.landmark):
                    intents.append(Intent("head", "gaze", words.token_of[end], strength=NEW, direction=direction))
            elif end in changes and isinstance(measure := changes[end][1], Measure) and measure.dimension:
                first, intent = measure.start, _size_intent(words, measure)
            else:
                continue
            if intent:
                intent.first = words.token_of[first]
                covered = intent.phrase if intent.strength >= LANDMARK else [intent.word]
                intents[:] = [other for other in intents if other.word not in covered or _stays(other)]
                intents.append(intent)

    def in_other_language(self, words: Words) -> Iterator[Intent]:
        """With no grammar to go by, only the landmarks and a model folder's own nouns are shown."""
        for names, reason in ((self._landmarks, "is in the scene"), (self._lexicon.own, "is in the model's tables")):
            for _, end, referent in names.within(words):
                cue = Cue("iconic", THING, referent=referent)
                yield cue.at(words.token_of[end], LANDMARK, f'"{referent.name}" {reason}.')

    def _noun_phrase(
        self, words: Words, end: int, changes: Changes, landmark: tuple[int, Referent] | None, in_route: bool
    ) -> tuple[NounPhrase, _Thing] | None:
        bare = words.bare
        start, noun = self._noun(bare, end)
        if not (noun or landmark) or end in words.idioms:
            return None
        if not (self._grammar.ends_phrase(bare, end, noun, changes) or (landmark and words.capitalised(end))):
            return None
        if landmark:
            start, referent = landmark
            if bare[start - 1] in self._is["subject"] and bare[start - 1] != "to":  # "we park here"
                return None
            thing = _Thing(referent.name or bare[end], UNKNOWN, referent)
            return self._grammar.phrase(bare, start, end, changes), thing
        phrase = self._grammar.phrase(bare, start, end, changes)
        if noun is None or not self._grammar.is_noun(bare, phrase, noun, in_route):
            return None
        phrase.changes += self._grammar.changes_after(bare, end, changes)
        if not self._senses.is_literal(words, phrase, noun, noun.name in self._named):
            return None
        compared = not self._is["comparative"].isdisjoint(bare[phrase.opener : start])
        if compared and noun.name not in self._named:  # a bigger screen may be a phone's
            return None
        again = compared or (bare[phrase.opener] == "the" and not phrase.changes)
        look = self._named.get(noun.name, noun.look) if again else noun.look
        return phrase, _Thing(noun.name, _changed(look, phrase.changes))

    def _noun(self, bare: list[str], end: int) -> tuple[int, Noun | None]:
        """The longest noun that ends here, with its first word."""
        for start in range(end - MAX_NOUN_WORDS + 1, end + 1):
            if noun := self._lexicon.nouns.get(" ".join(bare[start : end + 1])):
                return start, noun
        return end, None

    def _name_intent(self, words: Words, phrase: NounPhrase, thing: _Thing, in_route: bool) -> Intent | None:
        discourse, word = self._discourse(words.bare, phrase, thing.name), words.token_of[phrase.end]
        if thing.landmark:
            return thing.intent(word, LANDMARK, discourse, f'"{thing.name}" is in the scene.')
        if phrase.changes:
            strength = SHAPED if phrase.shaped else SIZED
        elif not self._senses.is_worth_showing(words.bare, phrase, self._lexicon.nouns[thing.name], in_route):
            strength = MENTIONED
        elif thing.name in self._is["figure"]:
            strength = SHAPED
        else:
            strength = GIVEN if discourse.information_state == "shared" else NEW
        name = " ".join(words.bare[phrase.start : phrase.end + 1])
        return thing.intent(word, strength, discourse, f'"{name}" names a thing with a shape.')

    def _description(
        self, words: Words, end: int, changes: Changes, last_end: int | None
    ) -> tuple[int, Intent | None] | None:
        """For "the table is long and narrow" or "it is two metres wide": where its subject starts, and the intent.

        One gesture shows it all, and waits for the last word that changes the thing.
        """
        bare, is_, thing = words.bare, self._is, self._last
        if not thing or bare[end + 1] not in is_["function"] or bare[end + 1] in is_["determiner"]:
            return None
        phrase = self._grammar.phrase(bare, end + 1, end + 1, changes)
        copula, change = phrase.opener, changes[end][1]
        if bare[copula] not in is_["copula"] or bare[copula] in is_["negation"]:
            return None
        by_pronoun = bare[copula] in ("it's", "they're") or bare[copula - 1] in ("it", "they", "which", "that")
        by_name = last_end == copula - 1
        vague = isinstance(change, Modifier) and not change.shape and bare[end + 1] not in (*PAUSES, "and", "but")
        if not (by_name or (by_pronoun and not vague)) or (isinstance(change, Measure) and not change.dimension):
            return None
        thing.look = self._named[thing.name] = change.apply(thing.look)
        reason = f'The text describes the {thing.name} as "{" ".join(bare[copula + 1 : end + 1])}".'
        return copula - 1, thing.intent(words.token_of[end], SHAPED, NEW_DESCRIPTION, reason)

    def _discourse(self, bare: list[str], phrase: NounPhrase, name: str) -> Discourse:
        """The theme is what a sentence is about, which in English comes before its verb."""
        is_, opener, before, following = self._is, bare[phrase.opener], bare[phrase.opener - 1], bare[phrase.end + 1]
        given = (name in self._named or name in self._mentioned) and opener not in ("a", "an", "another")
        comes_first = before in (STOP, COMMA, "and", "but") or opener == STOP
        theme = comes_first and (following in is_["auxiliary"] or following in is_["stative"])
        goal: Goal = "introduction"
        if before in ("has", "have", "with") or opener in ("its", "whose", "with"):
            goal = "construct"
        elif phrase.changes or name in is_["figure"]:
            goal = "description"
        elif following in is_["locating"] and any(w in DIRECTIONS for w in bare[phrase.end + 1 : phrase.end + MARGIN]):
            goal = "position"
        return Discourse(
            goal=goal, thematization="theme" if theme else "rheme", information_state="shared" if given else "private"
        )


def _size_intent(words: Words, measure: Measure) -> Intent:
    """For the stated size of something that is not drawn. "Two millimetres wide" must not look wide."""
    if measure.metres <= PINCH_M:
        name = "tiny"
    elif measure.dimension in ("tall", "high", "height"):
        name = "short" if measure.metres <= SPAN_M else "tall"
    elif measure.metres <= SPAN_M:
        name = "narrow"
    else:
        name = "deep" if measure.dimension in ("deep", "depth") else "wide"
    return Intent("metaphoric", name, words.token_of[measure.end - 1], strength=SIZED, reason="The text states a size.")


def _stays(intent: Intent) -> bool:
    """Whether it says something that the gesture for a thing at the same words does not."""
    return intent.kind in NOT_HANDS or intent.direction is not None


def _changed(look: Look, changes: list[Change]) -> Look:
    """Shapes come first, so that a tall round tower stays tall, and stated sizes last, so that they hold."""
    for change in sorted(changes, key=lambda change: 2 if isinstance(change, Measure) else change.shape is None):
        look = change.apply(look)
    return look
