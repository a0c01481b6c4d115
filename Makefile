# `make example` and `make test` do all the set-up that they need.
PYTHON ?= python3
VENV ?= .venv
BIN := $(VENV)/bin
LOWEST ?= .venv-lowest

.PHONY: example test test-lowest lint runtime browser postgres

example: runtime $(VENV)/.installed
	$(BIN)/reportgen run sample_configs/breast_cancer.yaml

test: runtime browser postgres $(VENV)/.installed-dev
	$(BIN)/python -m pytest -n auto --dist loadgroup

# A quick part of the tests, with each dependency at the lowest version that pyproject.toml declares.
test-lowest: runtime $(LOWEST)/.installed
	$(LOWEST)/bin/python -m pytest -n auto tests/commands/test_run.py tests/commands/test_python.py \
		tests/commands/test_email.py tests/commands/test_machine.py tests/config/test_loading.py

lint: $(VENV)/.installed-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy

runtime browser postgres:
	@sh scripts/system-packages.sh $@

$(BIN)/python:
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11) and "reportgen needs Python 3.11 or newer: make PYTHON=python3.11")'
	@sh scripts/system-packages.sh venv $(PYTHON)
	$(PYTHON) -m venv $(VENV)

$(VENV)/.installed: pyproject.toml | $(BIN)/python
	$(BIN)/python -m pip install --quiet --editable .
	@touch $@

$(VENV)/.installed-dev: pyproject.toml | $(BIN)/python
	$(BIN)/python -m pip install --quiet --editable '.[dev]'
	@touch $@ $(VENV)/.installed

$(LOWEST)/.installed: pyproject.toml | $(BIN)/python
	$(PYTHON) -m venv --clear $(LOWEST)
	$(PYTHON) scripts/lowest_versions.py > $(LOWEST)/constraints.txt
	$(LOWEST)/bin/python -m pip install --quiet --constraint $(LOWEST)/constraints.txt --editable '.[parquet]' \
		aiosmtpd hypothesis pypdf pytest pytest-xdist trustme
	@touch $@
