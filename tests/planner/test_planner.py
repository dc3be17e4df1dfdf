"""Styles, stances and discourse."""

import gc
import tracemalloc
from collections import Counter
from itertools import product

import pytest
from hypothesis import example, given
from hypothesis import strategies as st

from agent.errors import MessageError, UserError
from agent.messages.gestures import Referent, Request
from agent.messages.wire import to_json
from agent.planner import base
from agent.planner import floor as limits
from agent.planner.planner import Planner
from agent.planner.stance import User

WINDOW = {"name": "window", "shape": "round2d", "subparts": False, "symmetry": "round", "main_axis": "none"}
HALL = {"shape": "U", "subparts": True, "symmetry": "mirror", "main_axis": "x"}
NEW = {"thematization": "rheme", "information_state": "private"}
CLASSES = {"positive": (0.6, 0.7), "agitated": (0.7, -0.7), "subdued": (-0.6, -0.3)}


def choices(gesture):
    return gesture.technique, gesture.handedness, gesture.handshape


def size(gesture):
    heights = [waypoint.position[1] for waypoint in gesture.strokes["right"]]
    return max(heights) - min(heights)


@pytest.mark.parametrize(
    ("referent", "goal", "speaker", "expected"),
    [
        (WINDOW, "construct", "sketcher", ("drawing", "rh", "ASL-G")),
        (WINDOW, "construct", "modeller", ("posturing", "rh", "ASL-O")),
        (WINDOW, "construct", "builder", ("posturing", "2h", "ASL-C")),
        (WINDOW, "construct", "reserved", (None, None, None)),
        (HALL, "description", "sketcher", ("drawing", "2h", "ASL-G")),
        (HALL, "description", "reserved", ("drawing", "rh", "ASL-G")),
        (HALL, "description", "builder", ("shaping", "2h", "ASL-C")),
        (HALL, "description", "sculptor", ("shaping", "2h", "ASL-5")),
    ],
)
def test_the_styles_make_the_papers_examples(plan, referent, goal, speaker, expected):
    for stated in (referent | {"position": [0, 2, 6]}, referent["shape"]):
        assert choices(plan(stated, speaker=speaker, discourse=NEW | {"goal": goal})) == expected


def test_the_average_style_is_fitted_to_the_published_rates(shipped):
    network = shipped.styles.network("average")
    assert network.posterior("gesture", {})["true"] == pytest.approx(288 / 473, abs=0.01)
    hands = network.posterior("handedness", {"gesture": "true"})
    assert hands == pytest.approx({"2h": 0.566, "rh": 0.286, "lh": 0.148}, abs=0.01)


def test_no_gesture_has_a_null_form_and_still_all_four_posteriors(plan, request_for):
    switched_off = Planner(gestures=False).plan(request_for("U", evidence={"technique": "drawing"}))
    for gesture in (plan("U", evidence={"gesture": False}), switched_off):
        assert (gesture.gesture, gesture.strokes) == (False, {})
        assert {*choices(gesture), gesture.movement_direction, gesture.timing} == {None}
        assert [sum(posterior.values()) for posterior in gesture.why.posteriors.values()] == pytest.approx([1] * 4)


def test_sampling_follows_the_posterior_and_the_seed(plan, request_for):
    drawn = [plan("longish", mode="sample", seed=seed, evidence={"gesture": True}) for seed in range(3000)]
    shares = {name: count / 3000 for name, count in Counter(gesture.technique for gesture in drawn).items()}
    assert shares == pytest.approx(drawn[0].why.posteriors["technique"], abs=0.025)
    assert plan("longish", mode="sample", seed=5, evidence={"gesture": True}) == drawn[5]

    def unseeded(seed):
        planner = Planner(seed=seed)
        return [planner.plan(request_for("box", mode="sample")) for _ in range(20)]

    assert unseeded(1) == unseeded(1) != unseeded(2)


def test_changing_a_reply_changes_no_later_one(plan):
    first = plan("round2d")
    before = to_json(first)
    for part in (*first.why.posteriors.values(), first.why.rules, first.movement_direction, first.strokes["right"]):
        part.clear()
    assert to_json(plan("round2d")) == before


