import pytest

from agent.config import Settings, load_settings
from agent.errors import UserError


def test_options_win_over_the_file_and_its_paths_are_beside_it(tmp_path):
    path = tmp_path / "lab.toml"
    path.write_text('Source = "vmc://:39539"\nemotion-rate = 5\nspeaker = "builder"\nmodel = "ours"\nstances = false\n')
    assert load_settings(path, speaker="sketcher", record=None) == Settings(
        source=["vmc://:39539"], emotion_rate=5, speaker="sketcher", model=tmp_path / "ours", stances=False
    )


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("speeker = 'a'", "speeker.*the settings are"),
        ("dashboard = 70000", "dashboard"),
        ("model = 3", "model"),
        ("format_version = 2", "newer"),
        ("source = vmc://", "not TOML"),
        (r'model = "C:\Users\ada"', "not TOML.*single quotes"),
        (r'record = "runs\tuesday.rec"', "control character.*single quotes"),
    ],
)
def test_a_bad_file_is_refused_by_cause(tmp_path, text, cause):
    (tmp_path / "lab.toml").write_text(text)
    with pytest.raises(UserError, match=cause):
        load_settings(tmp_path / "lab.toml")
