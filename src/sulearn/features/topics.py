"""Describe the vector of a text, or of a picture, by the clusters that it lies among.

A class of texts is often several tight topics, which no plane parts from the rest. Features that
say which topic a text is in let one paired text speak for all of its topic.
"""

import warnings

import numpy as np
from scipy.special import softmax

from sulearn.arrays import Matrix, Vector

_TEXTS_PER_TOPIC = 6
FEWEST_TEXTS = 3  # so that no centre is one text's vector
_MAX_TOPICS = 300
_SHARPNESS = 12.0  # of a text's memberships, in nats for each unit of cosine
_KINSHIP = 2.0  # likewise, of the likeness between two topics


def find_topics(vectors: Matrix) -> tuple[Vector, Matrix]:
    """Return the mean of distinct texts' vectors, and their clusters' directions from it."""
    from sklearn.cluster import KMeans
    from sklearn.exceptions import ConvergenceWarning

    mean = vectors.mean(axis=0)
    n_topics = int(np.clip(len(vectors) // _TEXTS_PER_TOPIC, 1, _MAX_TOPICS))
    # Texts that differ only in letter case or past their cut may leave clusters empty.
    with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
        clusters = KMeans(n_topics, max_iter=10, random_state=0).fit(unit_rows(vectors - mean))
    sizes = np.bincount(clusters.labels_, minlength=n_topics)
    return mean, unit_rows(clusters.cluster_centers_[sizes >= FEWEST_TEXTS])


def with_topics(vectors: Matrix, mean: Vector, topics: Matrix) -> Matrix:
    """Return each vector's direction from the mean, and then its topics; each has length one."""
    directions = unit_rows(vectors - mean)
    memberships = softmax(_SHARPNESS * directions @ topics.T, axis=1)
    # The root of the topics' kernel puts texts of kindred topics near each other.
    values, axes = np.linalg.eigh(np.exp(_KINSHIP * (topics @ topics.T - 1), dtype=float))
    root = (axes * np.sqrt(values.clip(0))) @ axes.T
    return np.hstack([directions, unit_rows(memberships @ root)], dtype=np.float32)


def unit_rows(rows: Matrix) -> Matrix:
    """Scale each row to length one; zeros stay zeros."""
    lengths = np.linalg.norm(rows, axis=1, keepdims=True)
    return rows / np.where(lengths > 0, lengths, 1)
