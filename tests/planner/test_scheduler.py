"""Whether speech is performed as people perform it."""

import statistics
from itertools import combinations, pairwise

import numpy as np
import pytest

from agent.messages.utterances import Utterance, Word

ABSTRACT = (
    "Philosophers disagree about whether morality depends on culture. Their arguments involve subtle assumptions "
    "concerning language, although careful readers eventually discover considerable agreement among rival traditions. "
) * 3


@pytest.fixture(scope="module")
def performed(shipped, replies):
    return lambda **fields: [shipped.say(Utterance(text=text, **fields)) for text in replies]


def share(performances):
    """Of the speech, that lies within a gesture."""
    return statistics.fmean(
        any(gesture.timing.start <= time <= gesture.timing.end for gesture in performance.gestures)
        for performance in performances
        for time in np.arange(performance.words[0].start, performance.words[-1].end, 0.1)
    )


@pytest.mark.parametrize("stance", ["neutral", "calming", "lively"])
def test_strokes_land_on_their_words_and_leave_time_to_travel(performed, stance):
    for performance in performed(stance=stance):
        for gesture in performance.gestures:
            word, timing = performance.words[gesture.word], gesture.timing
            assert timing.stroke_start < word.end
            assert timing.stroke_end > word.start
            assert all(stroke[0].t == timing.stroke_start for stroke in gesture.strokes.values())
        assert all(b.timing.stroke_start - a.timing.stroke_end > 0.298 for a, b in pairwise(performance.gestures))


def test_depictive_gestures_start_and_last_within_the_quartiles_of_people(performed):
    made = [(g.timing, p.words[g.word]) for p in performed() for g in p.gestures if g.kind != "beat"]
    assert statistics.fmean(0.4 <= word.start - timing.start <= 0.88 for timing, word in made) > 0.75
    assert statistics.fmean(1.08 <= timing.end - timing.start <= 1.96 for timing, _ in made) > 0.75


def test_gestures_start_at_varied_times_and_depictions_earlier_than_emblems(shipped):
    def leads(tag):
        words = [Word("so", 2, 2.3)]
        said = [shipped.say(Utterance(text=f"[{tag}] so", words=words, mode="sample", seed=n)) for n in range(30)]
        return [2 - performance.gestures[0].timing.start for performance in said]

    drawn, waved = leads("draw arch"), leads("wave")
    assert statistics.stdev(drawn) > 0.05
    assert statistics.median(drawn) > statistics.median(waved) + 0.1


def test_a_direction_is_not_crowded_out_by_the_clause_before(shipped):
    said = shipped.say("Head north on Mill Road, bear right at the roundabout, go down the hill.")
    assert [gesture.text for gesture in said.gestures if gesture.name == "point"] == ["right", "down"]


def test_hands_stay_up_between_near_strokes_and_rest_between_far_ones(shipped):
    def pair(second_s):
        words = [Word("this", 1, 1.3), Word("that", second_s, second_s + 0.3)]
        first, second = shipped.say(Utterance(text="[ok] this [stop] that", words=words)).gestures
        return first.timing, second.timing

    first, second = pair(2.8)
    assert first.relax == second.start
    first, second = pair(5)
    assert first.end < second.start


def test_the_stronger_of_two_that_collide_stays(shipped):
    words = [Word(word, 1 + i / 10, 1.1 + i / 10) for i, word in enumerate(["push", "it", "to", "the", "left"])]
    assert shipped.say("Push it.").gestures[0].name == "push"
    assert [gesture.name for gesture in shipped.say(Utterance(text="Push it to the left", words=words)).gestures] == [
        "point"
    ]


def test_the_arms_take_part_in_about_two_thirds_of_any_speech(shipped, performed):
    assert 0.6 < share(performed()) < 0.85
    assert 0.55 < share([shipped.say(ABSTRACT)]) < 0.78


def test_speaker_and_stance_set_the_share(shipped):
    def of(**fields):
        return share([shipped.say(Utterance(text=ABSTRACT, **fields))])

    assert of(speaker="reserved") + 0.2 < of() < of(speaker="builder") - 0.1
    assert of(stance="calming") < of(stance="lively")


def test_no_two_beats_in_a_row_are_alike(shipped):
    gestures = shipped.say(Utterance(text=ABSTRACT * 6, speaker="builder")).gestures
    beats = [[w for stroke in g.strokes.values() for w in stroke] for g in gestures if g.kind == "beat"]
    same_form = [(a, b) for a, b in pairwise(beats) if [w.palm for w in a] == [w.palm for w in b]]
    assert 4 < len(same_form) < 0.7 * len(beats)
    assert all(np.linalg.norm(np.subtract(a[0].position, b[0].position)) > 0.03 for a, b in same_form)


def test_a_thing_that_loses_a_collision_counts_as_said_without_a_gesture(shipped):
    def last_gesture(gap_s):
        starts = {"The": 1, "round": 1.1, "window": 1.3, "so.": 1.3 + gap_s, "An": 9, "arched": 9.1, "door.": 9.4}
        words = [Word(word, start, start + 0.1) for word, start in starts.items()]
        said = shipped.say(Utterance(text="The round window [wave] so. An arched door.", words=words))
        return said.gestures[-1].why.evidence["last_gesture"]

    assert (last_gesture(0.1), last_gesture(3)) == ("false", "true")


def test_a_named_gesture_is_not_made_twice_in_a_row(shipped):
    names = [gesture.name for gesture in shipped.say("Push the first cart slowly, and afterwards push again.").gestures]
    assert "push" in names
    assert ("push", "push") not in pairwise(names)


def test_any_two_speakers_differ_visibly_in_one_sentence(shipped):
    def looks(speaker):
        text = "The garden is huge, and visitors generally appreciate its remarkable atmosphere."
        gestures = shipped.say(Utterance(text=text, speaker=speaker)).gestures
        return [g.handedness for g in gestures], gestures[0].expressivity

    for (hands, one), (other_hands, other) in combinations(map(looks, shipped.speakers), 2):
        assert hands != other_hands or max(abs(one.extent - other.extent), abs(one.speed - other.speed)) > 0.14


@pytest.mark.parametrize("text", ["[huge] so", "[beat] so", "[draw arch] so", "[wave] so"])
def test_a_stance_shapes_every_kind(shipped, text):
    calm, lively = (shipped.say(Utterance(text=text, stance=stance)).gestures[0] for stance in ("calming", "lively"))

    def size(gesture):
        return np.ptp([waypoint.position for waypoint in next(iter(gesture.strokes.values()))], axis=0).max()

    assert size(lively) > 1.2 * size(calm)
    assert lively.timing.stroke_end - lively.timing.stroke_start < calm.timing.stroke_end - calm.timing.stroke_start
