PYTHON ?= python3
BIN := .venv/bin
PYTEST := OMP_NUM_THREADS=1 $(BIN)/pytest --dist loadfile --ignore tests/studies/test_anndata.py

.PHONY: run test test-all test-lowest lint benchmark simulations

run: .venv/installed
	$(BIN)/cvicore app

test: .venv/installed-for-tests
	$(BIN)/python -m compileall -q cvicore
	$(PYTEST) -n 2 -m "not slow"

# What `make test` leaves out. Browser tests wait for half of their time, so three workers fill two cores.
test-all: .venv/installed-for-tests test-lowest
	$(BIN)/python -m compileall -q cvicore
	$(PYTEST) -n 3 -m slow

# The core on the oldest versions that requirements.txt and the extras allow.
# AnnData is tested only here, since on Python 3.11 it would hold the main environment back at pandas 2.
test-lowest: .venv-lowest/installed
	.venv-lowest/bin/pytest -n 2 --dist loadfile -k "not dask and not spark and not plugin and not browser" \
		tests/core tests/reading tests/report tests/studies tests/objects tests/memberships tests/compatibility tests/test_entry_points.py tests/test_one_pipeline.py \
		tests/estimation/test_estimators.py tests/estimation/test_answer_sheets.py \
		--ignore-glob '*_page*.py'

lint: .venv/installed-for-tests
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy

benchmark: .venv/installed-for-tests
	$(BIN)/python -m benchmarks

simulations: .venv/installed-for-tests
	$(BIN)/pytest -n 2 benchmarks/checks.py
	$(BIN)/python -m benchmarks simulations

.venv-lowest/installed: requirements.txt pyproject.toml Makefile
	$(PYTHON) -m venv --clear .venv-lowest
	{ cat requirements.txt; grep -oE '(polars|duckdb|anndata|kaleido)>=[0-9.]+' pyproject.toml; } | sed 's/>=/==/' > .venv-lowest/pins.txt
	.venv-lowest/bin/python -m pip install -c .venv-lowest/pins.txt -e ".[test,polars,duckdb,anndata,kaleido]"
	touch $@

$(BIN)/python:
	$(PYTHON) -m venv .venv

.venv/installed: requirements.txt pyproject.toml | $(BIN)/python
	$(BIN)/python -m pip install -e .
	touch $@

.venv/installed-for-tests: requirements.txt pyproject.toml | $(BIN)/python
	$(BIN)/python -m pip install -e ".[test,lint,polars,duckdb,dask,kaleido]"
	touch $@