def test_a_stance_changes_the_manner_and_never_what_is_depicted(plan, shipped):
    for shape, speaker in product(shipped.styles.states["shape"], ("average", "builder", "sketcher")):
        made = [plan(shape, User("ann", stance=stance), speaker=speaker) for stance in ("calming", "gentle", "lively")]
        neutral = plan(shape, speaker=speaker)
        made.insert(2, neutral)
        assert {(*choices(g), g.palm_orientation, *g.movement_direction) for g in made} == {
            (*choices(neutral), neutral.palm_orientation, *neutral.movement_direction)
        }
        ends = [gesture.timing.end for gesture in made]
        assert ends == sorted(set(ends), reverse=True)
    assert size(plan("round2d", stance="lively")) > 1.4 * size(
        plan("round2d", User("ann", stance="lively"), stance="calming")
    )


@pytest.mark.parametrize(
    ("probabilities", "stance"),
    [
        ((0.55, 0.45, 0), "lively"),
        ((0.25, 0.55, 0.2), "calming"),
        ((0, 0.45, 0.55), "gentle"),
        ((0.45, 0.3, 0.25), "neutral"),
    ],
)
def test_the_stance_has_the_best_expected_utility(shipped, probabilities, stance):
    assert shipped.stances.chooser(CLASSES)(dict(zip(CLASSES, probabilities, strict=True))) == stance


def test_the_utilities_serve_other_classes_and_a_labs_own_stance(shipped, edited, request_for):
    choose = shipped.stances.chooser(CLASSES | {"calm": (-0.2, 0)})
    assert choose({"positive": 0.2, "agitated": 0.2, "subdued": 0.3, "calm": 0.3}) == "gentle"
    edited("stances.csv", "lively,", "Playful,1.3,1.5,1,1,2\nlively,")
    planner = Planner(edited("utilities.csv", "gentle,lively", "gentle,playful"))
    assert planner.stances.chooser(CLASSES)({"positive": 1, "agitated": 0, "subdued": 0}) == "playful"
    assert planner.plan(request_for("box", stance="Playful")).expressivity.speed == 1.5


def test_the_class_neutral_gives_the_neutral_stance_with_or_without_its_row(shipped, edited):
    without = Planner(edited("utilities.csv", "0,0,0,-1.1,-1.1,-1.1,neutral\n", ""))
    for planner in (shipped, without):
        choose = planner.stances.chooser(CLASSES | {"neutral": (0, 0)})
        assert choose({"positive": 0.05, "agitated": 0.05, "subdued": 0.3, "neutral": 0.6}) == "neutral"
        assert choose({"positive": 0.05, "agitated": 0.05, "subdued": 0.6, "neutral": 0.3}) == "gentle"


def test_a_referent_of_unknown_shape_is_never_depicted(plan):
    assert not plan({}, text="I am so sorry.").gesture
    assert not any(plan({"name": "idea"}, mode="sample", seed=seed).gesture for seed in range(20))
    placed = [plan({"position": [1, 0, 6]}, mode="sample", seed=seed) for seed in range(40)]
    assert {gesture.technique for gesture in placed} == {None, "indexing", "placing"}
    assert plan({"position": [0, 6, 1]}).technique == "indexing"
    assert plan({"extents": [9, 1, 1]}).technique == "shaping"


def test_configure_changes_all_that_it_names_or_nothing(request_for):
    planner = Planner()
    with pytest.raises(MessageError, match="`speaker` is 'buidler'"):
        planner.configure(speaker="buidler", gestures=False)
    assert planner.plan(request_for("box")).gesture
    planner.configure(speaker="Builder")
    planner.configure(gestures=False)
    gesture = planner.plan(request_for("box"))
    assert (gesture.speaker, gesture.gesture, planner.align) == ("builder", False, False)


