"""Intents that come from how a sentence is built: lists, questions, and the point that a clause makes."""

from collections.abc import Container

from agent.language.cues import Cue, Cues
from agent.language.intents import NOT_HANDS, Clause, Intent
from agent.language.tables import Classes
from agent.language.words import COMMA, MARGIN, PAUSES, Words

ITEM, QUESTION, POINT_MADE, GLANCE, CLOSING_NOD = 0.6, 0.6, 0.5, 0.4, 0.3  # strengths
MAX_ITEM_WORDS = 3
MIN_POINT_WORDS = 5
MIN_GLANCE_WORDS = 8
_JOINERS = frozenset(("and", "or"))
_COUNTS = {"1": "one", "2": "two", "3": "three", "4": "four", "5": "five"}


class Structure:
    def __init__(self, classes: Classes, cues: Cues, gestured: Container[str]) -> None:
        """`gestured` are the words that people often gesture."""
        self._gestured = gestured
        self._function = classes["function"]
        self._in_items = classes["determiner"] | {"of"}
        self._not_items = classes["route_verb"] | classes["aside"]
        self._light = classes["function"] | classes["light"]
        names = ("list", "question", "offer", "tilt", "nod", "gaze", "raise brows", *_COUNTS.values())
        self._cues: dict[str, Cue | None] = {name: cues.find(name) for name in names}

    def intents(self, words: Words, clause: Clause) -> list[Intent]:
        """What to add to the clause's intents."""
        tokens, first = clause.tokens, clause.tokens[0].text
        wanted = [("list", words.token_of[i], ITEM, "It counts off an item of a list.") for i in self._items(words)]
        has_items = bool(wanted)
        if clause.opens_sentence and (len(tokens) > 1 or words.is_item):
            if first[-1] in ".)" and first[:-1] in _COUNTS:
                wanted.append((_COUNTS[first[:-1]], 0, ITEM, "It numbers an item of a list."))
            elif words.is_item:
                wanted.append(("list", 0, ITEM, "It counts off an item of a list."))
            elif len(tokens) >= MIN_GLANCE_WORDS:  # speakers look away as they begin, and back as they finish
                wanted.append(("gaze", 0, GLANCE, "A sentence begins."))
        strongest = max([intent.strength for intent in clause.intents if intent.kind not in NOT_HANDS], default=0)
        lacks_gesture = strongest < POINT_MADE and not has_items and len(tokens) >= MIN_POINT_WORDS
        if (lacks_gesture or clause.closes_sentence) and (focus := self._focus(words)) is not None:
            if "?" in tokens[-1].text[-3:]:
                wanted += [(name, focus, QUESTION, "It is a question.") for name in ("tilt", "raise brows")]
                if strongest < QUESTION:
                    wanted.append(("question", focus, QUESTION, "An open hand invites an answer to the question."))
            else:
                if lacks_gesture:
                    wanted.append(("offer", focus, POINT_MADE, "An open hand presents the most important word here."))
                if clause.closes_sentence:
                    wanted.append(("nod", focus, CLOSING_NOD, "A nod rounds off the sentence."))
        return [cue.at(word, strength, why) for name, word, strength, why in wanted if (cue := self._cues[name])]

    def _focus(self, words: Words) -> int | None:
        """The token that carries the news: a prominent word that is long or often gestured, and of equals the later."""
        best, focus, tokens, token_of = 0.0, None, words.tokens, words.token_of
        for i in range(MARGIN, len(words.bare) - MARGIN):
            if words.bare[i] not in self._light:
                token = tokens[token_of[i]]
                weight = token.prominence * (1 + token.seconds + (words.bare[i] in self._gestured))
                if weight >= best and weight:
                    best, focus = weight, token_of[i]
        return focus

    def _items(self, words: Words) -> list[int]:
        """The last word of each item of "tea, coffee or juice". The first item may lie in the clause before."""
        bare = words.bare
        if COMMA not in bare[MARGIN - 1 :]:
            return []
        for joiner in words.find(_JOINERS):
            last = self._item_end(bare, joiner + 1)
            end = joiner - 1 - (bare[joiner - 1] == COMMA)
            ends = []
            while last and end >= MARGIN and (start := self._item_start(bare, end)):
                ends.append(end)
                end = start - 2
            if last and ends and bare[end] not in self._function and bare[end] not in self._not_items:
                return [i for i in (end, *reversed(ends), last) if i >= MARGIN]
        return []

    def _item_start(self, bare: list[str], end: int) -> int | None:
        """Where the short item that ends here starts, if a comma comes before it."""
        for i in range(end, end - MAX_ITEM_WORDS, -1):
            if not self._in_item(bare[i]):
                break
            if bare[i - 1] == COMMA:
                return i
        return None

    def _item_end(self, bare: list[str], start: int) -> int | None:
        end = start
        while end < start + MAX_ITEM_WORDS and self._in_item(bare[end]):
            end += 1
        return end - 1 if end > start and bare[end - 1] not in PAUSES else None

    def _in_item(self, word: str) -> bool:
        return word in self._in_items or (word not in self._function and word not in self._not_items)
