"""The files that each layout of experiment gets. Planning reads this, so it imports no builder."""

from dataclasses import dataclass
from typing import Literal

from sulearn.experiments.settings import DEMO_PREFIX


@dataclass(frozen=True)
class Layout:
    """Every experiment gets ``table`` and one figure, of its own name."""

    # "leads": each method's mean and the lead over it. "curves": means over the data sets, along
    # whatever is swept. "curves-by-dataset": the same, for each data set. "published": our scores
    # against the paper's. Where a run has nothing for its figure, it gets "leads".
    figure: Literal["leads", "curves", "curves-by-dataset", "published", "theory"]
    table: Literal["scores", "budgets", "table4", "theory"] = "scores"  # its module in tables/
    ranks: bool = True  # the table ``ranks``, and its critical-difference diagram
    priors: bool = False  # the table ``priors``


LAYOUTS = {
    "table4": Layout("published", "table4"),
    "figure4": Layout("curves-by-dataset", ranks=False),
    "figure5": Layout("curves-by-dataset", ranks=False),
    "theory": Layout("theory", "theory", ranks=False),
    "cc18": Layout("leads"),
    "images": Layout("curves-by-dataset", "budgets"),
    "texts": Layout("curves-by-dataset", "budgets"),
    "benchmark": Layout("leads", priors=True),
    "robustness": Layout("curves", priors=True),
    "by-setting": Layout("curves", priors=True),
    "answers": Layout("curves"),
    "many-classes": Layout("leads"),
    "questions": Layout("curves"),
}


def table_names(layout: str, has_published: bool) -> list[str]:
    """The files of an experiment's tables, with the summary that they are made from."""
    own = LAYOUTS[layout]
    due = {"table": True, "ranks": own.ranks, "priors": own.priors, "comparison": has_published}
    files = [f"{name}.{form}" for name in filter(due.get, due) for form in ("md", "tex")]
    return files if layout == "theory" else ["summary.csv", *files]


def figure_names(experiment: str, layout: str) -> list[str]:
    """The names of an experiment's figures, without folder or suffix."""
    if layout == "theory":  # with the paper's figures of losses
        prefix = DEMO_PREFIX if experiment.startswith(DEMO_PREFIX) else ""
        return [experiment, f"{prefix}figure2", f"{prefix}figure3"]
    # The demo's one or two data sets are too few to rank by.
    is_ranked = LAYOUTS[layout].ranks and not experiment.startswith(DEMO_PREFIX)
    return [experiment, *[f"{experiment}-ranks"] * is_ranked]
