"""Published numbers, in the columns of a summary."""

from pathlib import Path

import pandas as pd

from sulearn.reporting.metrics import PRIOR_BIAS, PRIOR_ERROR
from sulearn.reporting.stored import with_all_settings

TRIALS = {"table4": 20, "figure4": 100, "figure5": 50}  # in Bao, Niu and Sugiyama
SQUARED, HINGE, INFERRED_HINGE = "su-squared", "su-double-hinge", "su-double-hinge-as-published"
BASELINES = ("kmeans", "itml", "seraph", "3smic", "dimc", "imsat")


def read_published(path: Path) -> pd.DataFrame:
    """Read a file of config/published. ``rounding`` is half a unit of its last digit.

    Its numbers stand beside every setting that agrees with them in the columns that they have.
    """
    name, table = path.stem, pd.read_csv(path)
    if name == "images":
        unknown = {"stderr": float("nan"), "rounding": 0.05, "trials": 5}
        return table.rename(columns={"accuracy": "mean"}).assign(metric="accuracy", **unknown)
    if name == "table4":
        metric, rounding = "accuracy", 0.05
        table = table.assign(prior=0.7, n_pairs=500, n_unlabeled=500)
        # The paper has one double-hinge column, and both of ours are set beside it.
        hinge = table[table["method"] == INFERRED_HINGE]
        table = pd.concat([table, hinge.assign(method=HINGE)], ignore_index=True)
    elif name == "figure4":
        metric, rounding = PRIOR_ERROR, 0.0005
        half = table["n_total"] // 2
        table = table.assign(prior=0.7, n_pairs=half, n_unlabeled=half, stderr=table["band"])
    else:
        metric, rounding = "error", 0.0005
        table = table.assign(method=SQUARED, n_pairs=200)
    table = table.rename(columns={metric: "mean"})
    # Figure 4 may plot either statistic, so both of ours are set beside it.
    readings = [metric, PRIOR_BIAS] if name == "figure4" else [metric]
    cells = pd.concat([table.assign(metric=reading) for reading in readings], ignore_index=True)
    return with_all_settings(cells.assign(rounding=rounding, trials=TRIALS[name]))
