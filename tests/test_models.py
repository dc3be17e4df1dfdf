import json
import os
import pickle
import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

import agent
from agent import models
from agent.errors import UserError
from agent.sensing.model import EmotionModel
from tests.sensing.motions import shipped


@pytest.fixture
def folder(tmp_path):
    shipped().save(tmp_path)
    return tmp_path


def edit_manifest(folder, **fields):
    path = folder / "emotion/manifest.json"
    path.write_text(json.dumps(json.loads(path.read_text()) | fields))


def edit_array(folder, name, array):
    models.save(folder, "emotion", shipped().manifest, shipped().arrays | {name: array})


def test_a_model_comes_back_whole_and_the_rest_is_the_shipped_one(folder):
    loaded = EmotionModel.load(folder)
    assert loaded.manifest == shipped().manifest
    assert all(np.array_equal(loaded.arrays[name], array) for name, array in shipped().arrays.items())
    assert models.find(folder, "gestures") == models.SHIPPED / "gestures"


def test_a_model_that_an_older_numpy_saved_can_be_saved_again(folder):
    """Before 2.2, NumPy stored the option `allow_pickle` among the arrays."""
    edit_array(folder, "allow_pickle", np.array(False))
    assert EmotionModel.load(folder).manifest == shipped().manifest


def test_the_shipped_models_are_small():
    assert sum(path.stat().st_size for path in models.SHIPPED.rglob("*")) < 15e6


@pytest.mark.parametrize(
    ("damage", "cause"),
    [
        (lambda folder: edit_manifest(folder, format_version=99), "newer"),
        (lambda folder: edit_manifest(folder, classes={"a": [0, 0], "b": [0, 0]}), "damaged"),
        (lambda folder: edit_manifest(folder, sha256="../../x"), "damaged"),
        (lambda folder: (folder / "emotion/manifest.json").write_text("{"), "damaged"),
        (lambda folder: next(folder.glob("emotion/*.npz")).write_bytes(b"PK"), "checksum"),
        (lambda folder: next(folder.glob("emotion/*.npz")).unlink(), "damaged"),
        (lambda folder: shutil.rmtree(folder / "emotion"), "not a model folder"),
        (lambda folder: edit_array(folder, "window.discriminant.kinds", np.arange(9)), "match the classes"),
        (lambda folder: edit_array(folder, "window.discriminant.levels", np.zeros((2, 4))), "does not rise"),
        (lambda folder: edit_array(folder, "hands.patterns.means", np.zeros(3)), "shape"),
        (lambda folder: edit_array(folder, "window.gains", np.full((2, 4), np.nan)), "numbers"),
        (lambda folder: edit_array(folder, "lessons", np.zeros(3, np.uint8)), "damaged"),
        (lambda folder: edit_manifest(folder, features={"smile": {}}), "the feature `smile`"),
        (lambda folder: edit_manifest(folder, channels={"movement": {"smoothing": 0.5}}), "the feature `movement`"),
    ],
)
def test_a_damaged_or_newer_model_is_refused_by_cause(folder, damage, cause):
    damage(folder)
    with pytest.raises(UserError, match=cause):
        EmotionModel.load(folder)


def test_a_pickle_in_a_model_is_never_run(folder, monkeypatch):
    class Marker:
        def __reduce__(self):
            return Path.touch, (folder / "ran",)

    pickle.loads(pickle.dumps(Marker()))
    (folder / "ran").unlink()
    save = np.savez_compressed
    monkeypatch.setattr(np, "savez_compressed", lambda file, **_: save(file, x=np.array([Marker()])))
    shipped().save(folder)
    with pytest.raises(UserError, match="damaged"):
        EmotionModel.load(folder)
    assert not (folder / "ran").exists()


def test_a_full_disk_leaves_the_earlier_model_whole(folder):
    pytest.importorskip("resource")
    before = {path: path.read_bytes() for path in folder.glob("emotion/*")}
    script = f"""
import resource, pathlib
from agent.sensing.model import EmotionModel
model = EmotionModel.load(None)
model.arrays["window.gains"] += 1
resource.setrlimit(resource.RLIMIT_FSIZE, (20_000, 20_000))
model.save(pathlib.Path({str(folder)!r}))
"""
    failed = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True)
    assert "UserError: cannot write" in failed.stderr
    assert {path: path.read_bytes() for path in folder.glob("emotion/*")} == before


def test_kernels_run_from_an_install_with_nowhere_to_write(tmp_path):
    """Files stand where the cache folders would go, since permissions do not stop root."""
    shutil.copytree(
        Path(agent.__file__).parent, tmp_path / "agent", ignore=shutil.ignore_patterns("__pycache__", "vendor")
    )
    for package in tmp_path.rglob("__init__.py"):
        (package.parent / "__pycache__").touch()
    blocked = dict.fromkeys(("HOME", "XDG_CACHE_HOME", "LOCALAPPDATA"), str(tmp_path / "agent/__pycache__"))
    script = "import numpy as n, agent.motion.resample as r\n"
    script += "print(r.__file__, r.Resampler().push(n.ones((1, r.ROW)), n.array([r.RESTART]))[0][0, 1])"
    printed = subprocess.check_output([sys.executable, "-c", script], cwd=tmp_path, env=os.environ | blocked, text=True)
    assert printed.split() == [str(tmp_path / "agent/motion/resample.py"), "1.0"]
    assert not list(tmp_path.rglob("*.nbi"))
