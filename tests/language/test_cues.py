import pytest

from agent.messages.gestures import Referent


def spoken(language, text):
    return "".join(clause.text for clause in language.reader().feed(text, False))


@pytest.mark.parametrize(
    ("text", "plain", "word"),
    [
        ("[wave] Nice day.", "Nice day.", "Nice"),
        ("A [wave] nice day.", "A nice day.", "nice"),
        ("A [Wave]nice day.", "A nice day.", "nice"),
        ("A nice day [wave].", "A nice day.", "day."),
        ("Nice.[wave] A day.", "Nice. A day.", "A"),
        ("Nice. [wave]\nA day.", "Nice. \nA day.", "A"),
        ("A nice day. [wave]", "A nice day. ", None),
    ],
)
def test_a_tag_is_not_spoken_and_goes_with_the_next_word(language, read, text, plain, word):
    assert spoken(language, text) == plain
    assert [(at, intent.name) for at, intent in read(text) if intent.forced] == [(word, "wave")]


@pytest.mark.parametrize(
    "text", ["See [1] and [sic].", "[point taken] Yes", "[wave](https://a.org)", "[draw near] a ["]
)
def test_other_bracketed_text_stays_text(language, read, text):
    assert spoken(language, text) == text
    assert not any(intent.forced for _, intent in read(text))


def test_tags_name_directions_shapes_things_and_the_head(read):
    found = [intent for _, intent in read("[point up left] a [draw arch] b [draw ball] c [Thumbs-Up] d")]
    assert found[0].direction == pytest.approx((0.707, 0.707, 0), abs=0.001)
    assert [found[1].referent.shape, found[2].referent.shape, found[3].name] == ["arch", "round3d", "thumbs_up"]
    assert [intent.name for _, intent in read("[nod] a [shake] b", head=True) if intent.forced] == ["nod", "shake"]


def test_a_tag_replaces_its_words_own_gesture_and_still_forbids_it(language, read):
    assert [intent.name for _, intent in read("Turn [shrug] left.")] == ["shrug"]
    assert "left." not in dict(read("Turn [still] left.") + read("Turn [still] left.", head=True))
    assert [token.still for token in language.reader().feed("Turn [still] left.", False)[0].tokens] == [False, True]


def test_the_listeners_left_is_mirrored_but_a_landmark_is_not(read):
    landmarks = {"Town Hall": Referent(name="Town Hall", shape="U", position=(3, 0, 4))}
    found = read("[point left] a [point at the town hall] b", listener=True, landmarks=landmarks)
    assert [intent.direction for _, intent in found] == [(-1, 0, 0), (0.6, 0, 0.8)]


def test_a_tag_within_a_phrase_settles_the_phrases_gesture(read):
    assert read("[still] Turn left.") == read("See [still] the round window.") == []
    assert [intent.referent.shape for _, intent in read("A [draw arch] wooden door.")] == ["arch"]
    assert [intent.name for _, intent in read("[nod] The round window.")] == ["thing"]
