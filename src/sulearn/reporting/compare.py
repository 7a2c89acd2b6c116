"""List how a run differs from the committed record."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple

import pandas as pd

from sulearn.experiments.provenance import BORROWED
from sulearn.experiments.settings import own_columns
from sulearn.reporting import wording
from sulearn.reporting.metrics import Metric, metrics_of
from sulearn.reporting.results import Results
from sulearn.reporting.stored import (
    read_provenance,
    read_scores,
    setting_columns,
    with_all_settings,
)
from sulearn.reporting.summary import summarise
from sulearn.reporting.templating import TEMPLATES
from sulearn.reporting.uncertainty import DIGITS, LEVEL, holm, welch_p


class _Found(NamedTuple):
    n_means: int
    moved: list[str]  # by more than chance
    widest: Sequence[str] = ()  # of the rest, since few trials let a wide move pass for chance
    untested: int = 0
    identical: tuple[int, int] | None = None  # of how many shared scores


def differences(results: Path, reference: Path) -> list[str]:
    recorded = sorted(path.parent for path in reference.glob("*/provenance.json"))
    if not recorded:
        raise ValueError(f"There is no record in {reference}.")
    experiments, provenances = dict.fromkeys(folder.name for folder in recorded), {}
    for theirs in recorded:
        ours, record = results / theirs.name, read_provenance(theirs)
        if (ours / "measurements.csv").exists():
            experiments[ours.name] = _compare_theory(ours, theirs)
        elif datasets := [d for d in record["data"] if (ours / d / "scores.csv").exists()]:
            mine, kept = (with_all_settings(read_scores(root, datasets)) for root in (ours, theirs))
            fitted = mine[~mine["reason"].str.startswith(BORROWED)]  # the rest would only agree
            experiments[ours.name] = _compare_scores(fitted, kept, metrics_of(record["experiment"]))
            is_built = (ours / "provenance.json").exists()
            provenances[ours.name] = read_provenance(ours) if is_built else None, record
    template = TEMPLATES.get_template("differences.txt.j2")
    return template.render(experiments=experiments, provenances=provenances).splitlines()


def _compare_scores(mine: pd.DataFrame, theirs: pd.DataFrame, metrics: dict[str, Metric]) -> _Found:
    theirs = theirs.assign(**{key: 0.0 for key in own_columns(mine) if key not in theirs})
    cell = ["dataset", "method", *setting_columns(mine), "metric"]
    trials = mine.merge(theirs, on=[*cell, "trial"], suffixes=("", "_record"))
    same = (trials["value"] == trials["value_record"]) | (
        trials["value"].isna() & (trials["status"] == trials["status_record"])
    )
    cells = summarise(mine).merge(summarise(theirs), on=cell, suffixes=("", "_record"))
    # Where every shared trial agrees, the means can differ only by the choice of trials.
    agreed = trials.assign(agreed=same).groupby(cell, dropna=False)["agreed"].all().reset_index()
    n_cells, cells = len(cells), cells.merge(agreed, on=cell, how="left").query("agreed != True")
    p = _two_sided_p(cells)
    differing = cells[(holm(p) < LEVEL) | (cells["status"] != cells["status_record"])]
    untested = int((pd.isna(p) & (cells["status"] == "ok") & (cells["trials"] < 2)).sum())
    moves = (cells["mean"] - cells["mean_record"]).abs().round(DIGITS).drop(differing.index)
    widest = cells.loc[moves[moves > 0].groupby(cells["metric"]).idxmax()]
    moved, others = (
        [_move(cell, metrics) for cell in some.to_dict("records")] for some in (differing, widest)
    )
    return _Found(n_cells, moved, others, untested, (same.sum(), len(trials)))


def _move(cell: Mapping[str, Any], metrics: dict[str, Metric]) -> str:
    recorded = {k.removesuffix("_record"): v for k, v in cell.items() if k.endswith("_record")}
    here, there = (wording.format_cell(side, metrics[cell["metric"]]) for side in (cell, recorded))
    return (
        f"{cell['dataset']}, {cell['method']}, {wording.describe_setting(cell)}: "
        f"{cell['metric']} {here}, recorded {there}"
    )


def _compare_theory(*folders: Path) -> _Found:
    runs = map(Results.load, folders)
    mine, theirs = (run.scores.assign(trials=run.experiment["repeats"]) for run in runs)
    cells = mine.merge(theirs, on=["part", "series", "x"], suffixes=("", "_record"))
    # Random classifiers change with the seed, and exact checks have no sampling error.
    comparable = cells["expected"].fillna(0) == cells["expected_record"].fillna(0)
    cells = cells[comparable & (cells["stderr"] > 0)]
    differing = cells[holm(_two_sided_p(cells)) < LEVEL].to_dict("records")
    move = "{part}, {series} at {x:g}: {mean:.4g}, recorded {mean_record:.4g}"
    return _Found(len(cells), list(map(move.format_map, differing)))


def _two_sided_p(cells: pd.DataFrame) -> Any:
    errors = cells[["stderr", "trials", "stderr_record", "trials_record"]].to_numpy(float).T
    return 2 * welch_p((cells["mean"] - cells["mean_record"]).abs().round(DIGITS), *errors)
