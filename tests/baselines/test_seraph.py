import numpy as np
import pytest
from baselines.planted import central_difference, decoy, disjoint, draw, tangled
from scipy.spatial.distance import pdist, squareform
from scipy.special import entr, expit

from sulearn.baselines import SERAPH
from sulearn.baselines.metric_learning import seraph
from sulearn.errors import FitError


def plain_objective(metric, rows, pairs):
    p = expit(1 - squareform(pdist(rows, "mahalanobis", VI=metric)) ** 2)
    similar = np.zeros(p.shape, dtype=bool)
    similar[*pairs.T] = True
    other = p[np.triu(~similar, k=1)]
    entropy = np.mean(entr(other) + entr(1 - other))
    return np.log(p[similar]).sum() - len(pairs) * entropy - np.trace(metric)


@pytest.mark.parametrize(("dtype", "tolerance"), [(np.float64, 1e-6), (np.float32, 1e-4)])
@pytest.mark.parametrize("pairs", [disjoint(3), tangled(2 * seraph.BLOCK + 5, 150)])
def test_value_and_gradient_match_the_plain_formula(pairs, dtype, tolerance):
    rng = np.random.default_rng(0)
    rows, factor = rng.normal(size=(pairs.max() + 9, 4)), 0.3 * rng.normal(size=(4, 4))
    metric = factor @ factor.T
    value, gradient = seraph.objective(factor, rows.astype(dtype), pairs)

    assert value == pytest.approx(plain_objective(metric, rows, pairs), rel=tolerance)
    for direction in rng.normal(size=(3, 4, 4)):
        slope = central_difference(lambda a: plain_objective(a, rows, pairs), metric, direction)
        assert np.sum(gradient * direction) == pytest.approx(slope, rel=tolerance)


def test_more_steps_raise_the_objective(monkeypatch):
    drawn = draw(decoy)
    values = []
    for n_steps in (0, 1, 5, 20):
        monkeypatch.setattr(seraph, "N_STEPS", n_steps)
        factor = seraph.learn_factor(drawn.X, drawn.known.same)
        values.append(plain_objective(factor @ factor.T, drawn.X, drawn.known.same))
    assert np.all(np.diff(values) > 0)


def test_collapse_is_a_failure(monkeypatch):
    monkeypatch.setattr(seraph, "MAX_RELATIVE_STEP", 10.0)
    drawn = draw(lambda labels, rng: rng.normal(size=(len(labels), 3)))
    with pytest.raises(FitError, match="collapsed"):
        drawn.fit(SERAPH())
