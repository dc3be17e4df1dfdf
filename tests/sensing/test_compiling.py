from agent.performer import rehearse
from agent.sensing.compiling import run_recogniser
from agent.sensing.salient.channels import _movement
from agent.sensing.salient.viterbi import _advance
from agent.sensing.window.discriminant import _score
from agent.sensing.window.features import _slide
from agent.sensing.window.ticks import _filter
from tests.sensing.motions import shipped

KERNELS = _movement, _advance, _filter, _slide, _score


def test_the_second_process_compiles_the_kernels_for_the_types_that_real_frames_have():
    run_recogniser()
    compiled = [kernel.signatures for kernel in KERNELS]
    rehearse(shipped())
    assert all(compiled)
    assert [kernel.signatures for kernel in KERNELS] == compiled
