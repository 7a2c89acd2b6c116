# Not `localrule: True`, which `use rule` does not pass on.
localrules:
    summarise_scores,
    make_table,
    plot_experiment,
    rank_methods,
    plot_losses,
    write_report,
    write_demo_report,
    compare,


rule summarise_scores:
    """Average over trials. The next rules run the same command for other outputs."""
    input:
        results=lambda w: results(w.experiment, w.tree),
        published=lambda w: published(w.experiment),
        memory=MEMORY,
    output:
        "results/{tree}{experiment}/summary.csv",
    log:
        "logs/summarise_scores/{tree}{experiment}.log",
    params:
        python=python,
        folder=lambda w: results_folder(w.experiment, w.tree),
        published=lambda w: [f"--published={path}" for path in published(w.experiment)],
        code=drawing_code,
    message:
        "Writing {output}"
    shell:
        "{params.python:q} -m sulearn.reporting draw {params.folder:q} {output}"
        " {params.published:q} > {log} 2>&1"


use rule summarise_scores as make_table with:
    output:
        multiext("results/{tree}{experiment}/{table}", ".md", ".tex"),
    log:
        "logs/make_table/{tree}{experiment}/{table}.log",
    wildcard_constraints:
        table="table|priors|comparison",


use rule summarise_scores as plot_experiment with:
    output:
        report("figures/{tree}{experiment}.png", category="{experiment}"),
        "figures/{tree}{experiment}.pdf",
    log:
        "logs/plot_experiment/{tree}{experiment}.log",
    message:
        "Drawing {output}"


use rule summarise_scores as rank_methods with:
    output:
        multiext("results/{tree}{experiment}/ranks", ".md", ".tex"),
        report("figures/{tree}{experiment}-ranks.png", category="{experiment}"),
        "figures/{tree}{experiment}-ranks.pdf",
    log:
        "logs/rank_methods/{tree}{experiment}.log",


use rule summarise_scores as plot_losses with:
    input:
        results=lambda w: results(f"{w.scope}theory", w.tree),
        memory=MEMORY,
    output:
        report("figures/{tree}{scope}figure2.png", category="{scope}theory"),
        report("figures/{tree}{scope}figure3.png", category="{scope}theory"),
        expand("figures/{{tree}}{{scope}}figure{number}.pdf", number=[2, 3]),
    log:
        "logs/plot_losses/{tree}{scope}figures.log",
    wildcard_constraints:
        scope="(demo-)?",
    params:
        folder=lambda w: results_folder(f"{w.scope}theory", w.tree),
        published=[],
    message:
        "Drawing {output}"


rule write_report:
    """Put the verdicts, tables, figures and provenance on one page."""
    input:
        results=for_report(results),
        figures=for_report(figures),
        published=for_report(lambda name, tree: published(name)),
        template=HOME / "workflow/report/report.html.j2",
    output:
        page="results/{tree}{scope}report.html",
    log:
        "logs/write_report/{tree}{scope}report.log",
    wildcard_constraints:
        scope="(reproduction-)?",
    params:
        python=python,
        folders=for_report(lambda name, tree: [results_folder(name, tree)]),
        published=HOME / "config/published",
        demo=[],
        code=drawing_code,
    message:
        "Writing {output.page}"
    shell:
        "{params.python:q} -m sulearn.reporting report {output.page} {params.folders:q}"
        " --figures figures/{wildcards.tree} --template {input.template:q}"
        " --published {params.published:q} {params.demo} > {log} 2>&1"


use rule write_report as write_demo_report with:
    output:
        page="results/{tree}{scope}report.html",
        text="results/{tree}{scope}summary.txt",
    wildcard_constraints:
        scope="demo-",
    params:
        demo=lambda w, output: ["--demo", "--text", output.text],


rule compare:
    """List how the results in this folder differ from the committed record. It builds nothing."""
    log:
        "logs/compare.log",
    params:
        python=python,
        record=RECORD,
    message:
        "Comparing results/ with the record"
    shell:
        "{params.python:q} -m sulearn.reporting compare results {params.record:q} 2>&1 | tee {log}"
