# Not `localrule: True`, which `use rule` does not pass on.
localrules:
    write_report,
    write_demo_report,
    write_experiment_report,
    compare,


CAPTION = "../report/figure.rst"


def drawing_code(wildcards):
    templates = sorted(find_source("sulearn.reporting").parent.glob("templates/*.j2"))
    return digest(code_digest("sulearn.reporting.__main__"), *map(file_checksum, templates))


def for_report(files):
    """An input function that gives `files(experiment, tree)` for each experiment of a report."""

    def of_each(w):
        names = [w.experiment] if "experiment" in w.keys() else experiments_in(w.tree, w.scope)
        return [file for name in names for file in files(name, w.tree)]

    return of_each


# A rule for each experiment, since its layout decides which tables and figures it has.
for verb, tree, names in [("draw", "", config["experiments"]), ("redraw", "redrawn/", RECORDED)]:
    for name in names:

        rule:
            name:
                f"{verb}_{name}"
            input:
                results=lambda _, name=name, tree=tree: results(name, tree),
                published=published(name),
                memory=MEMORY,
            output:
                tables(name, tree),
                [report(path, CAPTION, category=name) for path in figures(name, tree, ["png"])],
                figures(name, tree, ["pdf"]),
            log:
                f"logs/draw/{tree}{name}.log",
            localrule: True
            params:
                folder=lambda _, input: Path(input.results[0]).parent,
                code=drawing_code,
            message:
                f"Drawing the tables and figures of {name}"
            shell:
                "{PYTHON} -m sulearn.reporting draw {params.folder:q} {output}"
                " --published {input.published:q} > {log} 2>&1"


rule write_report:
    """Put the verdicts, tables, figures and provenance on one page."""
    input:
        results=for_report(results),
        figures=for_report(figures),
    output:
        page="results/{tree}{scope}report.html",
    log:
        "logs/write_report/{tree}{scope}report.log",
    wildcard_constraints:
        scope="(reproduction-)?",
    params:
        folders=for_report(lambda name, tree: [Path(results(name, tree)[0]).parent]),
        options=[],
        code=drawing_code,
    message:
        "Writing {output.page}"
    shell:
        "{PYTHON} -m sulearn.reporting report {output.page} {params.folders:q}"
        " --figures figures/{wildcards.tree}"
        " --published {HOME:q}/config/published {params.options} > {log} 2>&1"


use rule write_report as write_demo_report with:
    output:
        page="results/{tree}{scope}report.html",
        text="results/{tree}{scope}summary.txt",
    wildcard_constraints:
        scope="demo-",
    params:
        options=lambda w, output: ["--text", output.text],


use rule write_report as write_experiment_report with:
    output:
        page="results/{tree}{experiment}/report.html",
    log:
        "logs/write_report/{tree}{experiment}/report.log",


rule compare:
    """List how the results in this folder differ from the committed record. It builds nothing."""
    log:
        "logs/compare.log",
    message:
        "Comparing results/ with the record"
    shell:
        "{PYTHON} -m sulearn.reporting compare results {RECORD:q} 2>&1 | tee {log}"
