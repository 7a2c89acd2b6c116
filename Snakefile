# Reproduce Bao, Niu and Sugiyama (ICML 2018), and go beyond it. See docs/workflow.md.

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
        lambda _: expand("results/data/{dataset}/provenance.json", dataset=needed_datasets()),


# Each experiment is a target.
for name in config["experiments"]:

    rule:
        name:
            name
        input:
            lambda _, name=name: outputs(name),


onstart:
    start_run()


onsuccess:
    print_demo_summary()


onerror:
    print_causes()