def test_the_agent_can_align_with_the_user(request_for):
    request, brisk = request_for("round2d"), User("ann", extent=1.44, tempo=1.44)
    aligned, plain = Planner(align=True).plan(request, brisk), Planner().plan(request, brisk)
    assert size(aligned) == pytest.approx(1.2 * size(plain), rel=0.02)
    assert aligned.timing.end == pytest.approx(plain.timing.end / 1.2, rel=0.01)


def test_a_repeated_referent_gets_fewer_smaller_simpler_gestures_until_a_reset(request_for):
    planner = Planner()
    request = request_for(WINDOW, conversation="c", discourse=NEW | {"goal": "construct"})
    told = [planner.plan(request) for _ in range(6)]
    rates = [gesture.why.posteriors["gesture"]["true"] for gesture in told]
    assert rates == pytest.approx([0.85, 0.69, 0.5, 0.43, 0.34, 0.3], abs=0.08)
    assert told[1].expressivity.extent < told[0].expressivity.extent
    assert (told[0].technique, told[2].technique, told[-1].gesture) == ("drawing", "posturing", False)
    assert told[1].why.evidence["last_technique"] == "drawing"
    assert planner.plan(request_for(WINDOW | {"name": "clock"}, conversation="c")).expressivity.extent == 1
    planner.reset("other")
    assert planner.plan(request) != told[0]
    planner.reset("c")
    assert planner.plan(request) == told[0]
    assert planner.plan(request, now=base.CONVERSATION_IDLE_S + 1) == told[0]


def test_a_preview_enters_the_history_only_when_it_is_performed(request_for):
    planner, request = Planner(), request_for(WINDOW, id="a", conversation="c", preview=True)
    first = planner.plan(request)
    assert planner.plan(request) == first == planner.perform("a", 1.0)
    assert planner.plan(request, now=1.0).why.evidence["last_gesture"] == "true"
    for forget in (lambda: planner.cancel("a"), lambda: planner.reset(None), lambda: planner.perform("a", 1.0)):
        planner.plan(request, now=1.0)
        forget()
        with pytest.raises(MessageError, match="no preview has the id 'a'"):
            planner.perform("a", 1.0)
    planner.plan(request, now=1.0)
    with pytest.raises(MessageError, match="no preview"):
        planner.perform("a", 2 + limits.PREVIEW_S)


@pytest.mark.parametrize(("field", "limit"), [("conversation", base.MAX_CONVERSATIONS), ("id", limits.MAX_PREVIEWS)])
def test_past_a_limit_comes_a_refusal_until_time_makes_room(field, limit):
    planner = Planner()
    requests = [Request(referent=Referent(), preview=field == "id", **{field: str(i)}) for i in range(limit + 1)]
    for request in requests[:-1]:
        planner.plan(request)
    with pytest.raises(MessageError, match=f"limit of {limit}"):
        planner.plan(requests[-1])
    assert planner.plan(requests[0]).why.posteriors
    assert planner.plan(requests[-1], now=1000.0).why.posteriors


def test_memory_is_flat_over_eight_hours_of_new_names(request):
    planner, blocks = Planner(), []
    own = [tracemalloc.Filter(True, pattern) for pattern in ("*agent?planner?*", __file__)]  # and no other thread's
    tracemalloc.start()
    request.addfinalizer(tracemalloc.stop)
    for second in range(0, 8 * 3600, 5):
        conversation = "endless" if second % 2 else f"visitor {second // 20}"
        referent = Referent(name=f"thing {second}", shape="box", position=(second % 7 - 3, 0, 5))
        asked = Request(id=second, referent=referent, conversation=conversation, preview=second % 3 == 0)
        planner.plan(asked, now=second)
        if second % 3600 == 0:
            gc.collect()
            blocks.append(len(tracemalloc.take_snapshot().filter_traces(own).traces))
    assert blocks[1] > 0
    assert blocks[-1] - blocks[1] < 500


