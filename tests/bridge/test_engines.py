import pytest


@pytest.mark.parametrize(
    ("arguments", "complaint"),
    [
        (["unity"], "vmc://127.0.0.1:39539"),
        (["bml://127.0.0.1:port"], "write it like"),
        (["bml://127.0.0.1:1?hands=asap"], "feedback, handshapes"),
        (["vmc://127.0.0.1:1?bones=original"], "--avatar"),
        (["vmc://127.0.0.1:1", "--avatar", __file__], "test_engines.py: it is not a GLB or a VRM"),
    ],
)
def test_a_bad_engine_or_avatar_gets_one_line(cli, arguments, complaint):
    [line] = cli("bridge", *arguments, status=2).stderr.splitlines()
    assert complaint in line
