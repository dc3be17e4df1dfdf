import pytest

from agent.messages.gestures import Referent


def things(intents):
    return [intent for _, intent in intents if intent.referent]


def test_the_lexicon_knows_the_shapes_of_three_thousand_nouns(language):
    assert len({noun.name for noun in language.lexicon.nouns.values() if noun.look.shape}) >= 3000


@pytest.mark.parametrize(
    ("text", "shape"),
    [
        ("I saw a ball.", "round3d"),
        ("She bought some knives.", "longish"),
        ("There is a hot air balloon.", "round3d"),
        ("Go past the round window.", "round2d"),
        ("It is a tall, round tower.", "cylinder"),
        ("It is a round stone.", "round3d"),
        ("Use a square plate.", "flat"),
        ("It is an L-shaped room.", "L"),
        ("It is a pear-shaped lamp.", "round3d"),
        ("It is a spherical contraption.", "round3d"),
        ("The table is round.", "round2d"),
        ("The building is shaped like a U.", "U"),
        ("It is a house in the shape of an L.", "L"),
        ("The tent is shaped like a giant ball.", "round3d"),
        ("Sit at the kitchen table.", "flat"),
        ("Check the back wheel.", "round2d"),
        ("I lost my key.", "longish"),
        ("There is a beachball.", "round3d"),
        ("The website shows a wooden table.", "flat"),
        ("It is a long, thin gadget.", "longish"),
    ],
)
def test_a_thing_has_the_shape_of_its_noun_unless_the_text_gives_another(read, text, shape):
    assert [intent.referent.shape for intent in things(read(text))] == [shape]


@pytest.mark.parametrize(
    "text",
    [
        "That is a key point.",
        "Patience is the key.",
        "On the other hand, it works.",
        "Shall I book a table?",
        "They ship it today.",
        "We have a mountain of debt.",
        "It was a window of opportunity.",
        "He has good table manners.",
        "Ask Mr. Bell.",
        "Wait at the bus stop.",
        "The chair said no.",
        "Keep left at the fork.",
        "There is no elevator.",
        "It is a star-shaped window.",
        "It is a contraption.",
        "Open the browser window.",
        "It is a round trip.",
        "It was a piece of cake.",
        "La table est dans le train.",
        "You could use a table for this.",
        "Give me a ring tomorrow.",
        "Export the data first. Then sort the table and close the window.",
        "There is a mirror.",
    ],
)
def test_what_is_figurative_absent_or_of_unknown_shape_is_not_drawn(read, text):
    assert things(read(text)) == []


@pytest.mark.parametrize(
    ("text", "axis", "metres"),
    [
        ("It is a table two metres wide.", 0, 2),
        ("The table is about 250 cm wide.", 0, 2.5),
        ("It is a two-metre-wide table.", 0, 2),
        ("Here is a table. It is half a metre wide.", 0, 0.5),
        ("It is a 100-foot tower.", 1, 30.48),
        ("The tower is three hundred metres tall.", 1, 300),
        ("The wall is one and a half metres high.", 1, 1.5),
        ("It is a four and a half metre pole.", 0, 4.5),
        ("It is a three hundred and twenty metre tower.", 1, 320),
        ("It is a 3 1/4 metre pole.", 0, 3.25),
        ("It is a one and three quarter metre pole.", 0, 1.75),
        ("The table is three quarters of a metre wide.", 0, 0.75),
        ("The wall is a metre and a half high.", 1, 1.5),
    ],
)
def test_a_stated_size_holds(read, text, axis, metres):
    assert things(read(text))[-1].referent.extents[axis] == pytest.approx(metres)


@pytest.mark.parametrize(
    ("size", "name"),
    [
        ("two millimetres wide", "tiny"),
        ("20 cm across", "narrow"),
        ("three metres wide", "wide"),
        ("40 m high", "tall"),
    ],
)
def test_the_size_of_an_unknown_thing_is_shown_by_its_amount(read, size, name):
    assert [intent.name for _, intent in read(f"The gizmo is {size}.")] == [name]


def test_a_width_does_not_replace_a_length(read):
    [table] = things(read("The table is two metres long and one metre wide."))
    assert table.referent.extents[::2] == pytest.approx((2, 1))


def test_adjectives_change_the_extents(read):
    plain, huge, tiny, tall, narrow = (
        things(read(f"It is a {word} box."))[0].referent.extents for word in ("", "huge", "tiny", "tall", "narrow")
    )
    assert all(small < usual < large for small, usual, large in zip(tiny, plain, huge, strict=True))
    assert tall[1] > 1.5 * max(tall[0], tall[2])
    assert narrow[0] < plain[0]
    assert narrow[1:] == plain[1:]
    width, _, depth = things(read("It is a long, narrow table."))[0].referent.extents
    assert width > 4 * depth


def test_one_gesture_shows_a_thing_with_its_size(read):
    assert [(word, intent.name) for word, intent in read("A huge round window!")] == [("window!", "thing")]


def test_a_thing_keeps_the_shape_that_it_was_given(read):
    found = things(read("There is a round window. Look at the window."))
    assert [(intent.referent.shape, intent.discourse.information_state) for intent in found] == [
        ("round2d", "private"),
        ("round2d", "shared"),
    ]
    assert found[1].strength < found[0].strength


def test_the_discourse_comes_from_the_sentence_and_the_conversation(read):
    church, tower = (intent.discourse for intent in things(read("The church has a tower.", mentioned={"church"})))
    assert (church.thematization, church.information_state) == ("theme", "shared")
    assert (tower.thematization, tower.information_state, tower.goal) == ("rheme", "private", "construct")
    assert things(read("The church is on the left."))[0].discourse.goal == "position"


def test_a_landmark_brings_its_own_referent_and_draws_the_eyes(read):
    landmark = Referent(name="Old Town Hall", shape="U", position=(0, 0, 9))
    options = {"landmarks": {"Old Town Hall": landmark}}
    [(word, intent)] = [found for found in read("That is the old town hall.", **options) if found[1].referent]
    assert (word, intent.referent) == ("hall.", landmark)
    assert (0, 0, 1) in [intent.direction for _, intent in read("That is the old town hall.", head=True, **options)]


def test_another_of_a_kind_that_was_mentioned_is_new(read):
    assert things(read("There is a church.", mentioned={"church"}))[0].discourse.information_state == "private"


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("bus_depot", "Meet at the bus depot."),
        ("St. Anne", "Meet at Saint Anne."),
        ("Queen\N{RIGHT SINGLE QUOTATION MARK}s Gate", "Meet at Queen's Gate."),
        ("R&D", "Meet at R & D."),
        ("The Mill-Pond", "Go to the U-shaped mill pond."),
        ("Rathaus", "Das ist das Rathaus."),
    ],
)
def test_a_landmark_is_found_under_any_punctuation_and_gets_one_gesture(read, name, text):
    landmark = Referent(name=name, shape="U")
    assert [intent.referent for intent in things(read(text, landmarks={name: landmark}))] == [landmark]
