# Reproduce Bao, Niu and Sugiyama (ICML 2018), and benchmark the field. See docs/workflow.md.
#
#   fetch_data → prepare_data → build_splits → fit_method → collect_scores → draw_* → write_report

import os
from pathlib import Path

# The checkout, or the installed copy. Outputs go to the working folder.
HOME = Path(workflow.basedir)
# Where the command was typed, which -d makes another folder. A cluster's jobs inherit it.
START = Path(os.environ.setdefault("SULEARN_START", workflow.rundir))


configfile: HOME / "config/config.yaml"
configfile: HOME / "config/sources.yaml"
configfile: HOME / "config/experiments.yaml"


for folder in dict.fromkeys([START, Path.cwd()]):
    if (folder / "config/local.yaml").exists():

        configfile: folder / "config/local.yaml"


include: "workflow/rules/common.smk"
include: "workflow/rules/data.smk"
include: "workflow/rules/fit.smk"
include: "workflow/rules/scores.smk"
include: "workflow/rules/views.smk"


rule all:
    """Every experiment but the demo, and the report."""
    default_target: True
    input:
        lambda _: everything(),


rule reproduction:
    """Only the paper's own experiments."""
    input:
        lambda _: everything(scope="reproduction-"),


rule demo:
    """Every experiment in small, on bundled data."""
    input:
        lambda _: everything(scope="demo-"),
        "results/demo-summary.txt",


rule figures:
    input:
        lambda _: [path for path in everything() if path.startswith("figures/")],


rule redraw:
    """The tables, figures and report of the committed record."""
    input:
        lambda _: everything(tree="redrawn/"),


rule fetch:
    """Download and check every data set that a run needs, so that the rest works offline."""
    input:
        lambda _: expand(
            "results/data/{dataset}/provenance.json",
            dataset={
                d for name in experiments_in() if name in PLANS for d in PLANS[name].datasets
            },
        ),


# Each experiment is a target, which ends with a page of its own.
for name in config["experiments"]:

    rule:
        name:
            name
        input:
            lambda _, name=name: outputs(*narrowed([name], config["methods"], PLANS, name)),
            f"results/{name}/report.html",


onstart:
    # Snakemake writes this path unquoted into a cluster's job scripts.
    if workflow.non_local_exec and shlex.quote(sys.executable) != sys.executable:
        raise WorkflowError(
            f"Cluster jobs cannot start {sys.executable}, because of a space or another special "
            "character in its path. Install sulearn in a folder with a plain name."
        )
    # A limit on the rate of jobs leaves a thread behind for each, and no option turns it off. No
    # local run comes near the default one.
    limit = workflow.scheduling_settings.max_jobs_per_timespan
    if not workflow.non_local_exec and limit and (limit.max_jobs, limit.timespan) == (100, 1):
        workflow.scheduler.job_rate_limiter = None


onsuccess:
    cancel_timers()
    print(*NOTES, *closing_lines(since=STARTED), sep="\n", file=sys.stderr)


onerror:
    cancel_timers()
    print(*closing_lines(since=STARTED), sep="\n", file=sys.stderr)
