"""Results built in memory from given values."""

import json
from dataclasses import asdict
from pathlib import Path

import numpy as np
import pandas as pd

from sulearn.experiments.settings import SETTING_COLUMNS, Setting
from sulearn.registry import METHODS
from sulearn.reporting.published import TRIALS, read_published
from sulearn.reporting.results import Results

REPOSITORY = Path(__file__).parents[1]
USUAL = {"prior": 0.7, "n_pairs": 500, "n_unlabeled": 500}
REASON = "It <b>collapsed</b> at 5% | $x_1$."
FACTS = {
    "source": "made up",
    "content_sha256": "0" * 64,
    "rows": 1000,
    "rows_at_source": None,
    "rows_without_class": 0,
    "features": 5,
    "class_counts": [500, 300, 200],
    "columns_left_out": [],
}


def published(name):
    return read_published(REPOSITORY / f"config/published/{name}.csv")


def sample(mean, stderr, n=20):
    """Values with exactly this mean and standard error."""
    ramp = np.arange(n) - (n - 1) / 2
    return mean + ramp / ramp.std(ddof=1) * stderr * np.sqrt(n)


def scores_of(cells, metric="accuracy"):
    """A cell is (dataset, method, values[, setting]). None is a failed trial, "skip" a skipped."""
    outcomes = {None: (np.nan, "failed", REASON), "skip": (np.nan, "skipped", "needs 9 rows")}
    rows = [
        (dataset, method, *setting, trial, metric, *outcomes.get(value, (value, "ok", "")))
        for dataset, method, values, *given in cells
        for setting in [asdict(Setting(**(given[0] if given else USUAL))).values()]
        for trial, value in enumerate(values)
    ]
    columns = [
        "dataset",
        "method",
        *SETTING_COLUMNS,
        "trial",
        "metric",
        "value",
        "status",
        "reason",
    ]
    return pd.DataFrame(rows, columns=columns)


def results_of(cells, name="sweep", metric="accuracy", **experiment):
    """``cells`` is a list for ``scores_of``, or scores."""
    scores = cells if isinstance(cells, pd.DataFrame) else scores_of(cells, metric)
    datasets, methods = (list(scores[column].unique()) for column in ("dataset", "method"))
    entries = {method: METHODS.get(method, METHODS["pair-likelihood"]) for method in methods}
    settings = json.loads(scores[SETTING_COLUMNS].drop_duplicates().to_json(orient="records"))
    provenance = {
        "format": 2,
        "experiment": {
            "name": name,
            "layout": name if name in TRIALS else "by-setting",
            "seed": 7,
            "datasets": datasets,
            "methods": methods,
            "trials": int(scores["trial"].max()) + 1,
            "settings": settings,
            "protocol": "leak_free",
            "su_prior": "km2",
            "metrics": [
                m for m in scores["metric"].unique() if m not in ("abs_error", "prior_bias")
            ],
            "flip_labels": False,
            "partial": [],
            "roles": {method: entry.role for method, entry in entries.items()},
            "given": {method: _given(entry) for method, entry in entries.items()},
            "variants": {},
            "labels": {},
            **experiment,
        },
        "versions": {"numpy": ["2.0"]},
        "code": dict.fromkeys(methods, "abc"),
        "cpu_seconds": 60,
        "data": dict.fromkeys(datasets, FACTS),
        "seconds_by_setting": {
            dataset: {method: [len(method) / 10] * len(settings) for method in methods}
            for dataset in datasets
        },
    }
    return Results(provenance, scores, published(name) if name in TRIALS else None)


def like_the_paper(name, change=lambda cell: cell["mean"]):
    scores = [
        scores_of(
            [
                (
                    cell["dataset"],
                    cell["method"],
                    sample(change(cell), cell["stderr"], cell["trials"]),
                    {column: cell[column] for column in USUAL},
                )
                for cell in cells.to_dict("records")
            ],
            metric,
        )
        for metric, cells in published(name).groupby("metric")
    ]
    return results_of(pd.concat(scores, ignore_index=True), name)


def store(results, root):
    """Write the files that the workflow would, and return their folder."""
    folder = root / results.experiment["name"]
    for dataset, scores in results.scores.groupby("dataset"):
        (folder / dataset).mkdir(parents=True, exist_ok=True)
        scores.to_csv(folder / dataset / "scores.csv", index=False)
    (folder / "provenance.json").write_text(json.dumps(results.provenance))
    return folder


def _given(entry):
    facts = {
        "labels": entry.role == "ceiling",
        "prior": entry.role == "given-prior",
        "classes": entry.needs_classes,
    }
    return [fact for fact, known in facts.items() if known]
