"""The parallel HMMs as one ordinary HMM, for hmmlearn."""

import numpy as np
import pytest


def as_hmmlearn(patterns):
    (length, count), size = patterns.stay.shape, patterns.stay.size
    stay, prior = patterns.stay.ravel().astype(float), patterns.prior.astype(float) / patterns.prior.sum(dtype=float)
    hmm = pytest.importorskip("hmmlearn.hmm", reason="hmmlearn is not installed").GaussianHMM(size)
    hmm.startprob_ = np.r_[prior, np.zeros(size - count)]
    hmm.transmat_ = np.diag(stay) + np.diag(1 - stay[:-count], count)
    hmm.transmat_[(length - 1) * count :, :count] += np.outer(1 - stay[-count:], prior)
    hmm.means_, hmm.covars_ = (x.reshape(size, -1).astype(float) for x in (patterns.means, patterns.variances))
    return hmm
