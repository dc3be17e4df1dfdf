import csv
import re

import numpy as np
import pytest
from hypothesis import strategies as st


@pytest.fixture(scope="session")
def write_csv(tmp_path_factory):
    def write(columns):
        path = tmp_path_factory.mktemp("corpus") / "corpus.csv"
        with path.open("w", newline="", encoding="utf-8") as file:
            csv.writer(file).writerows([list(columns), *zip(*columns.values(), strict=True)])
        return path

    return write


@pytest.fixture(scope="session")
def sample():
    """Columns drawn from a known network: goal -> gesture, shape -> technique -> handedness <- position."""

    def draw(count, seed=0):
        random = np.random.default_rng(seed)

        def mostly(usual, values):
            return np.where(random.random(count) < 0.7, usual, random.choice(values, count))

        shape, position = random.choice(["round2d", "box"], count), random.choice(["left", "none"], count)
        goal, noise = random.choice(["description", "introduction"], count), random.choice(["a", "b", "c"], count)
        gesture = mostly(np.where(goal == "description", "true", "false"), ["true", "false"])
        technique = mostly(np.where(shape == "box", "shaping", "drawing"), ["shaping", "drawing"])
        usual = np.where(technique == "shaping", "2h", np.where(position == "left", "lh", "rh"))
        later = {"technique": technique, "handedness": mostly(usual, ["rh", "lh", "2h"])}
        later = {name: np.where(gesture == "true", column, "") for name, column in later.items()}
        return {"shape": shape, "position": position, "goal": goal, "noise": noise, "gesture": gesture, **later}

    return draw


@pytest.fixture(scope="session")
def damaged():
    """A strategy: the text with a few of its words and signs dropped, repeated or replaced."""
    odd = st.sampled_from(["", '"', "{", "}", ";", "\t", "\n", "\0", "-1", "1e999", "nan", "none", "gesture", "*", "é"])

    @st.composite
    def damage(draw, text):
        pieces = re.findall(r"\w+|\W", text)
        for _ in range(draw(st.integers(1, 3))):
            pieces[draw(st.integers(0, len(pieces) - 1))] = draw(odd | st.sampled_from(pieces))
        return "".join(pieces)

    return damage
