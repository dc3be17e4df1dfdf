"""The salient profile counts in the decision, and for the right class."""

import numpy as np

from agent.performer import FPS, MOOD_S
from agent.sensing.model import EmotionModel
from agent.training.emotion.evaluation.streams import read_clip
from tests.sensing.motions import rows_of, shipped


def test_the_profile_makes_the_performers_moods_likelier_than_the_window_alone_does():
    arrays = {name: array for name, array in shipped().arrays.items() if not name.startswith("profile.")}
    window_alone, gains = EmotionModel(shipped().manifest, arrays), []
    for seed in (0, 1):
        moods = np.split(rows_of(3 * MOOD_S, seed), [MOOD_S * FPS, 2 * MOOD_S * FPS])
        for name, rows in zip(("positive", "agitated", "subdued"), moods, strict=True):
            whole, without = (read_clip(model, rows).probabilities[name] for model in (shipped(), window_alone))
            gains.append(np.log(whole / (1 - whole) * (1 - without) / without))
    assert np.mean(gains) > 0.1
