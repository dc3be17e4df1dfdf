from pathlib import Path

import numpy as np
import pytest
from numpy.linalg import norm

from agent import models
from agent.animation.handshapes import Handshapes
from agent.errors import UserError
from tests.animation.samples import joints, make, playing

TABLE = (models.SHIPPED / "fingers.csv").read_text()


def tips(handshape):
    points = joints(playing(make([(-0.2, -0.15, 0.3)], handshape=handshape)), 1)
    names = ("Thumb", "Index", "Middle", "Ring", "Little")
    return np.array([points[f"right{name}End"][0] - points["rightHand"][0] for name in names])


def test_the_handshapes_look_like_their_letters():
    b, c, g, o, five = (tips(f"ASL-{letter}") for letter in "BCGO5")
    assert np.abs(b[1:, 1]).max() < 0.002  # flat
    assert norm(five[1] - five[4]) > 1.7 * norm(b[1] - b[4])  # spread
    assert norm(g[1]) > 0.17 > 0.1 > norm(g[2:], axis=1).max()  # one finger out
    assert norm(o[0] - o[1]) < 0.015  # a ring
    assert 0.04 < norm(c[0] - c[1]) < 0.1  # an open ring


def test_an_unknown_handshape_is_relaxed_and_reported(caplog):
    assert tips("ASL-unheard-of") == pytest.approx(tips("rest"))
    assert "ASL-unheard-of" in caplog.text


def test_a_model_folder_brings_its_own_table(tmp_path):
    (tmp_path / "fingers.csv").write_text(TABLE + "mine,Mine,ASL5" + ",0 90 0 0" * 5)
    shape = Handshapes(tmp_path)["MINE"]
    assert shape.names["murml"] == "Mine"
    assert shape.angles[:, 1] == pytest.approx(np.pi / 2)


def test_a_table_from_the_first_release_keeps_its_edits_and_gains_the_newer_shapes():
    stored, shipped = Handshapes(Path(__file__).parent.parent / "released/fingers"), Handshapes()
    assert np.degrees(stored["ASL-B"].angles[1]) == pytest.approx([-1, 30, 0, 0])
    assert stored["ASL-W"].angles == pytest.approx(shipped["ASL-W"].angles)
    assert stored["ASL-W"].angles != pytest.approx(stored["rest"].angles)


@pytest.mark.parametrize(
    ("old", "new", "complaint"),
    [
        ("-1 0 0 0", "-1 0 0", "line 3: `index`"),
        ("-1 0 0 0", "-1 0 0 900", "line 3: `index`"),
        ("-1 0 0 0", "-1 0 0 far", "line 3: `index`"),
        ("ASLc,", "<c>,", "line 4: `murml`"),
        ("ASL-C,", "asl-b,", "line 4: `handshape`"),
        (",little", ",pinky", "`little`"),
    ],
)
def test_a_bad_table_names_its_fault(tmp_path, old, new, complaint):
    (tmp_path / "fingers.csv").write_text(TABLE.replace(old, new, 1))
    with pytest.raises(UserError, match=complaint):
        Handshapes(tmp_path)


def test_a_name_that_murml_lacks_is_reported_and_letter_case_is_put_right(tmp_path, caplog):
    Handshapes()
    assert not caplog.text
    angles = ",".join(["0 0 0 0"] * 5)
    (tmp_path / "fingers.csv").write_text(
        f"handshape,murml,asap,thumb,index,middle,ring,little\nASL-L,ASLl,aslb,{angles}\n"
    )
    assert Handshapes(tmp_path)["ASL-L"].names == {"murml": "ASLl", "asap": "ASLb"}
    assert "line 2: `murml` is 'ASLl', which MURML lacks" in caplog.text
