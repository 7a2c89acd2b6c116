"""COBRAS (Van Craenendonck, Dumančić, Van Wolputte and Blockeel 2018)."""

from collections.abc import Callable
from contextlib import suppress
from typing import NamedTuple, Self

import numpy as np
from numpy.typing import ArrayLike
from scipy.sparse.csgraph import connected_components
from scipy.spatial.distance import pdist
from sklearn.metrics import pairwise_distances_argmin

from sulearn.arrays import Features, Indices, Labels, Matrix, Vector
from sulearn.base import names_by_size
from sulearn.baselines.baseline import Baseline
from sulearn.baselines.checks import check_size
from sulearn.baselines.links import net_answers
from sulearn.baselines.lloyd import k_means
from sulearn.questioner import Interview, OutOfQuestionsError, Questioner
from sulearn.supervision import Supervision

MAX_ANSWERED_ROWS = 2_000


class Cell(NamedTuple):
    """Rows that are presumed to share a class, which the paper calls a super-instance."""

    rows: Indices
    centre: Vector
    medoid: int


class COBRAS(Questioner, Baseline):
    """Split the largest cell of rows by k-means, merge cells by asking about medoids, and repeat.

    It needs no number of classes, and takes every answer as true. A new row goes to the cell with
    the nearest centre. The paper has no way to use given answers: ``fit`` makes a cell round each
    answered row, and merges as if every open question had been answered "same".

    Attributes
    ----------
    classes_ : array of shape (n_classes,)
        -1 and 1 (the larger), or else 1 to K by falling size.
    labels_ : array of shape (n_items,)
    centres_ : array of shape (n_cells, n_features)
    cell_classes_ : array of shape (n_cells,)
    """

    takes = frozenset({"same", "different", "groups"})

    def fit(self, X: Features, y: Supervision | ArrayLike | None) -> Self:
        """Cluster the rows of ``X`` by given answers."""
        X, known = self._checked(X, y)
        answered = np.unique(np.concatenate([known.links(), known.different]))
        check_size("COBRAS", len(answered), MAX_ANSWERED_ROWS, "rows with given answers")
        votes = net_answers(known)[answered][:, answered]
        clusters = connected_components(votes > 0, directed=False)[1]
        _merge(X[answered], clusters, votes.toarray() < 0, lambda *_: True)
        cell_of_row = pairwise_distances_argmin(X, X[answered])
        cell_of_row[answered] = np.arange(len(answered))
        self._keep(X[answered], clusters, cell_of_row)
        return self

    def predict(self, X: Features) -> Labels:
        """Return the class of each row's nearest cell."""
        cells = pairwise_distances_argmin(self.check_rows(X), self.centres_)
        return self.cell_classes_[cells]

    def _ask_and_fit(self, X: Features, interview: Interview) -> None:
        X, _ = self._checked(X, interview.known, min_pairs=0)
        refinement = _Refinement(X, interview, self._seed())
        with suppress(OutOfQuestionsError):
            while refinement.step():
                pass
        cell_of_row = np.empty(len(X), dtype=np.intp)
        for number, cell in enumerate(refinement.cells):
            cell_of_row[cell.rows] = number
        centres = np.array([cell.centre for cell in refinement.cells])
        self._keep(centres, refinement.clusters, cell_of_row)

    def _keep(self, centres: Matrix, clusters: Indices, cell_of_row: Indices) -> None:
        clusters = np.unique(clusters, return_inverse=True)[1]
        self.centres_ = centres
        self.cell_classes_ = names_by_size(np.bincount(clusters[cell_of_row]))[clusters]
        self.classes_ = np.unique(self.cell_classes_)
        self.labels_ = self.cell_classes_[cell_of_row]


class _Refinement:
    """The cells and each one's cluster, as of the last step that the budget let finish."""

    def __init__(self, X: Matrix, interview: Interview, seed: int) -> None:
        self._X, self._interview, self._seed = X, interview, seed
        self._distinct = np.unique(X, axis=0, return_inverse=True)[1].ravel()
        self._heard: dict[frozenset[int], bool] = {}
        self.cells = [self._cell(np.arange(len(X)))]
        self.clusters = np.zeros(1, dtype=np.intp)

    def step(self) -> bool:
        """Split the largest cell and merge the pieces, unless no cell can be split."""
        sizes = [len(cell.rows) * (self._n_distinct(cell) > 1) for cell in self.cells]
        if not sizes[largest := int(np.argmax(sizes))]:
            return False
        pieces = self._split(self.cells[largest], self._n_pieces(self.cells[largest]))
        cells = [*self.cells[:largest], *self.cells[largest + 1 :], *pieces]
        own_clusters = self.clusters.max() + 1 + np.arange(len(pieces))
        clusters = np.r_[np.delete(self.clusters, largest), own_clusters]
        if len(self.cells) == 1:  # a first merging that is cut short still beats one cell
            self.cells, self.clusters = cells, clusters

        medoids = np.array([cell.medoid for cell in cells])
        apart = net_answers(self._interview.known)[medoids][:, medoids].toarray() < 0
        centres = np.array([cell.centre for cell in cells])
        _merge(centres, clusters, apart, lambda a, b: self._same(cells[a], cells[b]))
        self.cells, self.clusters = cells, clusters
        return True

    def _n_pieces(self, cell: Cell) -> int:
        """Halve the cell, then its smaller half, while the halves differ: d times gives 2^d."""
        depth, splittable = 0, [cell]
        while splittable:
            halves = self._split(min(splittable, key=lambda half: len(half.rows)), 2)
            if len(halves) < 2 or self._same(*halves):
                break
            depth, splittable = depth + 1, [h for h in halves if self._n_distinct(h) > 1]
        return min(2 ** max(depth, 1), self._n_distinct(cell))

    def _split(self, cell: Cell, n_pieces: int) -> list[Cell]:
        pieces = k_means(self._X[cell.rows], n_pieces, self._seed)[1]
        return [self._cell(cell.rows[pieces == piece]) for piece in np.unique(pieces)]

    def _same(self, one: Cell, other: Cell) -> bool:
        if (pair := frozenset((one.medoid, other.medoid))) not in self._heard:
            self._heard[pair] = self._interview.same(one.medoid, other.medoid)
        return self._heard[pair]

    def _cell(self, rows: Indices) -> Cell:
        centre = self._X[rows].mean(axis=0)
        return Cell(rows, centre, int(rows[np.square(self._X[rows] - centre).sum(axis=1).argmin()]))

    def _n_distinct(self, cell: Cell) -> int:
        return len(np.unique(self._distinct[cell.rows]))


def _merge(
    centres: Matrix, clusters: Indices, apart: np.ndarray, same: Callable[[int, int], bool]
) -> None:
    """Merge ``clusters`` in place, nearest cells first, except those with cells that are apart."""
    differ = np.zeros((clusters.max() + 1,) * 2, dtype=bool)
    differ[tuple(clusters[cells] for cells in np.nonzero(apart))] = True
    pairs = np.column_stack(np.triu_indices(len(centres), 1))[pdist(centres).argsort(kind="stable")]
    ones, others = clusters[pairs.T]
    for first, second in pairs[(ones != others) & ~differ[ones, others]].tolist():
        a, b = clusters[first], clusters[second]
        if a == b or differ[a, b]:
            continue
        if same(first, second):
            clusters[clusters == b] = a
            differ[a] = differ[:, a] = differ[a] | differ[b]
        else:
            differ[a, b] = differ[b, a] = True
