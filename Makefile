PYTHON ?= python3
VENV ?= .venv
BIN := $(VENV)/bin

.PHONY: model demo test lint setup tools samples

demo: setup  ## Crawl the bundled news sites into items.jsonl
	$(BIN)/scrapy crawl news_vb -O items.jsonl -s STATS_DUMP=False

test: setup tools samples
	$(BIN)/python -m pytest -q

lint: $(VENV)/.installed
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy
	$(BIN)/lint-imports --no-cache

setup: $(VENV)/.installed  ## The environment, the packages and a browser
	@scripts/setup.sh browser $(VENV)

tools:  ## Redis, npm, wget and the fonts, for the tests
	@scripts/setup.sh tools $(VENV)

samples: sample_sites/scripted/preact/node_modules  ## The framework of one sample site; without npm its test is skipped

%/node_modules: %/package.json | tools
	-cd $* && npm install --no-package-lock --ignore-scripts --no-audit --no-fund --silent && touch node_modules

$(VENV)/.installed: pyproject.toml
	@scripts/setup.sh packages $(VENV) $(PYTHON)
	@touch $@

CORPUS ?= ../shared/corpus/labels.jsonl

model: setup  ## Rebuild the shipped model from the corpus
	$(BIN)/python -m training_data.generate .cache/generated
	$(BIN)/python -m training_data.themes .cache/themes
	$(BIN)/vbspider train $(CORPUS) .cache/generated/labels.jsonl .cache/themes/labels.jsonl \
		--overlay training_data/overlay.jsonl --from-scratch -o vbspider/models
