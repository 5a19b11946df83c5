# Each target sets up its own virtual environment. All that it needs is Python 3.11 or later.
PYTHON ?= python3
VENV ?= .venv
FLOORS ?= $(VENV)/floors
EVERYTHING = .[chinese,japanese,thai,meteor,parquet]
QUICK = $(addprefix tests/,analysis engine formats library nist statistics text) --ignore tests/nist/test_over_http.py
INSTALL = $(VENV)/bin/python -m pip install --quiet --constraint constraints.txt

.PHONY: run test quick floors lint benchmark client-types constraints

run: $(VENV)/.installed
	$(VENV)/bin/werdict serve $(ARGS)

test: $(VENV)/.group-test
	$(VENV)/bin/pytest $(ARGS)

# The engine's tests, which need no server or browser.
quick: $(VENV)/.group-test
	$(VENV)/bin/pytest --numprocesses auto $(QUICK) $(ARGS)

# The same tests with the oldest release of each dependency that pyproject.toml allows.
floors: $(VENV)/.group-test
	$(VENV)/bin/uv venv --quiet --clear --python $(VENV)/bin/python $(FLOORS)
	grep -oE '"[A-Za-z][^"]*>=[0-9.]+' pyproject.toml | sed -E 's/"|\[.*\]//g; s/>=/==/' > $(FLOORS)/floors.txt
	$(VENV)/bin/uv pip install --quiet --python $(FLOORS) --constraint $(FLOORS)/floors.txt --group quick --editable "$(EVERYTHING)"
	NUMBA_CACHE_DIR=$(FLOORS)/kernels $(FLOORS)/bin/pytest $(QUICK) $(ARGS)

lint: $(VENV)/.group-test $(VENV)/.group-lint
	$(VENV)/bin/ruff check .
	$(VENV)/bin/ruff format --check .
	$(VENV)/bin/mypy
	$(VENV)/bin/lint-imports

benchmark: $(VENV)/.group-benchmark
	$(VENV)/bin/python -m benchmarks.engine $(ARGS)

client-types: $(VENV)/.group-test
	$(VENV)/bin/python scripts/generate_client_types.py

# Pins what the environment holds now.
constraints: $(VENV)/.group-test $(VENV)/.group-lint $(VENV)/.group-benchmark
	$(VENV)/bin/python -m pip list --format freeze --exclude werdict --exclude pip --exclude setuptools > constraints.txt

$(VENV)/.installed: pyproject.toml constraints.txt
	$(PYTHON) -m venv $(VENV)
	$(INSTALL) "pip>=25.1"
	$(INSTALL) --editable .
	touch $@

$(VENV)/.group-%: $(VENV)/.installed
	$(INSTALL) --group $* --editable "$(EVERYTHING)"
	touch $@
