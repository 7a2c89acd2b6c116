"""Learn from a data frame and careless answers, and find the wrong ones."""

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
from sklearn.datasets import load_wine

from sulearn import PairLikelihoodClassifier, Supervision, diagnose

items, truth = load_wine(return_X_y=True, as_frame=True)
rng = np.random.default_rng(0)
pairs = np.array([rng.choice(len(items), 2, replace=False) for _ in range(400)])
same = np.equal(*truth.to_numpy()[pairs.T]) ^ (rng.random(len(pairs)) < 0.1)
known = Supervision(len(items)).with_answers(pairs, same)

model = PairLikelihoodClassifier(random_state=0).fit(items, known)
found = diagnose(model, items, known)
caught = sum((truth[a.first] == truth[a.second]) != a.same for a in found.doubtful_answers)
n_wrong = np.sum(same != np.equal(*truth.to_numpy()[pairs.T]))
print(f"{n_wrong} answers are wrong. It doubts {len(found.doubtful_answers)}, {caught} rightly.")

importances = pd.Series(found.importances)
x, y = importances.index[:2]
_, (left, right) = plt.subplots(1, 2, figsize=(8, 3.4), layout="constrained")
importances[::-1].plot.barh(ax=left, title="The columns that matter")
left.set_xlabel("probability moved by shuffling")
for name, members in items.groupby(model.labels_):
    right.scatter(members[x], members[y], s=12, label=name)
right.set(title="The classes found", xlabel=x, ylabel=y)
right.legend()
plt.show()
