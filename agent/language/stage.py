"""Stage directions, such as `*waves*`, `(laughs)` and `[happy]`: how they differ from emphasis, and what is acted."""

import re
from pathlib import Path

from agent.language.cues import Cue, Cues
from agent.language.tables import Classes, layers, spellings

MAX_PHRASE_WORDS = 4
_WORD = re.compile(r"[^\W\d_]+")
_LOOKS_LIKE_ONE = re.compile(r"[a-z]{2,}(?:[^su]s|sses|ing|ly)")  # "adjusts", "whispering", "softly"
_SENTENCE_END = re.compile(r"(?:^|[.!?…\n])[^\w*_]*\Z")
_LAST_WORD = re.compile(r"([\w']+)\s*\Z")


class StageDirections:
    """In `stage.csv`, an action such as "sighs" is seldom meant to be said, but a manner such as "happy" may be."""

    def __init__(self, model: Path | None, classes: Classes, cues: Cues) -> None:
        self._cues = cues
        self._lead_ins = classes["stage_lead_in"]
        self._function = classes["function"]
        self._acts: dict[tuple[str, ...], tuple[Cue, ...]] = {}
        self._actions: set[tuple[str, ...]] = set()
        for row, shipped in layers(model, "stage.csv", ("gesture",), ("actions", "manners")):
            acts = cues.of_row(row, shipped)
            for column in ("actions", "manners"):
                for phrase, _ in spellings(row, column, classes):
                    self._acts.setdefault(phrase, acts)
                    if column == "actions":
                        self._actions.add(phrase)

    def find(self, source: str, before: str, following: str) -> list[Cue] | None:
        """What to act for `source`, which has its brackets or marks, or None if it is to be said."""
        content = source.strip("*_[]() ")
        words = _WORD.findall(content.lower())
        if not words or any(map(str.isdigit, content)) or before[-1:].isalnum():
            return None
        first = next((i for i, word in enumerate(words) if not self._leads_in(words, i)), 0)
        phrase = self._phrase_at(words, first)
        is_action = phrase in self._actions
        guessed = content.islower() and words[0] not in self._function and bool(_LOOKS_LIKE_ONE.fullmatch(words[0]))
        starts_sentence = bool(_SENTENCE_END.search(before))
        sentence_goes_on = bool(re.match(r"[ \t]*[a-z\d,.:;!?'-]", following))
        stands_apart = starts_sentence and (content[0].islower() or not sentence_goes_on)
        if source[0] == "[":
            silent = bool(phrase) or (stands_apart and guessed)
        elif source[0] == "(":
            silent = is_action or (stands_apart and bool(phrase) and len(words) <= MAX_PHRASE_WORDS)
        elif source[1] == "*":  # bold, which with a capital is a heading or the name of a button
            silent = is_action and content[0].islower() and (starts_sentence or not sentence_goes_on)
        else:
            previous = _LAST_WORD.search(before.lower())
            in_grammar = previous is not None and previous[1] in self._function and sentence_goes_on
            interjected = is_action and content[0].islower() and not in_grammar
            silent = interjected or (stands_apart and (is_action or guessed or (bool(phrase) and content.islower())))
        return self.acted(content) if silent else None

    def acted(self, content: str) -> list[Cue]:
        """Everything in a direction that the agent can do, as in "smiles and points to the left"."""
        words = _WORD.findall(content.lower())
        acts: list[Cue] = []
        for i, word in enumerate(words):
            if word in ("not", "no", "without", "t"):
                break
            aimed = word in ("points", "pointing", "gestures", "looks", "glances")
            verb = "look" if word in ("looks", "glances") else "point"
            cue = self._cues.find(" ".join([verb, *words[i + 1 :]])) if aimed and words[i + 1 :] else None
            acts += [cue] if cue else self._acts.get(self._phrase_at(words, i), ())
        return [cue for i, cue in enumerate(acts) if cue not in acts[:i]]

    def _leads_in(self, words: list[str], i: int) -> bool:
        """As "a long" does in "a long pause", and "gently" in "gently nods"."""
        return (words[i] in self._lead_ins or words[i].endswith("ly")) and i + 1 < len(words)

    def _phrase_at(self, words: list[str], start: int) -> tuple[str, ...]:
        """The longest phrase of the table that starts here, which is empty if there is none."""
        phrases = (tuple(words[start : start + length]) for length in range(MAX_PHRASE_WORDS, 0, -1))
        return next((phrase for phrase in phrases if phrase in self._acts), ())