numbers = st.sampled_from([0, 5e-324, 1e-9, 1, 1e7]) | st.floats(0, 100)
extents, places = st.tuples(numbers, numbers, numbers), st.tuples(*[numbers | numbers.map(lambda n: -n)] * 3)
trees = st.recursive(
    st.fixed_dictionaries({"extents": extents}, optional={"position": places, "profile": st.sampled_from("UL")}),
    lambda part: st.fixed_dictionaries({"parts": st.lists(part, max_size=3)}, optional={"extents": extents}),
)


@given(trees, st.sampled_from(["indexing", "placing", "shaping", "drawing"]), st.sampled_from(["rh", "2h"]))
@example({"extents": (1e-320, 0, 0), "parts": [{"extents": (1, 1, 1)}]}, "placing", "rh")
@example({"extents": (1e-320, 1e-320, 9), "profile": "pointed"}, "drawing", "rh")
@example({"extents": (0, 0, 5e-324)}, "shaping", "rh")
def test_any_tree_gets_a_finite_gesture_or_a_refusal(plan, tree, technique, handedness):
    try:
        gesture = plan({"idt": tree}, evidence={"technique": technique, "handedness": handedness})
    except MessageError as refusal:
        gesture = str(refusal)
    if isinstance(gesture, str):
        assert "no size" in gesture
    else:
        assert all(abs(value) < 0.75 for waypoint in gesture.strokes["right"] for value in waypoint.position)


@pytest.mark.parametrize(
    ("referent", "fields", "complaint"),
    [
        ("round", {}, "`referent.shape` is 'round': choose from round2d, round3d"),
        ("box", {"speaker": "buidler"}, "`speaker` is 'buidler': choose from average, sketcher"),
        ("box", {"stance": "angry"}, "`stance` is 'angry': choose from neutral, calming"),
        ("box", {"evidence": {"mood": "x"}}, "`evidence` has no variable 'mood': choose from .*technique"),
        ("box", {"evidence": {"technique": "waving"}}, "`evidence.technique` is 'waving': choose from indexing"),
    ],
)
def test_a_bad_value_is_refused_with_the_allowed_ones(plan, referent, fields, complaint):
    with pytest.raises(MessageError, match=complaint):
        plan(referent, **fields)


def test_habits_for_a_mistyped_speaker_are_pointed_out(edited, caplog):
    Planner(edited("habits.csv", "builder", "buidler"))
    assert "names speakers that the model lacks: buidler" in caplog.text


def test_a_lab_can_add_a_style(edited, request_for):
    added = "[speakers.leftie]\nhandedness = { always = { lh = 100 } }\n[speakers.sculptor]"
    planner = Planner(edited("styles.toml", "[speakers.sculptor]", added), speaker="leftie")
    assert planner.plan(request_for("box")).handedness == "lh"


@pytest.mark.parametrize(
    ("name", "old", "new", "complaint"),
    [
        ("styles.toml", "shape=L", "shape=Z", "speakers.average.handedness.*`shape` is 'Z': choose from round2d"),
        ("styles.toml", '"thematization=theme"', '"technique=drawing"', "with a variable from subparts"),
        ("styles.toml", "version = 1", "version = 2", "`version`.*choose from 1"),
        ("styles.toml", "version = 1", "version 1", "line 6"),
        ("stances.csv", "lively,1.25", "lively,3", "line 5: `extent` is 3: give a number from 0.5 to 1.3"),
        ("habits.csv", "0.7,", "3,", "line 2: `both` is 3: give a number from 0 to 1"),
        ("habits.csv", "left", "middle", "`hand` is 'middle': choose from left, right"),
        ("habits.csv", "average", "usual", "has no `average` speaker"),
        ("utilities.csv", "calming", "soothing", "unknown column `soothing`"),
    ],
)
def test_a_bad_data_file_is_refused_with_its_place(edited, name, old, new, complaint):
    with pytest.raises(UserError, match=complaint):
        Planner(edited(name, old, new))


def test_a_shape_is_read_in_any_case(plan):
    assert plan("Round2D") == plan("round2d")
    tree = {"profile": "U", "extents": [9, 2, 7], "heading": 90}
    assert plan({"shape": "u", "idt": tree}) == plan({"idt": tree})
