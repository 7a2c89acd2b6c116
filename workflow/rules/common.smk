import json
import shlex
import sys
import threading
import time
from functools import cache

import yaml

from sulearn.experiments.closing import closing_lines
from sulearn.experiments.planning.code_digest import code_digest, digest, file_checksum, find_source
from sulearn.experiments.planning.config import ConfigError, check_config
from sulearn.experiments.planning.fits import Fits
from sulearn.experiments.planning.plan import narrowed, plan_experiments
from sulearn.experiments.planning.programs import conda_program, environment_folder
from sulearn.experiments.planning.sources import (
    NEEDS_EXTRA,
    download_name,
    lacks_extra,
    locate,
    model_folder,
)
from sulearn.reporting.layouts import figure_names, table_names

# A user's modules may lie in the working folder, where jobs start, or where the run began.
sys.path[:0] = [os.getcwd(), str(START)]
if START != Path.cwd():
    os.environ["PYTHONPATH"] = os.pathsep.join([str(START), os.environ.get("PYTHONPATH", "")])

SCHEMA = yaml.safe_load((HOME / "workflow/schemas/config.schema.yaml").read_bytes())
config.update(check_config(config, SCHEMA))
PLANS = plan_experiments(config, START)
PAPER = ["table4", "figure4", "figure5", "theory"]
RECORD = HOME / "results/reference"
RECORDED = {
    path.parent.name: json.loads(path.read_bytes())["experiment"]
    for path in RECORD.glob("*/provenance.json")
}
PYTHON = shlex.quote(sys.executable)
STARTED = time.time()
NOTES = []  # said while planning, and again at the end

# Snakemake forgets a result's parameters when .snakemake/ is deleted. This file is then new, which
# repeats the quick jobs. A fit needs no such help: its path holds a digest of its recipe.
MEMORY = Path(".snakemake/created")
if not MEMORY.exists():
    MEMORY.parent.mkdir(exist_ok=True)
    MEMORY.touch()


def cancel_timers():
    """Python would otherwise wait out the span of --max-jobs-per-timespan before it exits."""
    for thread in threading.enumerate():
        if isinstance(thread, threading.Timer):
            thread.cancel()


def one_of(names):
    return "|".join(filter(None, names)) or "(?!)"


wildcard_constraints:
    experiment=one_of(config["experiments"]),
    dataset=one_of(config["sources"]),
    tree="(redrawn/)?",  # empty for this run's results; else views of the committed record


@cache
def location(dataset):
    return locate(dataset, config["sources"][dataset], config["data_dir"], START)


def plan(experiment):
    found = PLANS[experiment]
    if not found.datasets or not found.variants:
        narrowed([experiment], config["methods"], PLANS, experiment)  # says what is wrong
    return found


@cache
def fits(experiment, dataset):
    return Fits(plan(experiment), dataset, location(dataset).digest, config["block_size"])


def experiments_in(tree="", scope=""):
    """The experiments of one report."""
    if tree:
        if not RECORDED:
            raise ConfigError(f"There is no record in {RECORD}.")
        return [name for name in {**config["experiments"], **RECORDED} if name in RECORDED]
    names = [n for n in config["experiments"] if n.startswith("demo-") == (scope == "demo-")]
    names = narrowed(PAPER if scope == "reproduction-" else names, config["methods"], PLANS)
    return [name for name in names if not is_left_out(name)]


@cache
def is_left_out(experiment):
    """Say so, once, if all of an experiment's data sets need an extra that is not installed."""
    datasets = PLANS[experiment].datasets if experiment in PLANS else []
    if not datasets or not all(lacks_extra(config["sources"][name]) for name in datasets):
        return False
    NOTES.append(f"This run leaves out `{experiment}`, which {NEEDS_EXTRA}")
    print(NOTES[-1], file=sys.stderr)
    return True


def layout(experiment, tree=""):
    if tree:
        return RECORDED[experiment]["layout"]
    return PLANS[experiment].layout if experiment in PLANS else "theory"


def results(experiment, tree=""):
    """The files that an experiment's tables and figures are made from."""
    if layout(experiment, tree) == "theory":
        names = ["measurements.csv"]
    else:
        datasets = RECORDED[experiment]["datasets"] if tree else plan(experiment).datasets
        names = [f"{dataset}/scores.csv" for dataset in datasets]
    folder = RECORD if tree else "results"
    return [f"{folder}/{experiment}/{name}" for name in ["provenance.json", *names]]


def published(experiment):
    return list(HOME.glob(f"config/published/{experiment}.csv"))


def tables(experiment, tree=""):
    names = table_names(layout(experiment, tree), has_published=bool(published(experiment)))
    return [f"results/{tree}{experiment}/{name}" for name in names]


def figures(experiment, tree="", forms=("png", "pdf")):
    stems = figure_names(experiment, layout(experiment, tree))
    return [f"figures/{tree}{stem}.{form}" for stem in stems for form in forms]


def outputs(experiment, tree=""):
    # Snakemake would not remake a deleted scores.csv while the tables are up to date.
    return [*results(experiment, tree), *tables(experiment, tree), *figures(experiment, tree)]


def everything(tree="", scope=""):
    files = [path for name in experiments_in(tree, scope) for path in outputs(name, tree)]
    return [*files, f"results/{tree}{scope}report.html"]
