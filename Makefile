PYTHON ?= python3
CORES ?= 2
# Relative, because the checkout's own path may hold a space.
VENV_PYTHON := .venv/bin/python
SNAKEMAKE := $(VENV_PYTHON) -m snakemake --cores $(CORES)
INSTALLED := .venv/.installed

.PHONY: demo paper test lint docs install install-models test-lowest record lock

demo: $(INSTALLED)
	rm -f results/demo-summary.txt
	$(SNAKEMAKE) demo

paper: $(INSTALLED)
	$(SNAKEMAKE)

test: $(INSTALLED)
	$(VENV_PYTHON) -m pytest --numprocesses $(CORES) --dist loadfile

lint: $(INSTALLED)
	$(VENV_PYTHON) -m ruff check .
	$(VENV_PYTHON) -m ruff format --check .
	$(VENV_PYTHON) -m snakefmt --check Snakefile workflow
	.venv/bin/lint-imports
	$(VENV_PYTHON) -m mypy

docs: $(INSTALLED)
	$(VENV_PYTHON) -m mkdocs build

install: $(INSTALLED)

# Apart from the lock, since torch can bring gigabytes of CUDA with it.
install-models: $(INSTALLED)
	$(VENV_PYTHON) -m pip install --quiet --constraint requirements.lock torch==2.13.0 \
		sentence-transformers==6.3.0 transformers==5.27.1

# Each dependency at the lowest version that pyproject.toml allows. TESTS picks some of the tests.
test-lowest:
	uv venv --quiet --clear --python $(PYTHON) .venv/lowest
	uv pip compile --quiet --python .venv/lowest --resolution lowest-direct pyproject.toml --output-file .venv/lowest/pins.txt
	uv pip install --quiet --python .venv/lowest --constraint .venv/lowest/pins.txt --editable ".[dev]"
	.venv/lowest/bin/python -m pytest --numprocesses $(CORES) --dist loadfile $(TESTS)

$(INSTALLED): requirements.lock pyproject.toml
	@$(PYTHON) -c "import sys; sys.exit('sulearn needs Python 3.11 or later: make PYTHON=python3.11' if sys.version_info < (3, 11) else 0)"
	$(PYTHON) -m venv .venv
	$(VENV_PYTHON) -m pip install --quiet --no-deps --requirement requirements.lock --editable .
	touch $@

# The run is brought up to date first, so that no stale result enters the record.
# EXPERIMENT=NAME records that one alone, and then redraws the report, which covers them all.
record: $(INSTALLED)
	$(SNAKEMAKE) $(EXPERIMENT)
	$(VENV_PYTHON) scripts/record.py $(EXPERIMENT)
ifneq ($(EXPERIMENT),)
	$(SNAKEMAKE) results/redrawn/report.html
	cp results/redrawn/report.html results/reference/report.html
endif
	$(VENV_PYTHON) scripts/manual_results.py

lock:
	uv pip compile --quiet --universal --no-header --python-version 3.11 --extra dev --extra slurm pyproject.toml --output-file requirements.lock
