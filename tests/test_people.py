from agent.messages.sensing import Emotion
from agent.people import STANCE_HOLD_S, Person


class Scripted:
    """Stands in for sensing: each "motion" is the reading that it gives."""

    name, refused = "ada", 0

    def __init__(self, label, evidence_s, positive):
        chances = {"positive": positive, "agitated": 1 - positive}
        fields = {"subject": "ada", "t": 0, "tracking": "ok", "activation": 0, "valence": 0}
        self.rows = [Emotion(label=label, probabilities=chances, evidence_s=evidence_s, **fields)]

    def feed(self, rows):
        return rows


def test_a_stance_holds_under_one_label_but_follows_a_change_of_label_at_once():
    person = Person(Scripted(None, 0, 0), 0, lambda chances: "lively" if chances["positive"] > 0.7 else "gentle", True)
    stances = []
    for reading in [
        ("positive", 10, 0.8),
        ("positive", 10 + STANCE_HOLD_S - 0.1, 0.6),
        ("positive", 10 + STANCE_HOLD_S, 0.6),
        ("neutral", 10 + STANCE_HOLD_S + 0.1, 0.8),
    ]:
        person.feed(Scripted(*reading), now=0)
        stances.append(person.stance)
    assert stances == ["lively", "lively", "gentle", "neutral"]
