"""Left, right, up, down and behind, where they are directions. "You are right", "she left" and "give up" are not.

The rules are the rows of `directions.csv`. The first row whose conditions all hold decides.
"""

from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

from agent.language.cues import DIRECTIONS, Cue, Cues
from agent.language.intents import DIRECTION_STRENGTH, Intent
from agent.language.tables import Classes, entries, layers, probability, word_set
from agent.language.words import COMMA, MARGIN, STOP, Words
from agent.messages.gestures import Vector
from agent.tables import Row

GAZE_STRENGTH = 0.6
PAST_THE_LISTENER: Vector = (-0.36, 0.2, 0.91)  # over the shoulder of someone who faces the speaker
CORNER = 0.8, 0.6  # "top left" is this far sideways and up
MAX_PAIR_WORDS = 3  # from one side to the other, in "left, then right"

_SIDES = ("left", "right")
_HEIGHTS = {"top": 1, "upper": 1, "bottom": -1, "lower": -1}
_PAIRING = frozenset((COMMA, "and", "or", "then", "to"))


class Context(NamedTuple):
    """What a rule can look at, as in "take (earlier) the (governor) second (previous) left (word) at (following)"."""

    earlier: str
    governor: str  # the word before, past any such as "sharp", "a little" or "90 degrees"
    previous: str
    following: str
    second: str  # the word after `following`
    phrase: list[str]  # the noun phrase that follows
    near: list[str]  # the words on either side
    when: list[str]  # `route`, `political`, `paired` and `graded`, where they hold


class Rule(NamedTuple):
    cue: Cue | None  # a point with no other direction goes the way of the word itself
    strength: float
    conditions: list[tuple[int, Callable[..., bool]]]  # each with the field of `Context` that it tests

    def holds(self, context: Context) -> bool:
        return all(test(context[field]) for field, test in self.conditions)


class Directions:
    def __init__(self, model: Path | None, classes: Classes, cues: Cues) -> None:
        self._is = classes
        self._rules: dict[str, list[Rule]] = {}
        optional = ("strength", *Context._fields)
        for row, shipped in layers(model, "directions.csv", ("rule", "gesture", "words"), optional):
            conditions = [
                (field, _condition(row, column, classes))
                for field, column in enumerate(Context._fields)
                if row.cells[column]
            ]
            strength = probability(row, "strength") if row.cells["strength"] else DIRECTION_STRENGTH
            rule = Rule(next(iter(cues.of_row(row, shipped)), None), strength, conditions)
            for word in entries(row, "words"):
                self._rules.setdefault(word, []).append(rule)
        self._words = frozenset(self._rules)
        self._pointing = cues.find("point")

    def gives_route(self, words: Words) -> bool:
        """Whether the clause tells someone where to go, which settles doubtful cases in it and after it."""
        bare = words.bare
        if bare[MARGIN - 1 : MARGIN + 2] in ([STOP, "left", "at"], [STOP, "left", "onto"]):  # "Left at the lights."
            return not self._is["way"].isdisjoint(bare[MARGIN + 2 : 2 * MARGIN])
        for i in words.find(self._is["route_verb"]):
            if bare[i - 1] in self._is["before_command"]:
                return not self._is["way"].isdisjoint(bare) or (bare[i] == "turn" and bare[i + 1] in _SIDES)
        return False

    def intents(self, words: Words, setting: list[str], listener: bool) -> list[Intent]:
        """`setting` has `route` and `political`, where they hold. A `listener`'s "behind" lies ahead of the speaker."""
        bare, intents = words.bare, []
        last_side: int | None = None
        for i in words.find(self._words):
            if i in words.taken:
                continue
            context = self._context(bare, i, setting + ["paired"] * _is_paired(bare, last_side, i))
            rule = next((rule for rule in self._rules[bare[i]] if rule.holds(context)), None)
            if rule and rule.cue:
                intents += self._show(words, i, rule.cue, rule.strength, listener)
                last_side = i if bare[i] in _SIDES else last_side
        return intents

    def _context(self, bare: list[str], i: int, when: list[str]) -> Context:
        lead = i - 1
        while lead > i - MARGIN + 2 and (bare[lead] in self._is["side_degree"] or bare[lead].isdigit()):
            lead -= 2 if bare[lead] in ("little", "bit") and bare[lead - 1] == "a" else 1
        phrase = []
        for word in bare[i + 1 : i + MARGIN]:
            phrase.append(word)
            if word in self._is["function"] and word not in self._is["within_noun_phrase"]:
                break
        near = bare[i - MARGIN + 1 : i + MARGIN]
        graded = ["graded"] if lead < i - 1 else []
        return Context(bare[lead - 1], bare[lead], bare[i - 1], bare[i + 1], bare[i + 2], phrase, near, when + graded)

    def _show(self, words: Words, i: int, cue: Cue, strength: float, listener: bool) -> list[Intent]:
        bare, token = words.bare, words.token_of[i]
        word, previous = bare[i], bare[i - 1]
        intent = cue.at(token, strength, f'Here "{word}" is a direction, so it shows the way.')
        intent.first = words.token_of[i - 1] if previous in self._is["verb"] and i > MARGIN else token
        if cue is self._pointing:
            intent.direction = DIRECTIONS.get(word, cue.direction)
        if word in _SIDES and previous in _HEIGHTS:
            intent.direction = DIRECTIONS[word][0] * CORNER[0], _HEIGHTS[previous] * CORNER[1], 0.0
        if word == "behind" and bare[i + 1] == "you" and listener:
            intent.direction, intent.reason = PAST_THE_LISTENER, "The place is behind the listener."
        if word == "behind" or not intent.direction:
            return [intent]
        gaze = Intent("head", "gaze", token, strength=GAZE_STRENGTH, direction=intent.direction, first=intent.first)
        return [intent, gaze]


def _condition(row: Row, column: str, classes: Classes) -> Callable[..., bool]:
    """A cell with only words such as `!the` holds for any other word, and `*ly` is any word with that ending."""
    wanted, unwanted = word_set(row, column, classes), word_set(row, column, classes, left_out=True)
    endings = tuple(word[1:] for word in wanted if word.startswith("*"))
    if column == "when":
        return lambda facts: wanted.issubset(facts) and unwanted.isdisjoint(facts)
    if column in ("phrase", "near"):
        return lambda words: not wanted.isdisjoint(words) if wanted else unwanted.isdisjoint(words)
    return lambda word: word in wanted or word.endswith(endings) if wanted else word not in unwanted


def _is_paired(bare: list[str], side: int | None, i: int) -> bool:
    """Whether it answers the earlier `side`, as in "left, then right" and "right to accept or left to decline"."""
    if side is None or bare[i] == bare[side]:
        return False
    parallel = bare[i - 1] in _PAIRING and bare[i + 1] == bare[side + 1] and bare[i + 1] in ("to", "for", "at")
    return parallel or (i - side <= MAX_PAIR_WORDS and _PAIRING.issuperset(bare[side + 1 : i]))
