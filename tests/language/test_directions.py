from pathlib import Path

import pytest

OTHER_SENSES = (Path(__file__).parents[2] / "benchmarks/texts/other_senses.txt").read_text().splitlines()
WAYS = {(1, 0, 0): "left", (-1, 0, 0): "right", (0, 1, 0): "up", (0, -1, 0): "down", (0, 0, 1): "ahead"}
WAYS[0, 0, -1] = "behind"


def ways(intents):
    return [WAYS[intent.direction] for _, intent in intents if intent.direction]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Turn left at the church.", "left"),
        ("Take the second right.", "right"),
        ("Make a sharp left.", "left"),
        ("Turn 90 degrees right.", "right"),
        ("It is on your right-hand side.", "right"),
        ("The door on the left is open.", "left"),
        ("Go right.", "right"),
        ("Turn right here.", "right"),
        ("Walk to the hall, then left, then right.", "left right"),
        ("Go in and take the right door.", "right"),
        ("Left, then right, then straight on.", "left right ahead"),
        ("The cafe is right of the station.", "right"),
        ("Turn the lights off right after you leave.", ""),
        ("Nothing is left of the cake.", ""),
        ("Look left and right.", "left right"),
        ("Raise your left arm.", "left"),
        ("TURN LEFT", "left"),
        ("Go **left**.", "left"),
        ("Wait by the stairs.Turn left.", "left"),
        ("Go up the two flights of stairs.", "up"),
        ("Take the lift down.", "down"),
        ("Walk down the hall.", "ahead"),
        ("The toilets are downstairs.", "down"),
        ("Look up!", "up"),
        ("Go straight ahead.", "ahead"),
        ("The exit is behind you.", "behind"),
        ("Don't turn left.", ""),
        ("Never give up.", ""),
        ("Walk up to the desk.", ""),
        ("Look up the word, and write it down.", ""),
    ],
)
def test_directions_are_pointed_at(read, text, expected):
    assert ways(read(text)) == expected.split()


def test_other_senses_of_left_and_right_point_nowhere(read):
    assert [text for text in OTHER_SENSES if {"left", "right"} & set(ways(read(text)))] == []


def test_a_corner_is_pointed_at_once_and_diagonally(read):
    [(x, y, _)] = [intent.direction for _, intent in read("It is in the top right corner.") if intent.direction]
    assert x < 0 < y


def test_the_listeners_left_is_the_speakers_right_for_the_eyes_too(read):
    assert ways(read("Go up the stairs and turn left.", listener=True)) == ["up", "right"]
    assert ways(read("Turn left.", head=True, listener=True)) == ["right"]


def test_a_doubtful_side_is_a_direction_only_near_a_route(read):
    assert ways(read("Go into the hall. It is the right door.")) == ["right"]
    assert ways(read("Go into the hall. Relax. Sit. Think. It is the right door.")) == []


@pytest.mark.parametrize(
    ("text", "names"),
    [
        ("It is behind the old church.", ["beyond"]),
        ("Look behind it.", ["beyond"]),
        ("She is the force behind the project.", []),
        ("The funding behind this plan ran out.", []),
        ("We fell behind.", []),
    ],
)
def test_behind_something_else_is_not_behind_the_speaker(read, text, names):
    assert [intent.name for word, intent in read(text) if word.startswith("behind")] == names


@pytest.mark.parametrize(
    ("whom", "listener", "ahead"), [("you", False, False), ("you", True, True), ("me", True, False)]
)
def test_behind_you_follows_the_perspective(read, whom, listener, ahead):
    [direction] = [i.direction for _, i in read(f"It is behind {whom}.", listener=listener) if i.direction]
    assert (direction[2] > 0) == ahead


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Left at the lights, right at the pub.", "left right"),
        ("Swipe right to accept or left to decline.", "right left"),
        ("Left at the altar, she wept.", ""),
        ("In politics he leans left, but his brother is on the right.", ""),
        ("For the election, go down the hall and turn left.", "ahead left"),
    ],
)
def test_the_rest_of_the_text_settles_a_doubtful_side(read, text, expected):
    assert ways(read(text)) == expected.split()
