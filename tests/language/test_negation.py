import pytest

SHOWS_NOTHING_ELSE = {"negate", "negate_wag", "offer", "list", "me", "you", "we", "question", "contrast_b"}


def shown(read, text):
    return [
        {(1, 0, 0): "left", (-1, 0, 0): "right", (0, 1, 0): "up"}.get(intent.direction, intent.name)
        for _, intent in read(text)
        if intent.name not in SHOWS_NOTHING_ELSE and intent.strength >= 0.5
    ]


@pytest.mark.parametrize(
    "text",
    [
        "That is not really a great idea.",
        "I would never say it is perfect.",
        "You must not go upstairs tonight.",
        "Don't ever take a right there.",
        "Do **not** shake the bottle.",
        "Do not, for any reason, turn left.",
        "Don't push, pull or twist the lever.",
        "Relax and don't turn left.",
        "Turning left is forbidden.",
        "Pressing the button won't help.",
        "Stop stirring the sauce.",
        "Avoid going upstairs.",
        "A sign keeps guests from going upstairs.",
        "You needn't shake the jar.",
        "It is too late to turn right.",
        "You should have turned left.",
        "Going upstairs would take all day.",
        "Turning left is out of the question.",
        "The last thing we need is to shake the jar.",
        "Steer clear of the door on your left.",
        "They were supposed to turn right.",
        "She denies pressing the button.",
        "Never, ever shake the jar.",
        "You must not (I mean it) go upstairs.",
        "Use any door but the left one.",
        "You may sit anywhere other than upstairs.",
        "What not to do:\n- Open the lid.\n- Go upstairs.",
        "There isn't a tall round tower.",
        "Don't " + "really " * 35 + "turn left.",
    ],
)
def test_what_is_denied_is_not_shown(read, text):
    assert shown(read, text) == []


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("The desk is not on the right, it is on the left.", ["left"]),
        ("Don't turn left but turn right.", ["right"]),
        ("Turn right, not left.", ["right"]),
        ("Don't run. Go upstairs.", ["up"]),
        ("Don't forget to turn left.", ["left"]),
        ("Why not go upstairs?", ["up"]),
        ("Hanging on your left is a map.", ["left"]),
        ("You are supposed to turn right.", ["right"]),
        ("Don't sit anywhere except upstairs.", ["up"]),
        ("No we don't, the shop is on your left.", ["left"]),
        ("I think not, so turn left.", ["left"]),
        ("No, turn left.", ["left"]),
        ("You should have a door on your left.", ["left"]),
        ("Never:\n- Turn right.\n\nAlways:\n- Turn left.", ["left"]),
    ],
)
def test_what_lies_outside_the_scope_is_shown(read, text, expected):
    assert shown(read, text) == expected


@pytest.mark.parametrize(
    "text", ["Don't hesitate to call.", "We don't charge for that.", "No problem.", "Don't worry.", "No, that's fine."]
)
def test_reassurance_is_no_refusal(read, text):
    names = [intent.name for _, intent in read(text) + read(text, head=True)]
    assert not [name for name in names if name == "shake" or name.startswith("negate")]


@pytest.mark.parametrize(
    ("text", "name"),
    [("I can't help with that.", "negate"), ("Don't touch it.", "negate_wag"), ("Absolutely not.", "negate_wide")],
)
def test_a_refusal_has_a_form_that_suits_it(read, text, name):
    assert name in [intent.name for _, intent in read(text)]
