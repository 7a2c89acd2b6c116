"""Which columns a model relies on."""

from collections.abc import Callable

import numpy as np
import pandas as pd
from scipy import sparse
from sklearn.utils import _safe_indexing

from sulearn.arrays import Features, Indices, Matrix
from sulearn.pair_likelihood.classifier import PairLikelihoodClassifier
from sulearn.pair_likelihood.shared_columns import columns_by_name

_CELLS = 8_000_000  # scored in each of the two passes
_FEWEST_ROWS, _MOST_ROWS = 12, 1000
_N_LEADING = 25
_TINY = 1e-30


def column_importances(
    model: PairLikelihoodClassifier, items: Features, rng: np.random.Generator
) -> dict[str, float]:
    """Return the probability that moves between classes, on average, when a column is shuffled.

    The largest comes first, and columns that repeat each other share their importance. A wide
    table is screened on a few rows, and its leading columns are measured again on many.
    """
    sample = _safe_indexing(items, rng.permutation(items.shape[0])[:_MOST_ROWS])
    if (encoder := getattr(model, "encoder_", None)) is None:
        features = (
            sparse.csr_array(sample) if sparse.issparse(sample) else np.asarray(sample, float)
        )
        columns = {name: np.array([j]) for name, j in columns_by_name(sample).items()}
    else:
        features = encoder.transform(sample)
        sources = pd.Series(encoder.feature_columns_)
        columns = sources.groupby(sources, sort=False).indices

    found = _measure(model.model_.probabilities, features, columns)
    if len(columns) > _N_LEADING:
        # A few rows may all be so certain that no one column moves their probabilities.
        leading = {name: columns[name] for name in found["log_change"].nlargest(_N_LEADING).index}
        found.update(_measure(model.model_.probabilities, features, leading))
    return found["change"].sort_values(ascending=False, kind="stable").to_dict()


def _measure(
    predict: Callable[[Features], Matrix], features: Features, columns: dict[str, Indices]
) -> pd.DataFrame:
    """Return how far shuffling each column moves the probabilities, and their logarithms."""
    row_cost = max(1, features.size // features.shape[0])  # a sparse size counts the filled cells
    rows = features[: max(_FEWEST_ROWS, _CELLS // (row_cost * len(columns)))]
    # The rows are in random order, so each one's neighbour is a random donor.
    change = rows[np.roll(np.arange(rows.shape[0]), 1)] - rows
    before, found = predict(rows) + _TINY, []
    for positions in columns.values():
        chosen = np.zeros(rows.shape[1])
        chosen[positions] = 1
        after = predict(rows + change * chosen) + _TINY
        found.append((abs(after - before).sum(1).mean() / 2, abs(np.log(after / before)).mean()))
    return pd.DataFrame(found, index=list(columns), columns=["change", "log_change"], dtype=float)
