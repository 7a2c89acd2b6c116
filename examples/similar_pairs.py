"""Two classes from similar pairs alone, by the paper's method and by ours."""

import matplotlib.pyplot as plt
import numpy as np
from sklearn.datasets import make_moons
from sklearn.inspection import DecisionBoundaryDisplay

from sulearn import PairLikelihoodClassifier, SUClassifierCV, Supervision

items, truth = make_moons((700, 300), noise=0.15, random_state=0)
new, new_truth = make_moons((700, 300), noise=0.15, random_state=1)
pairs = np.random.default_rng(0).choice(len(items), (400, 2), replace=False)
similar = pairs[truth[pairs[:, 0]] == truth[pairs[:, 1]]]
known = Supervision(len(items), same=similar)

models = {
    "SU, given the class shares": SUClassifierCV(prior=0.7),
    "Pair likelihood": PairLikelihoodClassifier(random_state=0),
}
_, axes = plt.subplots(1, 2, figsize=(8, 3.2), sharey=True, layout="constrained")
for ax, (name, model) in zip(axes, models.items(), strict=True):
    model.fit(items, known)
    accuracy = np.mean((model.predict(new) == 1) == (new_truth == 0))  # 1 is the larger class
    print(f"{name}: {accuracy:.0%} of new items right, from {len(similar)} pairs")
    DecisionBoundaryDisplay.from_estimator(
        model, items, response_method="predict", eps=0.2, cmap="coolwarm", alpha=0.3, ax=ax
    )
    ax.scatter(*items.T, s=3, color="grey")
    ax.plot(*items[similar[:12]].T, "o-", color="black", markersize=3, linewidth=0.6)
    ax.set_title(name)
plt.show()
