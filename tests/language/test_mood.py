import pytest

from agent.planner.planner import Planner


def names(read, text):
    return {intent.name for _, intent in read(text)}


def test_after_grave_news_only_sober_gestures_and_directions_remain(read):
    rest = "Well done for calling. Go through the round door on your left."
    assert {"thumbs_up", "through", "thing", "point"} <= names(read, rest)
    assert names(read, f"She passed away. {rest}") & {"thumbs_up", "through", "thing", "point"} == {"point"}


def test_a_setback_sobers_only_its_own_sentence(read):
    assert "bounce" not in names(read, "Unfortunately the ball bounced.")
    assert "bounce" in names(read, "Unfortunately it rained. The ball bounced.")


def test_praise_in_a_question_is_no_praise(read):
    assert "ok" in names(read, "It is perfect.") - names(read, "So it is perfect?")


@pytest.mark.parametrize(
    ("text", "kinds"),
    [
        ("Congratulations on that!", {"smile"}),
        ("I'm sorry for your loss. Thank you for calling.", {"frown"}),
        ("[sad] It rained.", {"frown"}),
        ("When does it start?", {"question"}),
        ("I am not glad.", set()),
    ],
)
def test_the_face_suits_the_words(text, kinds):
    assert {move.kind for move in Planner().say(text).face} - {"stress"} == kinds
