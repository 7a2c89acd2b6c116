"""Find the ten digits by asking which images are alike."""

import matplotlib.pyplot as plt
import numpy as np
from sklearn.datasets import load_digits
from sklearn.metrics import adjusted_rand_score

from sulearn import PairLikelihoodClassifier, Supervision, suggest_pairs

items, truth = load_digits(return_X_y=True)
known = Supervision(len(items))
for _ in range(30):
    pairs = suggest_pairs(items, known, n=10, random_state=0)
    known = known.with_answers(pairs, truth[pairs[:, 0]] == truth[pairs[:, 1]])

model = PairLikelihoodClassifier(random_state=0).fit(items, known)
print(f"{len(model.classes_)} classes from {len(known.same) + len(known.different)} answers")
print(f"Adjusted Rand index against the digits: {adjusted_rand_score(truth, model.labels_):.2f}")

_, axes = plt.subplots(1, len(model.classes_), figsize=(8, 1.2), layout="constrained")
for ax, name, share in zip(axes, model.classes_, model.class_shares_, strict=True):
    ax.imshow(np.mean(items[model.labels_ == name], axis=0).reshape(8, 8), cmap="Greys")
    ax.set(title=f"{share:.0%}", xticks=[], yticks=[])
plt.show()
