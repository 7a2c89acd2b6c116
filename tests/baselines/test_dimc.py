import numpy as np
import pytest
from baselines.planted import DEGENERACIES, blobs, disjoint, draw, tangled

from sulearn import Supervision
from sulearn.baselines import DIMC
from sulearn.baselines.clustering import dimc
from sulearn.baselines.lloyd import k_means
from sulearn.errors import UnusableDataError


def dense_completion(rows, pairs):
    """The same steps on full matrices, with no use of symmetry or blocks."""

    def threshold(matrix, amount):
        left, values, right = np.linalg.svd(matrix)
        return left * np.maximum(values - amount, 0) @ right

    observed = np.zeros((len(rows),) * 2)
    observed[*pairs.T] = 1
    observed += observed.T
    design = np.array([np.kron(rows[i], rows[j]) for i, j in np.argwhere(observed)])
    step = 1 / (2 * np.linalg.norm(design, 2) ** 2)
    m, n = np.zeros((rows.shape[1],) * 2), np.zeros_like(observed)
    for _ in range(200):
        errors = observed * (rows @ m @ rows.T + n - 1)
        m = threshold(m - step * 2 * rows.T @ errors @ rows, 0.01 * step)
        n = threshold(n - observed * (rows @ m @ rows.T + n - 1), 0.01 / 2)
    return m, n


@pytest.mark.parametrize("pairs", [disjoint(10), tangled(30, 14), tangled(12, 25)])
def test_matches_a_dense_implementation(pairs):
    rng = np.random.default_rng(0)
    rows = rng.choice([-1, 1], size=(43, 1)) + rng.normal(size=(43, 3))
    m, n = dense_completion(rows, pairs)

    bilinear, residuals = dimc.complete(rows, pairs)
    np.testing.assert_allclose(bilinear, m, atol=1e-9)
    np.testing.assert_allclose(residuals.toarray(), n, atol=1e-9)

    embedding = np.linalg.eigh(rows @ m @ rows.T + n)[1][:, -2:]
    clusters = k_means(embedding, 2, seed=0)[1]
    larger = np.bincount(clusters[20:29]).argmax()
    known = Supervision(43, same=[*pairs, *pairs[:3, ::-1]], sample=range(20, 29))
    expected = np.where(clusters == larger, 1, -1)
    np.testing.assert_array_equal(DIMC().fit(rows, known).labels_, expected)


@pytest.mark.parametrize("degeneracy", DEGENERACIES)
def test_completion_of_degenerate_features_matches_too(degeneracy):
    members = DEGENERACIES[degeneracy](draw(blobs, n_pairs=6).X[:12]).astype(np.float64)
    m, _ = dense_completion(members, disjoint(6))
    bilinear, _ = dimc.complete(members, disjoint(6))
    np.testing.assert_allclose(members @ bilinear @ members.T, members @ m @ members.T, atol=1e-6)


def test_too_large_a_web_of_pairs_is_refused():
    rows = np.arange(dimc.MAX_WEB + 1)
    with pytest.raises(UnusableDataError, match="one web"):
        DIMC().fit(rows[:, None], Supervision(len(rows), same=np.c_[rows[1:], rows[:-1]]))
