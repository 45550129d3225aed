"""The random numbers of compiled code."""

import numpy as np
import pytest
from scipy import stats

from plyground.search.sampling import log_gamma_draw
from plyground.search.tree import TREE_INFO

pytestmark = pytest.mark.filterwarnings("ignore:overflow")  # kernels that Python runs warn as their hashes wrap


@pytest.mark.parametrize("shape", [0.03, 1, 7])
def test_the_noise_has_the_gamma_distribution(shape):
    (owner,) = np.zeros(1, TREE_INFO).view(np.recarray)
    assert stats.kstest([log_gamma_draw(owner, shape) for _ in range(2000)], stats.loggamma(shape).cdf).pvalue > 0.001
