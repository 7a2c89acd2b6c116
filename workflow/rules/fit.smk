rule fit_method:
    """Run one method on a block of trials. `recipe` covers the inputs, so their dates don't count."""
    input:
        features=ancient("results/data/{dataset}/features.npy"),
        labels=ancient("results/data/{dataset}/labels.npz"),
        record=ancient("results/data/{dataset}/provenance.json"),
        priors=lambda w: ancient(fits(w).priors(w.method, w.recipe, w.block)),
    output:
        fits="results/{experiment}/{dataset}/fits/{method}/{recipe}/{block}.json",
    log:
        "logs/fit/{experiment}/{dataset}/{method}/{recipe}/{block}.log",
    wildcard_constraints:
        method="(?!km[12]/)[^/]+",
    resources:
        mem_mb=2000,
        runtime=15,
    params:
        python=python,
        fit=fit_options,
    message:
        "Fitting {params.fit[name]} on {wildcards.dataset} for {wildcards.experiment}, "
        "trials {params.fit[trials]}"
    shell:
        "{params.python:q} -m sulearn.experiments fit"
        " --estimator {params.fit[estimator]} --params {params.fit[params]:q}"
        " --role {params.fit[role]} --traits {params.fit[traits]} --code {params.fit[code]}"
        " --experiment {wildcards.experiment} --dataset {wildcards.dataset}"
        " --seed {params.fit[seed]} --trials {params.fit[trials]} --settings {params.fit[settings]}"
        " --protocol {params.fit[protocol]} --test-rows {params.fit[test_rows]:q}"
        " {params.fit[switches]} --features {input.features} --labels {input.labels}"
        " --record {input.record} --priors {input.priors} --fits {output.fits} > {log} 2>&1"


# The SU methods share one estimate of each trial's prior.
use rule fit_method as estimate_prior with:
    wildcard_constraints:
        method="km[12]",


rule collect_scores:
    """Gather one data set's fits into a row for each method, setting, trial and metric."""
    input:
        fits=lambda w: plan(w.experiment) and fits(w).files(),
        record="results/data/{dataset}/provenance.json",
        memory=MEMORY,
    output:
        scores="results/{experiment}/{dataset}/scores.csv",
        run="results/{experiment}/{dataset}/provenance.json",
    log:
        "logs/collect_scores/{experiment}/{dataset}.log",
    localrule: True
    params:
        python=python,
        methods=lambda w: json.dumps(fits(w).folders()),
        settings=lambda w: [str(setting) for setting in PLANS[w.experiment].settings],
        last_trial=lambda w: PLANS[w.experiment].trials - 1,
        metrics=lambda w: PLANS[w.experiment].metrics,
        code=code_digest("sulearn.experiments.collect"),
    message:
        "Collecting {output.scores}"
    shell:
        "{params.python:q} -m sulearn.experiments collect --dataset {wildcards.dataset}"
        " --methods {params.methods:q} --settings {params.settings} --trials 0-{params.last_trial}"
        " --metrics {params.metrics} --fits {input.fits} --record {input.record}"
        " --scores {output.scores} --run {output.run} > {log} 2>&1"


rule record_provenance:
    """Note an experiment's config, data, code, versions and CPU time."""
    input:
        runs=lambda w: expand(
            rules.collect_scores.output.run, **w, dataset=plan(w.experiment).datasets
        ),
        memory=MEMORY,
    output:
        provenance="results/{experiment}/provenance.json",
    log:
        "logs/record_provenance/{experiment}.log",
    wildcard_constraints:
        experiment=one_of(PLANS),
    localrule: True
    params:
        python=python,
        experiment=lambda w: json.dumps(PLANS[w.experiment].describe()),
        code=code_digest("sulearn.experiments.provenance"),
    message:
        "Recording {output.provenance}"
    shell:
        "{params.python:q} -m sulearn.experiments provenance --experiment {params.experiment:q}"
        " --runs {input.runs} --provenance {output.provenance} > {log} 2>&1"


rule check_theory:
    """Measure the paper's theorems on Gaussians, where the true risk is known."""
    input:
        memory=MEMORY,
    output:
        measurements="results/{experiment}/measurements.csv",
        provenance="results/{experiment}/provenance.json",
    log:
        "logs/check_theory/{experiment}.log",
    wildcard_constraints:
        experiment=one_of(config["experiments"].keys() - PLANS.keys()),
    resources:
        mem_mb=1000,
        runtime=5,
    params:
        python=python,
        seed=config["seed"],
        repeats=lambda w: config["experiments"][w.experiment]["repeats"],
        code=lambda _: code_digest("sulearn.experiments.theory.run"),
    message:
        "Checking the theorems for {wildcards.experiment}"
    shell:
        "{params.python:q} -m sulearn.experiments theory --name {wildcards.experiment}"
        " --seed {params.seed} --repeats {params.repeats} --code {params.code}"
        " --measurements {output.measurements} --provenance {output.provenance} > {log} 2>&1"
