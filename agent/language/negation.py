"""Which words a sentence denies or forbids. Nothing among them is shown as if it were meant."""

from enum import Enum
from pathlib import Path

from agent.errors import UserError
from agent.language.tables import Classes, PhraseTable, layers, spellings
from agent.language.words import COMMA, MARGIN, PAUSES, STOP, Words

MAX_ITEM_WORDS = 5  # between a comma and the "or" that shows it to be part of a list


class Effect(Enum):
    """What a phrase of `negation.csv` does."""

    DENIES = "denies"  # what follows it, as "don't" does
    DENIES_BEFORE = "denies before"  # as "is forbidden" does
    ENDS = "ends"  # the scope, as "but" does
    REVERSES = "reverses"  # it ends a scope or else denies, as "except" does
    NONE = "none"  # it only looks like a denial, as "don't forget" does


def load_effects(model: Path | None, classes: Classes) -> PhraseTable[Effect]:
    effects = PhraseTable[Effect]()
    known = {effect.value: effect for effect in Effect}
    for row, _ in layers(model, "negation.csv", ("effect", "phrases")):
        if not (effect := known.get(row.cells["effect"].lower())):
            raise UserError(f"{row.place}: write an `effect` from {', '.join(known)}")
        for phrase, _ in spellings(row, "phrases", classes):
            effects.add(phrase, effect)
    return effects


class Scope:
    """Follows the scopes of one utterance, since a scope may run on into the next clause."""

    def __init__(self, effects: PhraseTable[Effect], classes: Classes) -> None:
        self._effects = effects
        self._is = classes
        self._open = False
        self._asides = 0  # commas that the scope passes over, as in "Do not, for any reason, turn left"
        self._in_denied_list = False  # as under the heading "Things to avoid:"

    def denied(self, words: Words, closes_sentence: bool, is_heading: bool) -> set[int]:
        """The tokens that are in a scope."""
        bare, denied = words.bare, set[int]()
        self._in_denied_list &= not is_heading
        self._open |= words.is_item and self._in_denied_list
        i = segment = MARGIN  # a segment starts after a pause, or where a scope ends
        while i < len(bare) - MARGIN:
            listed = self._effects.at(bare, i) if bare[i] in self._effects.first_words else None
            end, effect = listed[0] if listed else (i + 1, None)
            if effect is Effect.REVERSES:
                effect = Effect.ENDS if self._open else Effect.DENIES
            if effect is Effect.DENIES_BEFORE or (effect is Effect.DENIES and self._follows_gerund(bare, segment, i)):
                denied.update(range(segment, i))
            if bare[i] in self._is["verdict"] and bare[segment] in self._is["doing"] and bare[i - 1] != "there":
                denied.update(range(segment, i))  # "Going upstairs would be ..." only talks about it
            if effect in (Effect.DENIES, Effect.DENIES_BEFORE):
                self._open = True
                self._in_denied_list |= is_heading
                denied.update(range(i + 1, end))
                self._asides = 2 if self._is_interrupted(bare, i, end) else 0
            elif effect is Effect.ENDS or (bare[i] in PAUSES and not self._passes(words, i)):
                self._open = False
                segment = end = i + 1  # what follows "and" may deny again
            elif self._open:
                denied.update(range(i, end))
            i = end
        self._open = self._open and not closes_sentence
        return {words.token_of[i] for i in denied if bare[i] != COMMA}

    def _is_interrupted(self, bare: list[str], start: int, end: int) -> bool:
        """As the denial is in "Never, ever press it" and "Do not, for any reason, turn left"."""
        verb = start - (bare[start] == "not")
        is_imperative = bare[verb] in ("never", "don't", "do") and bare[verb - 1] in self._is["before_instruction"]
        commands = is_imperative or bare[verb] in ("must", "should")
        return bare[end] == COMMA and (commands or bare[end + 1] in self._is["preposition"])

    def _follows_gerund(self, bare: list[str], segment: int, i: int) -> bool:
        """As in "Turning left won't help"."""
        return bare[segment].endswith("ing") and bare[segment] not in self._is["function"] and i > segment

    def _passes(self, words: Words, pause: int) -> bool:
        """Whether a scope runs on, as it does after "1.", in an aside, and in "Don't push, pull or twist it"."""
        bare = words.bare
        if bare[pause] == STOP:
            return words.is_item and pause == MARGIN + 1
        if self._asides and self._open:
            self._asides -= 1
            return True
        for word in bare[pause + 1 : pause + MAX_ITEM_WORDS + 1]:
            if word in ("or", "nor"):
                return self._open
            if word == STOP or word in self._is["subject"] or word in self._is["auxiliary"]:
                break
        return False
