SHELL := bash
.SHELLFLAGS := -o pipefail -c
PYTHON ?= python3
# The tested version.
TORCH ?= torch==2.13.0
BIN := .venv/bin
# Asks for $(TORCH) only if the environment $(1) has no torch, since a pin would replace a CPU build with a CUDA one.
torch_unless_in = $$($(1)/bin/pip show --quiet torch 2>/dev/null || echo '$(TORCH)')

.PHONY: quickstart test test-slow test-integrations test-install test-lowest soak lint docs bench

# Skipping byte-compilation halves the time that pip takes. Python must then be free to cache what it imports.
unexport PYTHONDONTWRITEBYTECODE
PIP := $(BIN)/pip install --quiet --no-compile

$(BIN)/pip:
	$(PYTHON) -m venv .venv

.venv/.with-%: pyproject.toml | $(BIN)/pip
	$(PIP) $(call torch_unless_in,.venv) --editable ".[$*]"
	touch $@

quickstart: .venv/.with-train
	@$(MAKE) --no-print-directory --jobs 2 quick-circus-divas quick-step-right-up
	@for file in build/{quick,learned}-{circus-divas,step-right-up}.txt; do cat $$file; echo; done

# Progress goes through a pipe, since two bars cannot share a terminal.
quick-%:
	@mkdir -p build
	@$(BIN)/ballyhoo train $* --preset quick > build/$@.txt 2> >(cat >&2)
	@$(BIN)/python examples/what_it_learned.py $* $$(grep -oE 'runs/[a-z0-9-]+' -m 1 build/$@.txt) > build/learned-$*.txt

test: .venv/.with-dev
	OMP_NUM_THREADS=1 $(BIN)/pytest --numprocesses 2 --dist loadgroup --quiet

test-slow: .venv/.with-dev
	$(BIN)/pytest -m slow

# No test leaves this machine, so the example that downloads a model runs apart from them.
test-integrations: .venv/.with-dev .venv/.with-integrations
	$(BIN)/pytest -m integration
	$(BIN)/python examples/language_model.py 2

test-install: .venv/.with-dev
	$(BIN)/pytest -m install

# Every dependency at its floor in pyproject.toml, but for torch.
test-lowest:
	$(PYTHON) -m venv build/lowest
	grep -oE '"[a-z0-9_-]+(\[[a-z]+\])?>=[0-9.]+' pyproject.toml | grep -vE '"(torch|setuptools)>' \
		| sed -E 's/"|\[.*\]//g; s/>=/==/' > build/lowest/floors.txt
	build/lowest/bin/pip install --quiet --no-compile --constraint build/lowest/floors.txt \
		$(call torch_unless_in,build/lowest) --editable ".[dev]"
	OMP_NUM_THREADS=1 build/lowest/bin/pytest --numprocesses 2 --dist loadgroup --quiet -W default $(TESTS)

soak: .venv/.with-dev
	$(BIN)/python -m benchmarks.soak

# The checkers reach each layer through its link in src/ballyhoo, and sed names the file as git knows it.
lint: .venv/.with-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy --num-workers 2 | sed -E '/^src.ballyhoo.(api|cli|games)\//! s#^src/ballyhoo/([a-z_]+/)#\1#'
	PYTHONPATH=src $(BIN)/lint-imports --no-cache

docs: .venv/.with-dev
	NO_MKDOCS_2_WARNING=1 $(BIN)/python -m mkdocs build --strict
	@echo "The manual is at file://$(CURDIR)/build/site/index.html"

bench: .venv/.with-bench
	$(BIN)/python -m benchmarks.speed
