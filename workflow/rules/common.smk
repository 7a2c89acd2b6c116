import json
import shlex
import sys
import time
from functools import cache

import yaml

from sulearn.experiments.planning.code_digest import code_digest
from sulearn.experiments.planning.config import ConfigError, check_config
from sulearn.experiments.planning.fits import Fits
from sulearn.experiments.planning.plan import plan_experiments
from sulearn.experiments.planning.sources import download_name, locate
from sulearn.experiments.planning.time_left import show_time_left
from sulearn.experiments.settings import trial_range
from sulearn.reporting.layouts import LAYOUTS, figure_names

# A user's modules may lie in the working folder, where jobs start, or where the run began.
sys.path[:0] = [os.getcwd(), str(START)]
if START != Path.cwd():
    os.environ["PYTHONPATH"] = os.pathsep.join([str(START), os.environ.get("PYTHONPATH", "")])

SCHEMA = yaml.safe_load((HOME / "workflow/schemas/config.schema.yaml").read_bytes())
config.update(check_config(config, SCHEMA))
PLANS = plan_experiments(config)
PAPER = ["table4", "figure4", "figure5", "theory"]
DOWNLOADS = {download_name(entry): name for name, entry in config["sources"].items()}
RECORD = HOME / "results/reference"
RECORDED = {p.parent.name: json.loads(p.read_bytes()) for p in RECORD.glob("*/provenance.json")}
STARTED = time.time()

# Snakemake forgets a result's parameters when .snakemake/ is deleted. This file is then new, which
# repeats the quick jobs. A fit needs no such help: its path holds a digest of its recipe.
MEMORY = Path(".snakemake/created")
if not MEMORY.exists():
    MEMORY.parent.mkdir(exist_ok=True)
    MEMORY.touch()


def one_of(names):
    return "|".join(filter(None, names)) or "(?!)"


wildcard_constraints:
    experiment=one_of({**config["experiments"], **RECORDED}),
    dataset=one_of(config["sources"]),
    tree="(redrawn/)?",  # empty for this run's results; else views of the committed record


# Snakemake does not track a parameter whose function takes `output`, so these rerun nothing.
def python(wildcards, output):
    return sys.executable


def download_options(wildcards, output):
    name = DOWNLOADS[wildcards.download]
    source = config["sources"][name]
    url = config["openml_server" if "openml_id" in source else "susy_url"]
    return {**config, "name": name, "source": json.dumps(source), "url": url}


def fit_options(wildcards, output):
    return fits(wildcards).options(wildcards.method, wildcards.recipe, wildcards.block)


def location(dataset):
    return locate(dataset, config["sources"][dataset], config["data_dir"], START)


def raw_files(wildcards):
    where = location(wildcards.dataset)
    if where.download:
        path = f"results/downloads/{where.download}"
        return {"raw": path, "description": f"{path}.json"}
    return {"raw": where.path or [], "description": []}


def plan(experiment):
    """Refuse a narrowing that leaves nothing, or drops a method from an experiment asked for."""
    found, targets = PLANS[experiment], map(Path, workflow.dag_settings.targets)
    if not found.datasets:
        listed = ", ".join(config["experiments"][experiment]["datasets"])
        raise ConfigError(f"`datasets` leaves nothing of {experiment}, which has: {listed}.")
    if not found.variants or any(experiment in (*path.parts, path.stem) for path in targets):
        require_methods(experiment, found.listed)
    return found


def require_methods(place, listed):
    for method in config["methods"] or []:
        if method not in listed:
            raise ConfigError(
                f"`methods` names {method}, which {place} does not list. Add it to an "
                f"experiment's own `methods`, or choose from: {', '.join(listed)}."
            )


def fits(wildcards):
    return fits_of(wildcards.experiment, wildcards.dataset)


@cache
def fits_of(experiment, dataset):
    return Fits(PLANS[experiment], dataset, location(dataset), config["block_size"])


def experiments_in(tree="", scope=""):
    """The experiments of one report, but for those that `datasets` or `methods` leave empty."""
    if tree:
        if not RECORDED:
            raise ConfigError(f"There is no record in {RECORD}.")
        return [name for name in {**config["experiments"], **RECORDED} if name in RECORDED]
    names = [
        name for name in config["experiments"] if name.startswith("demo-") == (scope == "demo-")
    ]
    names = PAPER if scope == "reproduction-" else names
    listed = [method for name in names if name in PLANS for method in PLANS[name].listed]
    require_methods("this target", dict.fromkeys(listed))
    return [n for n in names if n not in PLANS or (PLANS[n].datasets and PLANS[n].variants)]


