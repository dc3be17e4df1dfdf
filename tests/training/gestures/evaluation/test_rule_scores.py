"""Scoring the rules against annotated forms."""

import pytest

from agent.errors import UserError
from agent.planner.planner import Planner
from agent.training.gestures.corpus.reading import read_corpus
from agent.training.gestures.evaluation.rule_scores import score_rules


def test_the_rules_are_scored_by_angle_and_by_axis(write_csv):
    columns = {"speaker": "ab", "technique": ["drawing"] * 2, "handedness": ["rh"] * 2, "shape": ["round2d"] * 2}
    columns |= {"palm_orientation": ["down/left", "up"], "movement_type": ["Curved", "linear"]}
    columns |= {"movement_direction": ["left", "right>down"]}
    scores = score_rules(read_corpus(write_csv(columns)), Planner().formulator)
    assert {node: score.speakers for node, score in scores.items()} == {
        "palm_orientation": {"a": 45, "b": 180},
        "movement_type": {"a": 1, "b": 0},
        "movement_direction": {"a": 0.5, "b": 1},
    }
    assert scores["palm_orientation"].mean == 112.5


def test_every_odd_form_is_listed_at_once(write_csv):
    columns = {"technique": ["drawing"] * 3, "handedness": ["rh"] * 3}
    columns |= {"palm_orientation": ["PTB", "down", "PAB"], "movement_type": ["hold", "arc", "linear"]}
    with pytest.raises(
        UserError, match=r"line 2: `palm_orientation` has 'PTB' \(1\), 'PAB' .* `movement_type` has 'arc'"
    ):
        score_rules(read_corpus(write_csv(columns)), Planner().formulator)
