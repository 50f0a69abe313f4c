# Each target sets up .venv first. All it needs is Python 3.11 or later.
PYTHON ?= $(firstword $(shell command -v python3.11 python3) python)
VENV ?= .venv
ifeq ($(OS),Windows_NT)
BIN := $(VENV)/Scripts
else
BIN := $(VENV)/bin
endif
INSTALL := $(BIN)/python -m pip install --quiet --disable-pip-version-check -c constraints.txt

.PHONY: demo test lint quick weights reproduce reports

demo: $(VENV)/.has-core
	$(BIN)/everwhen demo

test: $(VENV)/.has-dev
	$(BIN)/python -m pytest -n 2

lint: $(VENV)/.has-dev
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy
	$(BIN)/lint-imports

# Needs LONGMEMEVAL=FILE, which has the text of the real conversations.
weights: $(VENV)/.has-core
	$(INSTALL) -e ".[train]"
	$(BIN)/python -m training "$(LONGMEMEVAL)"

# Needs LONGMEMEVAL=FILE and LOCOMO=FILE. SAVE=1 makes this run the one that later runs are held to.
quick: $(VENV)/.has-dev
	$(BIN)/python evals/quick_check.py "$(LONGMEMEVAL)" "$(LOCOMO)"$(if $(SAVE), --save)

# LONGMEMEVAL, LOCOMO and PREFEVAL name the data files. Reports that need a missing one are skipped.
reproduce: $(VENV)/.has-dev
	$(BIN)/everwhen eval reproduce$(if $(LONGMEMEVAL), --longmemeval "$(LONGMEMEVAL)")$(if $(LOCOMO), --locomo "$(LOCOMO)")$(if $(PREFEVAL), --prefeval "$(PREFEVAL)")

# The command behind each report in evals/results. DATA=FOLDER holds the three data sets, unless
# LONGMEMEVAL, LOCOMO or PREFEVAL names a file. `make -n reports` lists; `make report-NAME` makes one.
DATA ?= data
longmemeval = "$(or $(LONGMEMEVAL),$(DATA)/longmemeval_s_499.json.xz)"
locomo = "$(or $(LOCOMO),$(DATA)/locomo10.json)"
prefeval = "$(or $(PREFEVAL),$(DATA)/prefeval_dev.json)"

eval.assistant = assistant --longmemeval $(longmemeval)
eval.prefeval = prefeval --data $(prefeval) --longmemeval $(longmemeval)
eval.time = time --locomo $(locomo)
eval.working = working
eval.privacy = privacy
eval.facts = facts --data $(longmemeval) --locomo $(locomo) --prefeval $(prefeval)
eval.longmemeval = longmemeval --data $(longmemeval) --jobs 2
eval.longmemeval-words = $(eval.longmemeval) --words-only
eval.longmemeval-pooled = longmemeval --data $(longmemeval) --pooled
eval.locomo = locomo --data $(locomo) --jobs 2
eval.locomo-words = $(eval.locomo) --words-only
eval.locomo-observations = $(eval.locomo) --observations
eval.context = context --data $(longmemeval) --jobs 2
eval.suite = suite
eval.suite-noisy = suite --noisy
eval.multilingual = multilingual
eval.fit = fit --longmemeval $(longmemeval) --locomo $(locomo) --jobs 2
eval.fit-context = fit --context --longmemeval $(longmemeval) --jobs 2
eval.ingest = ingest --seed 0
eval.ingest_cost = $(eval.ingest) --megabytes 0.5
eval.read = read --seed 0
eval.vectors = vectors --data $(longmemeval)
eval.speed = speed --data $(longmemeval) --haystacks 2 --turns 50000 --scopes 500
eval.speed-statements = speed --only statements --sample
eval.speed-service = speed --data $(longmemeval) --service
eval.compare-locomo = compare --data $(locomo) --seed 0 --jobs 2
eval.compare-longmemeval = compare --data $(longmemeval) --seed 0 --jobs 2 --svg docs/recall.svg

# The chart comes last, since a changed file would mark every later report as dirty.
REPORTS := $(sort $(patsubst eval.%,%,$(filter eval.%,$(.VARIABLES))))
reports: $(addprefix report-,$(filter-out compare-longmemeval,$(REPORTS)) compare-longmemeval)

report-%: $(VENV)/.has-dev
	$(BIN)/everwhen eval $(or $(eval.$*),$(error There is no report "$*". Choose from: $(REPORTS))) --out evals/results/$*.json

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
