import numpy as np
from sklearn.linear_model import RidgeClassifier

from sulearn.features.topics import find_topics, unit_rows, with_topics


def test_topics_part_classes_that_no_plane_parts():
    rng = np.random.default_rng(0)
    centres = rng.normal(size=(10, 12))
    topic = rng.integers(20, size=900)
    # Each topic shares its class with the one opposite to it.
    vectors = np.r_[centres, -centres][topic] + 0.2 * rng.normal(size=(900, 12))
    classes = topic % 2

    def accuracy(X):
        return RidgeClassifier().fit(X[:300], classes[:300]).score(X[600:], classes[600:])

    assert accuracy(vectors) < 0.8
    assert accuracy(with_topics(vectors, *find_topics(vectors[:600]))) > 0.97


def test_no_topic_is_one_text():
    vectors = unit_rows(np.random.default_rng(0).normal(size=(300, 50)))
    mean, topics = find_topics(vectors)
    assert (unit_rows(vectors - mean) @ topics.T).max() < 0.9
