"""Learns `trained/smile/` from portraits of people who look neutral and who smile.

Run `python -m agent.training.smile FACES OUT`. FACES is an xz file of JSON lines, each with `subject`, `smiling` and
`face_points`, and OUT is a model folder.
"""

import json
import lzma
import sys
from pathlib import Path

import numpy as np
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import GroupKFold, cross_val_predict

from agent import models
from agent.motion.face import MESH_MEASURES, SmileManifest, measure_mesh

# In portraits only a smile parts the lips. In a conversation every word does, so these measures say nothing there.
MOVED_BY_SPEECH = ("mouth_opening", "chin_drop", "lip_thickness")
REGULARISATION = 0.1  # scikit-learn's C: small, so that the weight is spread over measures that agree
FOLDS = 10
NEUTRAL_WEIGHT = 2.5  # half of the portraits smile, but most faces in a conversation do not
CREDIT = "Face Research Lab London Set: DeBruine & Jones 2017, CC BY 4.0."


class _Credited(SmileManifest):
    credit: str


def train(faces: Path, out: Path) -> float:
    """Writes the model, and gives its accuracy on people who were left out of training."""
    with lzma.open(faces) as lines:
        portraits = [json.loads(line) for line in lines]
    ratios = np.array([measure_mesh(portrait["face_points"])[0] for portrait in portraits])
    smiling = np.array([portrait["smiling"] for portrait in portraits])
    people = [portrait["subject"] for portrait in portraits]

    means, spreads = ratios.mean(0), ratios.std(0)
    is_used = np.array([name not in MOVED_BY_SPEECH for name in MESH_MEASURES])
    features = (ratios - means) / spreads * is_used
    regression = LogisticRegression(C=REGULARISATION).fit(features, smiling)
    bias = regression.intercept_[0] - np.log(NEUTRAL_WEIGHT)
    manifest = _Credited(list(MESH_MEASURES), round(float(bias), 4), CREDIT)
    models.save(out, "smile", manifest, {"means": means, "spreads": spreads, "weights": regression.coef_[0].round(4)})

    guessed = cross_val_predict(regression, features, smiling, groups=people, cv=GroupKFold(FOLDS))
    return float(np.mean(guessed == smiling))


if __name__ == "__main__":
    print(f"right for {train(Path(sys.argv[1]), Path(sys.argv[2])):.1%} of the portraits of people left out")
