"""Keeps playful gestures out of bad news, and praise out of questions."""

from agent.language.intents import NOT_HANDS, Clause, Intent
from agent.language.tables import Classes

GRAVE = 0.8  # the strength of a frown from which the rest of the utterance is sober, and not only its sentence
CARRIED_FROWN = 0.5  # the strength of the frown in the clauses that follow


class Mood:
    """Follows the mood of one utterance. A frown, from `phrases.csv` or from a tag such as `[sad]`, marks bad news."""

    def __init__(self, classes: Classes) -> None:
        self._playful = classes["playful_gesture"]
        self._praise = classes["praising_gesture"]
        self._sober = classes["sober_gesture"]
        self._grave = False
        self._bad_sentence = False

    def temper(self, clause: Clause) -> None:
        """Takes out the clause's intents that would jar. What a tag asks for stays."""
        frowns = [intent for intent in clause.intents if intent.name == "frown"]
        self._grave = self._grave or any(frown.strength >= GRAVE and not frown.forced for frown in frowns)
        self._bad_sentence = bool(frowns) or (self._bad_sentence and not clause.opens_sentence)
        asks = "?" in clause.tokens[-1].text[-3:]
        if self._grave or self._bad_sentence or asks:
            clause.intents = [intent for intent in clause.intents if intent.forced or self._suits(intent, asks)]
        if (self._grave or self._bad_sentence) and not frowns:
            clause.intents.append(Intent("face", "frown", 0, strength=CARRIED_FROWN))

    def _suits(self, intent: Intent, asks: bool) -> bool:
        if asks and intent.name in self._praise:
            return False
        if self._grave and intent.kind not in NOT_HANDS:
            return intent.name in self._sober
        return not ((self._grave or self._bad_sentence) and intent.name in self._playful)
