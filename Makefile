SHELL := bash
PYTHON ?= python3
# The tested version. If a torch is installed in .venv already, it is kept.
TORCH ?= torch==2.13.0
BIN := .venv/bin

.PHONY: quickstart test test-slow test-integrations test-install test-lowest soak lint bench

# Skipping byte-compilation halves the time that pip takes. Python must then be free to cache what it imports.
unexport PYTHONDONTWRITEBYTECODE
PIP := $(BIN)/pip install --quiet --no-compile

$(BIN)/pip:
	$(PYTHON) -m venv .venv

.venv/.with-%: pyproject.toml | $(BIN)/pip
	$(PIP) $$($(BIN)/pip show --quiet torch 2>/dev/null || echo $(TORCH)) --editable ".[$*]"
	touch $@

quickstart: .venv/.with-train
	@$(MAKE) --no-print-directory --jobs 2 quick-circus-divas quick-step-right-up
	@cat build/quick-circus-divas.txt; echo; cat build/quick-step-right-up.txt

# Progress goes through a pipe, since two bars cannot share a terminal.
quick-%:
	@mkdir -p build
	@$(BIN)/ballyhoo train $* --preset quick > build/$@.txt 2> >(cat >&2)

test: .venv/.with-dev
	OMP_NUM_THREADS=1 $(BIN)/pytest --numprocesses 2 --dist loadgroup --quiet

test-slow: .venv/.with-dev
	$(BIN)/pytest -m slow

test-integrations: .venv/.with-dev .venv/.with-integrations
	$(BIN)/pytest -m integration

test-install: .venv/.with-dev
	$(BIN)/pytest -m install

# Every dependency at its floor in pyproject.toml, but torch at $(TORCH).
test-lowest:
	$(PYTHON) -m venv build/lowest
	grep -oE '"[a-z0-9_-]+(\[[a-z]+\])?>=[0-9.]+' pyproject.toml | grep -vE '"(torch|setuptools)>' \
		| sed -E 's/"|\[.*\]//g; s/>=/==/' > build/lowest/floors.txt
	build/lowest/bin/pip install --quiet --no-compile --constraint build/lowest/floors.txt $(TORCH) --editable ".[dev]"
	OMP_NUM_THREADS=1 build/lowest/bin/pytest --numprocesses 2 --dist loadgroup --quiet -W default $(TESTS)

soak: .venv/.with-dev
	$(BIN)/python -m benchmarks.soak

# mypy and the import check cannot follow an editable install, so they read a copy laid out as the wheel is.
lint: .venv/.with-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	rm -rf build/lib build/typed
	$(PIP) --no-deps --target build/typed .
	MYPYPATH=build/typed $(BIN)/mypy --num-workers 2 --package ballyhoo
	PYTHONPATH=build/typed $(BIN)/lint-imports --no-cache

bench: .venv/.with-bench
	$(BIN)/python -m benchmarks.speed $(if $(PUFFERLIB),--pufferlib $(PUFFERLIB))
