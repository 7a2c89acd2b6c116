import numpy as np
import pytest
from baselines.planted import disjoint
from sklearn.cluster import KMeans
from sklearn.metrics import adjusted_rand_score
from sklearn.neighbors import kneighbors_graph
from sklearn.preprocessing import normalize

from sulearn import Supervision
from sulearn.baselines import ConstrainedSpectral
from sulearn.baselines.clustering import constrained_spectral
from sulearn.baselines.links import net_answers


@pytest.mark.parametrize(("n_clusters", "gap"), [(2, 0), (3, 0), (3, 100)])
def test_matches_a_dense_implementation(n_clusters, gap):
    rows = np.random.default_rng(0).normal(size=(90, 2))
    rows[70:] += gap
    weights = kneighbors_graph(rows, 10).toarray()
    weights = np.maximum(weights, weights.T)
    known = Supervision(90, same=disjoint(20), different=40 + np.argwhere(weights[40:, 40:])[::30])
    for pairs, weight in ((known.same, 1), (known.different, 0)):
        weights[*pairs.T] = weights.T[*pairs.T] = weight
    degrees = weights.sum(axis=1)
    matrix = (weights + np.diag(degrees.max() - degrees)) / degrees.max()
    embedding = normalize(np.linalg.eigh(matrix)[1][:, -n_clusters:])
    expected = KMeans(n_clusters, n_init=20, tol=0, random_state=0).fit_predict(embedding)

    graph = constrained_spectral.affinity(rows, net_answers(known))
    np.testing.assert_array_equal(graph.toarray(), weights)
    assert adjusted_rand_score(constrained_spectral.cut(graph, n_clusters, 0), expected) == 1


def test_links_decide_how_separate_groups_join():
    rows = np.random.default_rng(0).normal(size=(60, 2)) + 100 * np.arange(3).repeat(20)[:, None]
    model = ConstrainedSpectral().fit(rows, Supervision(60, same=[(0, 59)]))
    np.testing.assert_array_equal(model.labels_, np.repeat([1, -1, 1], 20))
