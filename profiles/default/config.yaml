# Snakemake loads this by itself, because it lies beside the Snakefile.
rerun-incomplete: true  # after a kill, redo the jobs that were under way
scheduler: greedy  # the default solves an integer program before each job
