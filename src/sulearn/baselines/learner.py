"""The supervised learner of the peers that gather the classes of some rows."""

import numpy as np
from sklearn.cluster import KMeans
from sklearn.compose import TransformedTargetRegressor
from sklearn.ensemble import ExtraTreesClassifier
from sklearn.kernel_ridge import KernelRidge
from sklearn.preprocessing import StandardScaler, scale

from sulearn.arrays import Features, Indices, Labels, Matrix
from sulearn.baselines.baseline import Baseline
from sulearn.features.distances import squared_distances

MAX_ROWS = 3_000
# Both run from smooth to flexible, so that a tie goes to the smoother model.
GAMMAS = (1 / 16, 1 / 4, 1.0, 4.0)  # times 1 / (the sum of the columns' variances)
RIDGES = (3.0, 0.3, 0.03, 0.003)
_N_TREES = 100


def kernel_ridge(
    X: Matrix, rows: Indices, classes: Indices, gamma: float = 1.0, ridge: float = 0.1
) -> TransformedTargetRegressor:
    """Regress on the indicators of some rows' classes, from 0 to K - 1, with a Gaussian kernel."""
    model = KernelRidge(ridge, kernel="rbf", gamma=gamma / X.var(axis=0).sum())
    centring = StandardScaler(with_std=False)
    centred = TransformedTargetRegressor(model, transformer=centring, check_inverse=False)
    return centred.fit(X[rows], np.eye(classes.max() + 1)[classes])


def tune_kernel_ridge(X: Matrix, rows: Indices, classes: Indices) -> tuple[float, float]:
    """Return the gamma and the ridge of least leave-one-out squared error."""
    targets = scale(np.eye(classes.max() + 1)[classes], with_std=False)
    distances, errors = squared_distances(X[rows], X[rows]) / X.var(axis=0).sum(), {}
    for gamma in GAMMAS:
        values, axes = np.linalg.eigh(np.exp(-gamma * distances))
        for ridge in RIDGES:
            # With G = (K + ridge·I)⁻¹, row i's leave-one-out residual is (G y)_i / G_ii.
            scaled = axes / (values + ridge)
            residuals = scaled @ (axes.T @ targets) / np.vecdot(scaled, axes)[:, None]
            errors[gamma, ridge] = np.square(residuals).sum()
    return min(errors, key=errors.__getitem__)


class Learner(Baseline):
    """A method that ends with the mean of a tuned kernel ridge regression and a forest."""

    def predict(self, X: Features) -> Labels:
        """Return each row's class, judged by its columns alone."""
        likeliest = self._likeliest(self.check_rows(X))
        return self._names[likeliest]

    def _likeliest(self, X: Matrix) -> Indices:
        return (self.kernel_.predict(X) + self.forest_.predict_proba(X)).argmax(axis=1)

    def _learn(self, X: Matrix, rows: Indices, labels: Labels) -> None:
        """Fit to the ``labels`` of some rows, which keep them in ``labels_``."""
        self.classes_, classes = np.unique(labels, return_inverse=True)
        self.kernel_ = kernel_ridge(X, rows, classes, *tune_kernel_ridge(X, rows, classes))
        forest = ExtraTreesClassifier(_N_TREES, random_state=self._seed())
        self.forest_ = forest.fit(X[rows], classes)
        self._names = self.classes_
        self.labels_ = self._names[self._likeliest(X)]
        self.labels_[rows] = labels


def medoids(X: Matrix, count: int, seed: int) -> Indices:
    """Return the row nearest to each centre of k-means, those of the largest clusters first."""
    count = min(count, len(np.unique(X, axis=0)))
    clusters = KMeans(count, n_init=1, random_state=seed).fit(X)
    by_size = np.argsort(-np.bincount(clusters.labels_, minlength=count), kind="stable")
    nearest = squared_distances(clusters.cluster_centers_[by_size], X).argmin(axis=1)
    return np.array(list(dict.fromkeys(nearest)))


def least_certain(X: Matrix, rows: Indices, classes: Indices) -> tuple[Indices, Matrix]:
    """Return the other rows, by rising margin between their two best scores, and all scores.

    While only one class is known, the rows farthest from its members come first.
    """
    scores = kernel_ridge(X, rows, classes).predict(X)
    if scores.shape[1] > 1:
        margins = np.diff(np.partition(scores, -2, axis=1)[:, -2:]).ravel()
    else:
        margins = -squared_distances(X, X[rows]).min(axis=1)
    order = margins.argsort(kind="stable")
    return order[~np.isin(order, rows)], scores
