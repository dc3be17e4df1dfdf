"""Words and phrases that call for a gesture, each in the senses that its neighbours allow."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path

from agent.language.cues import Cue, Cues
from agent.language.intents import DIRECTION_STRENGTH, POINT, Intent
from agent.language.senses import Senses
from agent.language.tables import Classes, PhraseTable, layers, probability, spellings, word_set
from agent.language.words import MARGIN, PAUSES, Words

DEFAULT_STRENGTH = 0.6
MAX_HELD_WORDS = 3  # a negation is held through its scope
_I = ("i", "i'm", "i'll", "i've")  # their capital makes no name
_CONDITIONS = ("after", "before", "not_after", "not_before")
_REASONS = {  # by the gesture's name, or else by its kind
    "thing": 'It draws the shape that "{}" describes.',
    "point": 'It points the way that "{}" means.',
    "contrast_a": 'At "{}" it sets out the first of two sides with one hand.',
    "contrast_b": 'At "{}" it sets out the other of two sides with the other hand.',
    "offer": 'An open hand offers something at "{}".',
    "iconic": 'It acts out "{}".',
    "deictic": 'It shows the person, place or path that "{}" means.',
    "metaphoric": 'It pictures the idea of "{}".',
    "emblem": 'People make this sign when they say "{}".',
}


@dataclass(frozen=True, slots=True)
class Sense:
    """One row of the table. With no cues it is an idiom, whose words get no gesture."""

    cues: tuple[Cue, ...]
    strength: float | None
    after: frozenset[str]
    before: frozenset[str]
    not_after: frozenset[str]
    not_before: frozenset[str]
    objects: frozenset[str]  # if there are any, the text must show that the phrase is about one of them
    own: bool  # it is a row of a model folder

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
        self._senses = PhraseTable[tuple[Sense, int]]()  # each with the word that its stroke lands on
        for row, shipped in layers(model, "phrases.csv", ("gesture", "phrases"), ("strength", "object", *_CONDITIONS)):
            strength = probability(row, "strength") if row.cells["strength"] else None
            after, before, not_after, not_before = (word_set(row, column, classes) for column in _CONDITIONS)
            objects = word_set(row, "object", classes)
            sense = Sense(
                cues.of_row(row, shipped), strength, after, before, not_after, not_before, objects, not shipped
            )
            for spelling, stroke in spellings(row, "phrases", classes):
                self._senses.add(spelling, (sense, stroke))

    def intents(self, words: Words, senses: Senses, english: bool) -> list[Intent]:
        """From left to right, the longest phrase wins, and then its first sense that fits.

        Only a model folder's rows apply to a clause that is not in English, and to a name such as "Long Island".
        """
        bare, own_words = words.bare, words.bare[:-MARGIN]
        intents: list[Intent] = []
        for start in words.find(self._senses.first_words):
            for end, (sense, stroke) in () if start in words.taken else self._senses.at(own_words, start):
                in_name = words.capitalised(start) and bare[start - 1].isalpha() and bare[start] not in _I
                applies = sense.own or (english and not (in_name and sense.cues))
                is_quoted = any(cue.kind == "emblem" for cue in sense.cues) and senses.is_subject(bare, end)
                fits = applies and sense.fits(bare[start - 1], bare[end]) and (sense.own or not is_quoted)
                if fits and (not sense.objects or senses.acts_on(bare, start, end, sense.objects)):
                    words.taken.update(range(start, end))
                    words.idioms.update(() if sense.cues else range(start, end))
                    intents += self._perform(words, start, sense, start + stroke, " ".join(bare[start:end]))
                    break
        return intents

    def _perform(self, words: Words, start: int, sense: Sense, stroke: int, phrase: str) -> Iterator[Intent]:
        bare = words.bare
        points = any(cue.name == POINT for cue in sense.cues)
        usual = DIRECTION_STRENGTH if points else self._learned.get(bare[stroke], DEFAULT_STRENGTH)
        strength = usual if sense.strength is None else sense.strength
        for cue in sense.cues:
            reason = _REASONS.get(cue.name) or _REASONS.get(cue.kind, 'It goes with "{}".')
            intent = cue.at(words.token_of[stroke], strength, reason.format(phrase))
            intent.first = words.token_of[start]
            if cue.name.startswith("negate"):
                end = stroke
                while end < stroke + MAX_HELD_WORDS and bare[end + 1] not in PAUSES:
                    end += 1
                intent.until = words.token_of[end]
            yield intent
