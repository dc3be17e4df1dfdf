"""Intents that come from how a sentence is built: lists, questions, and the point that a clause makes."""

import re
from collections.abc import Container

from agent.language.cues import Cue, Cues
from agent.language.intents import NOT_HANDS, Clause, Intent
from agent.language.tables import Classes
from agent.language.words import COMMA, MARGIN, Words

ITEM, QUESTION, POINT_MADE, GLANCE, CLOSING_NOD = 0.6, 0.6, 0.5, 0.4, 0.3  # strengths
MIN_POINT_WORDS = 5
MIN_GLANCE_WORDS = 8
# A list, in one letter for each word: `w` may end an item, `d` may stand within one, and `&` is "and" or "or".
# An item has an article only if the first has one, which leaves out "Without air, a feather and a hammer".
_LIST = re.compile("(?:w(?:,w[dw]?w?)+|dww?(?:,[dw]{0,2}w)+),?&[dw]{0,2}w")
_COUNTS = {"1": "one", "2": "two", "3": "three", "4": "four", "5": "five"}


class Structure:
    def __init__(self, classes: Classes, cues: Cues, gestured: Container[str]) -> None:
        """`gestured` are the words that people often gesture."""
        self._gestured = gestured
        self._roles = {
            **dict.fromkeys(classes["adjective"], "a"),
            **dict.fromkeys(classes["function"] | classes["verb"] | classes["aside"], "-"),
            **dict.fromkeys(classes["determiner"] | {"of"}, "d"),
            **{COMMA: ",", "and": "&", "or": "&"},
        }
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
        if COMMA not in words.bare:
            return []
        roles = "".join([self._roles.get(word, "w") for word in words.bare])
        found = _LIST.search(roles.replace("a,", "--").replace("a", "w"))  # "a soft, dry cloth" is no list
        ends = [found.start() + last.start() for last in re.finditer("w(?![wd])", found[0])] if found else []
        return [i for i in ends if i >= MARGIN]
