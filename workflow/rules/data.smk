rule fetch_data:
    """Download a data set. No setting or edit repeats it, so that a run can go on offline."""
    output:
        raw="results/downloads/{download}",
        description="results/downloads/{download}.json",
    log:
        "logs/fetch_data/{download}.log",
    wildcard_constraints:
        download=one_of(DOWNLOADS),
    priority: 2  # an outage should stop the run at its start
    localrule: True  # compute nodes are often offline
    params:
        python=python,
        fetch=download_options,
    message:
        "Downloading {wildcards.download}"
    shell:
        "{params.python:q} -m sulearn.experiments fetch --name {params.fetch[name]}"
        " --source {params.fetch[source]:q} --url {params.fetch[url]:q}"
        " --attempts {params.fetch[download_attempts]} --timeout {params.fetch[download_timeout]}"
        " --path {output.raw} --description {output.description} > {log} 2>&1"


rule prepare_data:
    """Read and check a data set, and store its features, classes and provenance."""
    input:
        unpack(raw_files),
        memory=MEMORY,
    output:
        features="results/data/{dataset}/features.npy",
        labels="results/data/{dataset}/labels.npz",
        record="results/data/{dataset}/provenance.json",
    log:
        "logs/prepare_data/{dataset}.log",
    priority: 1
    resources:
        mem_mb=4000,
        runtime=10,
    params:
        python=python,
        place=lambda w, input: input.raw or "bundled data",
        source=lambda w: json.dumps(location(w.dataset).entry),
        reader=lambda w: location(w.dataset).reader,
        origin=lambda w: json.dumps(location(w.dataset).origin),
        code=lambda w: location(w.dataset).digest,
    message:
        "Preparing {wildcards.dataset} from {params.place}"
    shell:
        "{params.python:q} -m sulearn.experiments prepare --name {wildcards.dataset}"
        " --source {params.source:q} --reader {params.reader} --origin {params.origin:q}"
        " --path {input.raw:q} --description {input.description}"
        " --features {output.features} --labels {output.labels} --record {output.record}"
        " > {log} 2>&1"
