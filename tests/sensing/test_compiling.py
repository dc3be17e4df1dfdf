from agent.motion.resample import _resample
from agent.performer import rehearse
from agent.sensing.compiling import OTHER_PARTS, run_judge
from agent.sensing.cues.detector import _detect
from agent.sensing.front.activity import _classify
from agent.sensing.front.signals import _differentiate
from agent.sensing.judge.judge import _judge
from agent.sensing.salient.channels import _movement
from agent.sensing.salient.viterbi import _advance
from agent.sensing.window.discriminant import _score
from agent.sensing.window.features import _slide
from agent.sensing.window.ticks import _filter
from tests.sensing.motions import shipped

KERNELS = _judge, _detect, _resample, _differentiate, _classify, _movement, _advance, _filter, _slide, _score


def test_the_parts_compile_the_kernels_for_the_types_that_real_frames_have():
    for run in (run_judge, *OTHER_PARTS.values()):
        run()
    compiled = [kernel.signatures for kernel in KERNELS]
    rehearse(shipped())
    assert all(compiled)
    assert [kernel.signatures for kernel in KERNELS] == compiled
