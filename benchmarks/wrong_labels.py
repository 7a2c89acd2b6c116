"""How many wrong labels are among the most doubted, beside cleanlab.

    pip install cleanlab
    python benchmarks/wrong_labels.py [ITEMS.csv LABELS.csv TRUTH.csv]

Of 1,500 items, 600 are labelled, and 6% of those at random. The three files add a set of texts:
each has an id, and then the text, the given class or the true one.
"""

import sys
import warnings

import numpy as np
import pandas as pd
from cleanlab.rank import get_label_quality_scores
from harness import load_data, timed
from sklearn.linear_model import LogisticRegressionCV
from sklearn.model_selection import cross_val_predict
from sklearn.preprocessing import scale

from sulearn import PairLikelihoodClassifier, Supervision, diagnose
from sulearn.arrays import Features, Indices, Labels, Matrix
from sulearn.features.encoder import FrameEncoder

TABLES = "optdigits", "vehicle", "waveform", "phoneme", "letter", "banking77"
N_ITEMS, N_LABELS, WRONG = 1500, 600, 0.06
TEXT_MODEL = "sentence-transformers/all-MiniLM-L6-v2"


def doubt(items: Features, rows: Indices, given: Labels, encoder: FrameEncoder | None) -> tuple:
    """Return each label's chance of being wrong, and how many are listed."""
    known = Supervision(len(items), labels=dict(zip(rows, given, strict=True)))
    model = PairLikelihoodClassifier(encoder=encoder, random_state=0).fit(items, known)
    listed = diagnose(model, items, known).doubtful_labels
    return np.array([model.doubtful_labels_[row] for row in rows]), len(listed)


def doubt_by_cleanlab(X: Matrix, given: Labels) -> np.ndarray:
    given, learner = (
        pd.factorize(given)[0],
        LogisticRegressionCV(Cs=5, cv=3, scoring="neg_log_loss"),
    )
    chances = cross_val_predict(learner, X, given, method="predict_proba")
    return -get_label_quality_scores(given, chances)


def compare(
    items: Features,
    X: Matrix,
    rows: Indices,
    given: Labels,
    truth: Labels,
    encoder: FrameEncoder | None = None,
) -> dict[str, float]:
    is_wrong = given != truth
    our_time, (ours, n_listed) = timed(lambda: doubt(items, rows, given, encoder))
    their_time, theirs = timed(lambda: doubt_by_cleanlab(X[rows], given))
    found = (is_wrong[np.argsort(-each)[: is_wrong.sum()]].sum() for each in (ours, theirs))
    return dict(zip(("wrong", "ours", "cleanlab"), (is_wrong.sum(), *found), strict=True)) | {
        "listed": n_listed,
        "listed if none is wrong": doubt(items, rows, truth, encoder)[1],
        "time over cleanlab's": our_time / their_time,
    }


def plant(table: str) -> dict[str, float]:
    data, rng = load_data(table), np.random.default_rng(0)
    rows = rng.permutation(len(data.classes))[:N_ITEMS]
    X, (truth, names) = data.features[rows], pd.factorize(data.classes[rows][:N_LABELS])
    shifts = (rng.random(N_LABELS) < WRONG) * rng.integers(1, len(names), N_LABELS)
    return compare(X, scale(X), np.arange(N_LABELS), (truth + shifts) % len(names), truth)


def read(*paths: str) -> dict[str, float]:
    texts, given, truth = (pd.read_csv(path, index_col=0).iloc[:, 0] for path in paths)
    encoder = FrameEncoder(text_model=TEXT_MODEL).fit(items := texts.to_frame())
    rows, X = texts.index.get_indexer(given.index), encoder.encode(items)
    return compare(items, X, rows, given.to_numpy(), truth[given.index].to_numpy(), encoder)


def main() -> None:
    warnings.simplefilter("ignore")
    found = {table: plant(table) for table in TABLES}
    found |= {"your texts": read(*sys.argv[1:])} if sys.argv[1:] else {}
    print(pd.DataFrame(found).T.round(2).to_string())


if __name__ == "__main__":
    main()