def needed_datasets():
    return sorted({d for name in experiments_in() if name in PLANS for d in PLANS[name].datasets})


def layout(experiment, tree=""):
    if tree:
        return RECORDED[experiment]["experiment"]["layout"]
    return PLANS[experiment].layout if experiment in PLANS else "theory"


def results_folder(experiment, tree=""):
    return (RECORD if tree else Path("results")) / experiment


def results(experiment, tree=""):
    """The files that an experiment's tables and figures are made from."""
    if layout(experiment, tree) == "theory":
        names = ["measurements.csv"]
    else:
        sets = RECORDED[experiment]["experiment"]["datasets"] if tree else plan(experiment).datasets
        names = [f"{dataset}/scores.csv" for dataset in sets]
    return [results_folder(experiment, tree) / name for name in [*names, "provenance.json"]]


def published(experiment):
    return list(HOME.glob(f"config/published/{experiment}.csv"))


def figures(experiment, tree=""):
    stems = figure_names(experiment, layout(experiment, tree))
    return expand("figures/{tree}{stem}.{form}", tree=tree, stem=stems, form=["pdf", "png"])


def outputs(experiment, tree=""):
    name = layout(experiment, tree)
    wanted = {"table": True, "ranks": LAYOUTS[name].ranks, "priors": LAYOUTS[name].priors}
    wanted["comparison"] = published(experiment)
    files = expand("{table}.{form}", table=filter(wanted.get, wanted), form=["md", "tex"])
    files += ["summary.csv"] * (name != "theory")
    views = [f"results/{tree}{experiment}/{file}" for file in files] + figures(experiment, tree)
    # Snakemake would not remake a deleted scores.csv while the tables are up to date.
    return [*map(str, results(experiment, tree)), *views]


def everything(tree="", scope=""):
    files = [path for name in experiments_in(tree, scope) for path in outputs(name, tree)]
    return [*files, f"results/{tree}{scope}report.html"]


def for_report(files):
    """An input function that gives `files(experiment, tree)` for each experiment of a report."""
    return lambda w: [f for name in experiments_in(w.tree, w.scope) for f in files(name, w.tree)]


def drawing_code(wildcards):
    return code_digest("sulearn.reporting.__main__")


def expected_seconds(job):
    """A job's start, and its trials at the record's pace."""
    if job.rule.name not in ("fit_method", "estimate_prior"):
        return 1
    timings = [t for r in RECORDED.values() for t in r.get("seconds_per_trial", {}).values()]
    seconds = list(filter(None, (timing.get(job.wildcards.method) for timing in timings))) or [1]
    n_fits = len(job.params.fit["settings"]) * len(trial_range(job.params.fit["trials"]))
    return 2 + n_fits * sum(seconds) / len(seconds)


def start_run():
    # Snakemake writes this path unquoted into a cluster's job scripts.
    if workflow.non_local_exec and shlex.quote(sys.executable) != sys.executable:
        raise WorkflowError(
            f"Cluster jobs cannot start {sys.executable}, because of a space or another special "
            "character in its path. Install sulearn in a folder with a plain name."
        )
    # Snakemake's limit on jobs a second leaves a timer behind for each job, and every timer then
    # reschedules once a second. In a long local run that would take a core. No option turns it off.
    if not workflow.non_local_exec:
        workflow.scheduler.job_rate_limiter = None
    costs = {job: expected_seconds(job) for job in workflow.dag.needrun_jobs()}
    show_time_left(costs, workflow.dag.finished, workflow.resource_settings.cores or 1, logger.info)


def written_in_this_run(paths):
    return [path for path in sorted(paths) if path.stat().st_mtime >= STARTED]


def print_demo_summary():
    for path in written_in_this_run(Path("results").glob("demo-summary.txt")):
        print(path.read_text(encoding="utf-8"), file=sys.stderr)


def print_causes():
    for path in written_in_this_run(Path("logs").rglob("*.log")):
        last_line = path.read_text(encoding="utf-8").rstrip().rpartition("\n")[2]
        if last_line.startswith("error: "):
            print(f"{last_line} (log: {path})", file=sys.stderr)
