# Each target sets up .venv first. All it needs is Python 3.11 or later.
PYTHON ?= $(firstword $(shell command -v python3.11 python3) python)
VENV ?= .venv
ifeq ($(OS),Windows_NT)
BIN := $(VENV)/Scripts
else
BIN := $(VENV)/bin
endif
INSTALL := $(BIN)/python -m pip install --quiet --disable-pip-version-check -c constraints.txt

.PHONY: demo test lint quick heads reproduce

demo: $(VENV)/.has-core
	$(BIN)/everwhen demo

test: $(VENV)/.has-dev
	$(BIN)/python -m pytest -n 2

lint: $(VENV)/.has-dev
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy
	$(BIN)/lint-imports

heads: $(VENV)/.has-core
	$(INSTALL) -e ".[train]"
	$(BIN)/python -m training

# Needs LONGMEMEVAL=FILE and LOCOMO=FILE. SAVE=1 makes this run the one that later runs are held to.
quick: $(VENV)/.has-dev
	$(BIN)/python evals/quick_check.py "$(LONGMEMEVAL)" "$(LOCOMO)"$(if $(SAVE), --save)

# LONGMEMEVAL=FILE and LOCOMO=FILE name the data sets. Reports that need a missing one are skipped.
reproduce: $(VENV)/.has-dev
	$(BIN)/everwhen eval reproduce$(if $(LONGMEMEVAL), --longmemeval "$(LONGMEMEVAL)")$(if $(LOCOMO), --locomo "$(LOCOMO)")

$(VENV)/.made:
	$(PYTHON) -m venv $(VENV)
	@touch $@

$(VENV)/.has-core: pyproject.toml constraints.txt | $(VENV)/.made
	@echo "Installing everwhen into $(VENV). This takes a minute or two, once."
	$(INSTALL) -e .
	@touch $@

$(VENV)/.has-dev: pyproject.toml constraints.txt | $(VENV)/.made
	@echo "Installing everwhen and its development tools into $(VENV). This takes a few minutes, once."
	$(INSTALL) -e ".[dev]"
	@touch $@ $(VENV)/.has-core
