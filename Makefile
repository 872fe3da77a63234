PYTHON ?= python3
BIN := .venv/bin

.PHONY: run test test-lowest lint benchmark simulations

run: .venv/installed
	$(BIN)/cvicore app

# Browser tests wait for half of their time, so three workers fill two cores.
# On Python 3.11, AnnData would hold the main environment back at pandas 2.
test: .venv/installed-for-tests .venv-lowest/installed
	$(BIN)/python -m compileall -q cvicore
	OMP_NUM_THREADS=1 $(BIN)/pytest -n 3 --dist loadfile --ignore tests/studies/test_anndata.py
	.venv-lowest/bin/pytest tests/studies/test_anndata.py

# The core on the oldest versions that requirements.txt and the extras allow.
test-lowest: .venv-lowest/installed
	.venv-lowest/bin/pytest -n 2 --dist loadfile -k "not dask and not spark and not plugin and not browser and not kaleido" \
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

.venv-lowest/installed: requirements.txt pyproject.toml
	$(PYTHON) -m venv --clear .venv-lowest
	{ cat requirements.txt; grep -oE '(polars|duckdb|anndata)>=[0-9.]+' pyproject.toml; } | sed 's/>=/==/' > .venv-lowest/pins.txt
	.venv-lowest/bin/python -m pip install -c .venv-lowest/pins.txt -e ".[test,polars,duckdb,anndata]"
	touch $@

$(BIN)/python:
	$(PYTHON) -m venv .venv

.venv/installed: requirements.txt pyproject.toml | $(BIN)/python
	$(BIN)/python -m pip install -e .
	touch $@

.venv/installed-for-tests: requirements.txt pyproject.toml | $(BIN)/python
	$(BIN)/python -m pip install -e ".[test,lint,polars,duckdb,dask,kaleido]"
	touch $@
