"""Two methods that sort rows into neighbourhoods, one for each class, and then cluster.

Both take every answer as true. So do their constraints, which are all the pairs that the
neighbourhoods imply.
"""

from abc import abstractmethod
from collections.abc import Sequence
from contextlib import suppress

import numpy as np
from scipy import sparse
from scipy.special import entr
from sklearn.base import clone
from sklearn.ensemble import RandomForestClassifier
from sklearn.preprocessing import OneHotEncoder

from sulearn.arrays import Features, Indices, Matrix, Vector
from sulearn.baselines.checks import check_n_classes, check_size
from sulearn.baselines.clustering.mpck_means import MPCKMeans
from sulearn.baselines.clustering.pck_means import PCKMeans
from sulearn.questioner import Interview, OutOfQuestionsError, Questioner
from sulearn.supervision import Supervision

MAX_QUESTIONS = 3_000
_N_TREES = 50
_MAX_TREE_ROWS = 500
_REFIT_GROWTH = 2


class Neighbourhoods:
    """Sets of rows, each of one class and no two of the same, starting from the row ``first``.

    ``rows`` are those placed so far, in that order, and ``classes`` their neighbourhoods.
    """

    def __init__(self, interview: Interview, first: int) -> None:
        self._interview, self.rows = interview, np.array([first])
        self.of_row = np.full(len(interview.known), -1)
        self.of_row[first] = 0

    def __len__(self) -> int:
        return int(self.classes.max()) + 1

    @property
    def classes(self) -> Indices:
        return self.of_row[self.rows]

    @property
    def unplaced(self) -> Indices:
        return np.flatnonzero(self.of_row < 0)

    def place(self, row: int, order: Sequence[int] | Indices, otherwise: int | None = None) -> None:
        """Ask about a row against these neighbourhoods in turn, until it joins one.

        If it joins none it goes to ``otherwise``, or by default founds a new one.
        """
        joined = (k for k in order if self._interview.same(row, self.rows[self.classes == k][0]))
        self.of_row[row] = next(joined, len(self) if otherwise is None else otherwise)
        self.rows = np.r_[self.rows, row]

    def nearest_first(self, X: Matrix, row: int) -> Indices:
        """Return the neighbourhoods in order of their centres' distance from a row."""
        centres = np.array([X[self.rows[self.classes == k]].mean(axis=0) for k in range(len(self))])
        return np.square(centres - X[row]).sum(axis=1).argsort()

    def constraints(self) -> Supervision:
        """Return every pair of placed rows, and the answers about a row still being placed."""
        placed = np.flatnonzero(self.of_row >= 0)
        pairs = placed[np.column_stack(np.triu_indices(len(placed), 1))]
        different = self._interview.known.different
        unfinished = Supervision(
            len(self.of_row), different=different[(self.of_row[different] < 0).any(axis=1)]
        )
        return unfinished.with_answers(pairs, np.equal(*self.of_row[pairs.T]))


class _ByNeighbourhoods(Questioner, PCKMeans):
    def _ask_and_fit(self, X: Features, interview: Interview) -> None:
        check_n_classes(self.n_classes)
        check_size(type(self).__name__, interview.left, MAX_QUESTIONS, "questions")
        rows, _ = self.check_input(X, interview.known, ensure_min_samples=2)
        rng = np.random.default_rng(self._seed())
        found = Neighbourhoods(interview, int(rng.integers(len(rows))))
        with suppress(OutOfQuestionsError):
            self._grow(found, rows, rng)
        self.fit(X, found.constraints())

    @abstractmethod
    def _grow(self, found: Neighbourhoods, X: Matrix, rng: np.random.Generator) -> None: ...


class ExploreConsolidate(_ByNeighbourhoods):
    """Explore and Consolidate (Basu, Banerjee and Mooney 2004), then PCK-means.

    It places the row farthest from all placed ones until there are ``n_classes`` neighbourhoods,
    and then random rows. A row that differs from all but one of them joins that one unasked.

    The parameters and attributes are those of :class:`sulearn.baselines.PCKMeans`.
    """

    def _grow(self, found: Neighbourhoods, X: Matrix, rng: np.random.Generator) -> None:
        row, remoteness = found.rows[0], np.full(len(X), np.inf)
        while len(found) < self.n_classes and found.unplaced.size:
            remoteness = np.minimum(remoteness, np.square(X - X[row]).sum(axis=1))
            row = found.unplaced[remoteness[found.unplaced].argmax()]
            found.place(row, found.nearest_first(X, row))
        for row in rng.permutation(found.unplaced):
            *asked, last = found.nearest_first(X, row)
            found.place(row, asked, otherwise=last)


class NPU(_ByNeighbourhoods, MPCKMeans):
    """Normalised point-based uncertainty (Xiong, Azimi and Fern 2014), with MPCK-means.

    A forest learns the current clustering, and a row's chance of a neighbourhood is in proportion
    to how often it shares a leaf with the members. The row with the most entropy for each expected
    question is placed next. The chances are updated after every row, but to save time the
    clustering and the forest only when the placed rows have doubled.

    The parameters and attributes are those of :class:`sulearn.baselines.MPCKMeans`.
    """

    def _grow(self, found: Neighbourhoods, X: Matrix, rng: np.random.Generator) -> None:
        while len(found) < 2 and found.unplaced.size:
            found.place(rng.choice(found.unplaced), [0])
        n_learned_from = 0
        while (unplaced := found.unplaced).size:
            if len(X) - len(unplaced) >= _REFIT_GROWTH * n_learned_from:
                n_learned_from = len(X) - len(unplaced)
                leaves = self._leaves(X, found.constraints(), rng)
            shares = found.of_row[:, None] == np.arange(len(found))
            # A row that shares no leaf with any member has even chances.
            affinities = leaves[unplaced] @ (leaves.T @ (shares / shares.sum(axis=0))) + 1e-9
            chances = affinities / affinities.sum(axis=1, keepdims=True)
            best = entropy_per_question(chances).argmax()
            found.place(unplaced[best], np.argsort(-chances[best]))

    def _leaves(self, X: Matrix, known: Supervision, rng: np.random.Generator) -> sparse.csr_matrix:
        """Return which leaves of a forest each row falls in."""
        forest = RandomForestClassifier(
            _N_TREES, max_samples=min(len(X), _MAX_TREE_ROWS), random_state=rng.integers(2**31)
        )
        forest.fit(X, clone(self).fit(X, known).labels_)
        return OneHotEncoder().fit_transform(forest.apply(X))


def entropy_per_question(chances: Matrix) -> Vector:
    """Return each row's entropy in bits, over the questions expected if the likeliest go first."""
    n_questions = np.sort(chances, axis=1) @ np.arange(chances.shape[1], 0, -1)
    return entr(chances).sum(axis=1) / np.log(2) / n_questions
