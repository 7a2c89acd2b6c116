"""Results built in memory from given values."""

from dataclasses import asdict

import numpy as np
import pandas as pd
from tiny_project import REPOSITORY

from sulearn.experiments.settings import SETTING_COLUMNS, Setting
from sulearn.registry import METHODS
from sulearn.reporting.published import read_published
from sulearn.reporting.results import Results
from sulearn.reporting.summary import CELL, summarise

USUAL = asdict(Setting(0.7, 500, 500))


def published(name):
    return read_published(REPOSITORY / f"config/published/{name}.csv")


def sample(mean, stderr, n=20):
    """Values with exactly this mean and standard error."""
    ramp = np.arange(n) - (n - 1) / 2
    return mean + ramp / ramp.std(ddof=1) * stderr * np.sqrt(n)


def results_of(cells, name="table4", metric="accuracy"):
    """A cell is (dataset, method, values[, setting]); a value of None is a failed trial."""
    rows = [
        {
            "dataset": dataset,
            "method": method,
            **(setting[0] if setting else USUAL),
            "trial": trial,
            "metric": metric,
            "value": np.nan if value is None else value,
            "status": "failed" if value is None else "ok",
            "reason": "It <b>collapsed</b> at 5% | $x_1$." if value is None else "",
        }
        for dataset, method, values, *setting in cells
        for trial, value in enumerate(values)
    ]
    scores = pd.DataFrame(rows)
    methods = list(scores["method"].unique())
    experiment = {
        "name": name,
        "datasets": list(scores["dataset"].unique()),
        "methods": methods,
        "roles": {method: METHODS[method].role for method in methods},
        "settings": scores[SETTING_COLUMNS].drop_duplicates().to_dict("records"),
        "trials": scores["trial"].max() + 1,
        "metric": metric,
        "flip_labels": False,
        "partial": [],
    }
    paper = published(name) if name != "benchmark" else pd.DataFrame(columns=CELL)
    return Results({"experiment": experiment}, scores, summarise(scores), paper)


def like_the_paper(name, change=lambda cell: cell["mean"]):
    paper = published(name)
    cells = [
        (
            c["dataset"],
            c["method"],
            sample(change(c), c["stderr"], c["trials"]),
            dict(c[SETTING_COLUMNS]),
        )
        for _, c in paper.iterrows()
    ]
    return results_of(cells, name, paper["metric"].iloc[0])
