# Each target sets up its own virtual environment. All that it needs is Python 3.11 or later.
PYTHON ?= python3
VENV ?= .venv
INSTALL = $(VENV)/bin/python -m pip install --quiet --constraint constraints.txt

.PHONY: run test quick lint benchmark client-types constraints

run: $(VENV)/.installed
	$(VENV)/bin/werdict serve $(ARGS)

test: $(VENV)/.group-test
	$(VENV)/bin/pytest $(ARGS)

# The engine's tests, which need no server or browser.
quick: $(VENV)/.group-test
	$(VENV)/bin/pytest $(addprefix tests/,analysis engine formats nist statistics text) --ignore tests/nist/test_over_http.py $(ARGS)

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
	$(INSTALL) --group $* --editable ".[chinese,japanese,thai,meteor,parquet]"
	touch $@
