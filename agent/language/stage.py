"""Stage directions, such as `*waves*`, `(laughs)` and `[happy]`: how they differ from emphasis, and what is acted."""

import re
from pathlib import Path

from agent.language.cues import Cue, Cues
from agent.language.tables import Classes, PhraseTable, layers, spellings

MAX_MANNER_WORDS = 4  # a longer parenthesis that starts with a manner is part of the text
_WORD = re.compile(r"[^\W\d_]+")
_COUNT = re.compile(r"\d(?![\d.]* ?(?:m?s|sec|seconds?)\Z)")  # any number but that of "pauses for 2 seconds"
_LOOKS_LIKE_ONE = re.compile(r"[a-z]{2,}(?:[^su]s|sses|ing|ly)")  # "adjusts", "whispering", "softly"
_SENTENCE_END = re.compile(r"(?:^|[.!?…\n])[^\w*_]*\Z")
_LAST_WORD = re.compile(r"([\w']+)\s*\Z")


class StageDirections:
    """In `stage.csv`, an action such as "sighs" is seldom meant to be said, but a manner such as "happy" may be."""

    def __init__(self, model: Path | None, classes: Classes, cues: Cues) -> None:
        self._cues = cues
        self._lead_ins = classes["stage_lead_in"]
        self._function = classes["function"]
        self._acts = PhraseTable[tuple[tuple[Cue, ...], bool]]()  # each with whether it is an action
        for row, shipped in layers(model, "stage.csv", ("gesture",), ("actions", "manners")):
            acts = cues.of_row(row, shipped)
            for column in ("actions", "manners"):
                for phrase, _ in spellings(row, column, classes):
                    self._acts.add(phrase, (acts, column == "actions"))

    def find(self, source: str, before: str, following: str) -> list[Cue] | None:
        """What to act for `source`, which has its brackets or marks, or None if it is to be said."""
        content = source.strip("*_[]() ")
        words = _WORD.findall(content.lower())
        if not words or _COUNT.search(content) or before[-1:].isalnum():
            return None
        first = next((i for i, word in enumerate(words) if not self._leads_in(words, i)), 0)
        listed = self._acts.at(words, first)
        is_action = any(action for _, (_, action) in listed[:1])
        guessed = content.islower() and words[0] not in self._function and bool(_LOOKS_LIKE_ONE.fullmatch(words[0]))
        starts_sentence = bool(_SENTENCE_END.search(before))
        sentence_goes_on = bool(re.match(r"[ \t]*[a-z\d,.:;!?'-]", following))
        stands_apart = starts_sentence and (content[0].islower() or not sentence_goes_on)
        if source[0] == "[":
            silent = bool(listed) or (stands_apart and guessed)
        elif source[0] == "(":
            silent = is_action or (stands_apart and bool(listed) and len(words) <= MAX_MANNER_WORDS)
        elif source[1] == "*":  # bold, which with a capital is a heading or the name of a button
            silent = is_action and content[0].islower() and (starts_sentence or not sentence_goes_on)
        else:
            previous = _LAST_WORD.search(before.lower())
            in_grammar = previous is not None and previous[1] in self._function and sentence_goes_on
            interjected = is_action and content[0].islower() and not in_grammar
            silent = interjected or (stands_apart and (is_action or guessed or (bool(listed) and content.islower())))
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
            acts += [cue] if cue else next((cues for _, (cues, _) in self._acts.at(words, i)), ())
        return [cue for i, cue in enumerate(acts) if cue not in acts[:i]]

    def _leads_in(self, words: list[str], i: int) -> bool:
        """As "a long" does in "a long pause", and "gently" in "gently nods"."""
        return (words[i] in self._lead_ins or words[i].endswith("ly")) and i + 1 < len(words)
