import numpy as np

from agent.config import Behaviour
from agent.motion.face import FACE
from agent.motion.skeleton import Motion
from agent.streams.recording import FORMAT_VERSION, Header, Recorder, Recording
from tests.sensing.motions import rows_of


def test_a_recording_keeps_the_measures_of_a_face_and_where_the_frames_came_from(tmp_path):
    rows = rows_of(0.1)
    face = np.random.default_rng(0).random((len(rows), FACE))
    face[1] = np.nan
    recorder = Recorder(tmp_path / "run.rec", Header(FORMAT_VERSION, Behaviour(), 0, None, ""))
    recorder.write(Motion("ada", rows, visit=2, face=face, camera=True, recorded=True), 0.5)
    recorder.write(Motion("bo", rows), 0.6)
    recorder.close()
    ada, bo = Recording(tmp_path / "run.rec")
    np.testing.assert_array_equal(ada.face, face)
    assert [(m.visit, m.camera, m.recorded) for m in (ada, bo)] == [(2, True, True), (0, False, False)]
    assert bo.face is None
