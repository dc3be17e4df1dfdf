"""Where a noun phrase begins and ends, and which of its words change the look of its thing."""

import msgspec

from agent.language.lexicon import Lexicon, Noun
from agent.language.looks import Modifier
from agent.language.measures import UNITS, Measure, measure_at
from agent.language.tables import Classes
from agent.language.words import COMMA, MARGIN, PAUSES, Words

MAX_ADJECTIVE_WORDS = 9
_PLACING = frozenset(("back", "first", "next", "left", "right", "opposite", "outside", "inside"))  # "the back wheel"
_LIKENESS = (["shaped", "like"], ["shape", "of"])

Change = Modifier | Measure
Changes = dict[int, tuple[int, Change]]  # each with its first bare word, under its last


class NounPhrase(msgspec.Struct):
    """Places among the bare words: "the (opener) tall, round clock (start) tower (end)"."""

    opener: int
    start: int
    end: int
    changes: list[Change]

    @property
    def shaped(self) -> bool:
        return any(isinstance(change, Measure) or change.shape for change in self.changes)


class Grammar:
    def __init__(self, lexicon: Lexicon, classes: Classes) -> None:
        self._lexicon = lexicon
        self._is = classes

    def changes(self, words: Words) -> Changes:
        """The modifiers and the stated sizes in a clause."""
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

    def ends_phrase(self, bare: list[str], end: int, noun: Noun | None, changes: Changes) -> bool:
        """In "table manners" and "the kitchen table", the first noun only describes the second."""
        is_, following = self._is, bare[end + 1]
        if following in PAUSES:
            return True
        if following in is_["function"] and following != "one":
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

    def phrase(self, bare: list[str], start: int, end: int, changes: Changes) -> NounPhrase:
        """The phrase of the noun from `start` to `end`, which is found by going back over its adjectives."""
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
        return NounPhrase(i, start, end, applied)

    def is_noun(self, bare: list[str], phrase: NounPhrase, noun: Noun, in_route: bool) -> bool:
        """With no article, "book" and "boxes" may be verbs, and "can" nearly always is."""
        is_, opener, word = self._is, bare[phrase.opener], bare[phrase.end]
        if word in is_["auxiliary"] and bare[phrase.end + 1] != "of" and bare[phrase.end - 1] not in ("a", "the"):
            return False
        if opener in is_["determiner"] or opener in is_["number"] or opener.isdigit() or phrase.changes:
            return True
        if opener in is_["subject"] or opener in is_["auxiliary"] or bare[phrase.end + 1] in is_["determiner"]:
            return opener in is_["copula"] and noun.name != word
        owned = opener.endswith("'s") or bare[phrase.opener + 1].endswith("'s")
        return not noun.name.endswith(word) or owned or (in_route and opener in is_["preposition"])

    def changes_after(self, bare: list[str], end: int, changes: Changes) -> list[Change]:
        """As in "a table about two metres wide" and "a house shaped like an L"."""
        start = end + 1
        while start < end + 3 and (bare[start] in self._is["degree"] or bare[start] == COMMA):
            start += 1
        nearby = [changes[last] for last in range(start + 1, start + MARGIN) if last in changes]
        return [
            change
            for first, change in nearby
            if first == start and (change.dimension if isinstance(change, Measure) else bare[first] in ("shaped", "in"))
        ]
