"""Words and phrases that call for a gesture, each in the senses that its neighbours allow."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path

from agent.language.cues import Cue, Cues
from agent.language.intents import Intent
from agent.language.tables import Classes, layers, probability, spellings, word_set
from agent.language.words import MARGIN, PAUSES, Words

DEFAULT_STRENGTH = 0.6
MAX_HELD_WORDS = 3  # a negation is held through its scope
_CONDITIONS = ("after", "before", "not_after", "not_before")


@dataclass(frozen=True, slots=True)
class Sense:
    """One row of the table. With no cues it is an idiom, whose words get no gesture."""

    cues: tuple[Cue, ...]
    strength: float | None
    after: frozenset[str]
    before: frozenset[str]
    not_after: frozenset[str]
    not_before: frozenset[str]

    def fits(self, previous: str, following: str) -> bool:
        return (
            previous not in self.not_after
            and following not in self.not_before
            and (not self.after or previous in self.after)
            and (not self.before or following in self.before)
        )


class Phrases:
    def __init__(self, model: Path | None, classes: Classes, cues: Cues, learned: Mapping[str, float]) -> None:
        self._learned = learned
        self._negations = classes["negation"]
        # Each phrase's senses, with the word that the stroke lands on. The start of a longer phrase is listed too.
        self._senses: dict[str, tuple[tuple[Sense, int], ...]] = {}
        for row, shipped in layers(model, "phrases.csv", ("gesture", "phrases"), ("strength", *_CONDITIONS)):
            strength = probability(row, "strength") if row.cells["strength"] else None
            after, before, not_after, not_before = (word_set(row, column, classes) for column in _CONDITIONS)
            sense = Sense(cues.of_row(row, shipped), strength, after, before, not_after, not_before)
            for spelling, stroke in spellings(row, "phrases", classes):
                self._add(spelling, sense, stroke)
        self._first_words = frozenset(phrase for phrase in self._senses if " " not in phrase)

    def _add(self, spelling: tuple[str, ...], sense: Sense, stroke: int) -> None:
        phrase = " ".join(spelling)
        self._senses[phrase] = (*self._senses.get(phrase, ()), (sense, stroke))
        while (phrase := phrase.rpartition(" ")[0]) and phrase not in self._senses:
            self._senses[phrase] = ()

    def intents(self, words: Words) -> list[Intent]:
        """From left to right, the longest phrase wins, and then its first sense that fits."""
        bare, table, last, done = words.bare, self._senses, len(words.bare) - MARGIN, 0
        intents: list[Intent] = []
        for start in words.find(self._first_words):
            if start < done:
                continue
            found, phrase, end = None, bare[start], start + 1
            while end <= last and (senses := table.get(phrase)) is not None:
                for sense, stroke in senses:
                    if sense.fits(bare[start - 1], bare[end]):
                        found, done = (sense, start + stroke, phrase), end
                        break
                phrase = f"{phrase} {bare[end]}"
                end += 1
            if found:
                words.taken.update(range(start, done))
                if not found[0].cues:
                    words.idioms.update(range(start, done))
                intents += self._perform(words, start, *found)
        return intents

    def _perform(self, words: Words, start: int, sense: Sense, stroke: int, phrase: str) -> Iterator[Intent]:
        bare = words.bare
        strength = self._learned.get(bare[stroke], DEFAULT_STRENGTH) if sense.strength is None else sense.strength
        denied = bare[start - 1] in self._negations
        for cue in sense.cues:
            if denied and (cue.kind == "emblem" or cue.name == "nod"):  # "not great" gets no thumbs up
                continue
            intent = cue.at(words.token_of[stroke], strength, f'The text says "{phrase}".')
            intent.first = words.token_of[start]
            if cue.name == "negate":
                end = stroke
                while end < stroke + MAX_HELD_WORDS and bare[end + 1] not in PAUSES:
                    end += 1
                intent.until = words.token_of[end]
            yield intent
