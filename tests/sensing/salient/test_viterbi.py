from unittest.mock import patch

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import norm

from agent.motion.files.bvh import read_bvh
from agent.sensing.salient.viterbi import MAX_LAG, MAX_SEGMENT, Patterns, Viterbi
from agent.training.emotion.examples.pieces import unbroken
from agent.training.emotion.fitting.patterns import decode
from tests.sensing.motions import shipped
from tests.sensing.salient.oracle import as_hmmlearn


def random_patterns(rng, length, count, size):
    parts = (
        rng.normal(0, 0.6, (length, count, size)),
        rng.uniform(0.5, 2, (length, count, size)),
        rng.uniform(0.2, 0.9, (length, count)),
        rng.dirichlet(np.full(count, 5)),
    )
    return Patterns(*map(np.float32, parts))


def online_path(patterns, frames, max_lag=MAX_LAG, max_segment=MAX_SEGMENT):
    with patch.multiple("agent.sensing.salient.viterbi", MAX_LAG=max_lag, MAX_SEGMENT=max_segment):
        decoder = Viterbi(patterns, states=True)
    return np.concatenate([decoder.states(span) for span in decode(decoder, frames)])


def batch_viterbi(hmm, frames):
    deviations = np.sqrt(np.diagonal(hmm._covars_[:, None] * np.eye(frames.shape[1]), axis1=1, axis2=2))
    emissions = norm.logpdf(frames[:, None], hmm.means_, deviations).sum(2)
    with np.errstate(divide="ignore"):
        score, transitions = np.log(hmm.startprob_) + emissions[0], np.log(hmm.transmat_)
    pointers = []
    for emission in emissions[1:]:
        pointers.append((score[:, None] + transitions).argmax(0))
        score = (score[:, None] + transitions).max(0) + emission
    path = [score.argmax()]
    for pointer in reversed(pointers):
        path.append(pointer[path[-1]])
    return path[::-1]


@given(st.integers(0, 10**6), st.integers(2, 6), st.integers(1, 7), st.integers(1, 9), st.integers(1, 150))
def test_online_path_equals_batch_viterbi_and_hmmlearn(seed, length, count, size, frames):
    rng = np.random.default_rng(seed)
    patterns, x = random_patterns(rng, length, count, size), np.float32(rng.normal(size=(frames, size)))
    hmm, path = as_hmmlearn(patterns), online_path(patterns, x, frames + 1, frames + 1).tolist()
    assert path == batch_viterbi(hmm, x)
    assert path == hmm.decode(x.astype(float))[1].tolist()


@pytest.mark.parametrize("channel", ["hands", "head"])
def test_on_real_motion_it_equals_hmmlearn_unbounded_and_mostly_at_the_defaults(corpus, channel):
    runs = [unbroken(read_bvh(path).rows, "movement")[0] for path in sorted(corpus.glob("bvh/*.bvh"))[::150]]
    frames, patterns = (
        np.concatenate([getattr(run, channel) for run in runs]),
        getattr(shipped().salient, channel).patterns,
    )
    expected = as_hmmlearn(patterns).decode(frames.astype(float))[1]
    assert online_path(patterns, frames, len(frames), len(frames)).tolist() == expected.tolist()
    assert (online_path(patterns, frames) == expected).mean() > 0.75


@pytest.mark.parametrize("spread", [0, 0.05, 1, 100])
def test_segments_tile_the_stream_within_the_limits_even_when_nothing_moves(spread):
    rng = np.random.default_rng(1)
    frames = np.float32(spread * rng.normal(size=(3000, 6)))
    *spans, _ = decode(Viterbi(random_patterns(rng, 10, 8, 6)), frames)
    assert [span.start for span in spans] == [0, *(span.end for span in spans[:-1])]
    assert spans[-1].end >= len(frames) - MAX_SEGMENT
    assert all(10 <= span.end - span.start <= MAX_SEGMENT for span in spans)
    assert all(span.decided - span.start < MAX_SEGMENT + MAX_LAG for span in spans)


def test_a_pattern_that_follows_itself_makes_separate_segments():
    ramp = np.float32(np.arange(10) * 5).reshape(10, 1, 1)
    patterns = Patterns(ramp, np.ones_like(ramp), np.full((10, 1), 0.5, np.float32), np.ones(1, np.float32))
    spans = decode(Viterbi(patterns), np.tile(ramp[:, 0].repeat(2, 0), (3, 1)))
    assert [(span.start, span.end) for span in spans] == [(0, 20), (20, 40), (40, 60)]


def test_the_frame_count_may_pass_32_bits():
    rng = np.random.default_rng(2)
    patterns, frames = random_patterns(rng, 4, 5, 3), np.float32(rng.normal(size=(400, 3)))
    old = Viterbi(patterns)
    old._now[0] = old._committed[0] = start = 2**31 - 200
    assert [span.end - start for span in decode(old, frames)] == [s.end for s in decode(Viterbi(patterns), frames)]
