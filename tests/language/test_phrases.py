import csv

import pytest

from agent import models


@pytest.mark.parametrize(
    ("text", "word", "name"),
    [
        ("Hello there!", "Hello", "wave"),
        ("I don't know.", "know.", "shrug"),
        ("Well done!", "done!", "thumbs_up"),
        ("She pushed it.", "pushed", "push"),
        ("Keep stirring.", "stirring.", "stir"),
        ("It grew fast.", "grew", "grow"),
        ("There are three reasons.", "three", "three"),
        ("On the other hand, it works.", "other", "contrast_b"),
        ("It was years ago.", "ago.", "earlier"),
        ("Come back tomorrow.", "tomorrow.", "later"),
        ("This is for you.", "you.", "you"),
        ("Walk through the park.", "through", "through"),
        ("Is the weather fine?", "weather", "question"),
    ],
)
def test_words_call_for_their_gestures(read, text, word, name):
    assert (word, name) in [(at, intent.name) for at, intent in read(text)]


@pytest.mark.parametrize(
    ("text", "name"),
    [
        ("It is close to the park.", "close"),
        ("Wait at the bus stop.", "stop"),
        ("It costs three hundred euros.", "three"),
        ("We meet at 3:30.", "three"),
        ("It is not perfect.", "ok"),
        ("Thanks to the rain, it grew.", "hand_on_heart"),
        ("The press was there.", "press"),
    ],
)
def test_other_senses_do_not(read, text, name):
    assert name not in [intent.name for _, intent in read(text)]


def test_a_negation_shakes_the_head_and_is_held_through_its_scope(read):
    [negation] = [intent for _, intent in read("It never rains here, sadly.") if intent.name == "negate"]
    assert (negation.word, negation.until) == (1, 3)
    assert ("never", "shake") in [(word, intent.name) for word, intent in read("It never rains.", head=True)]


def test_the_items_of_a_list_are_marked_and_an_aside_is_not(read):
    assert [word for word, intent in read("Try tea, hot milk or juice.") if intent.name == "list"] == [
        "tea,",
        "milk",
        "juice.",
    ]
    for text in (
        "Well, yes, and then some.",
        "Turn it to low, cover the pan, and let it rest.",
        "In May, a cat and a dog came.",
    ):
        assert "list" not in [intent.name for _, intent in read(text)]


def test_every_shipped_row_names_a_gesture_that_exists(language):
    with (models.SHIPPED / "language/phrases.csv").open(encoding="utf-8") as file:
        names = {name.strip() for row in csv.DictReader(file) for name in row["gesture"].split("+")}
    assert {name for name in names if not language.cues.find(name)} == {"none"}
