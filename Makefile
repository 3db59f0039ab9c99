PYTHON ?= python3
VENV ?= .venv
BIN := $(VENV)/bin

.PHONY: demo test lint setup

demo: setup  ## Crawl the bundled news sites into items.jsonl
	$(BIN)/scrapy crawl news_vb -O items.jsonl -s STATS_DUMP=False

test: setup
	$(BIN)/python -m pytest -q

lint: $(VENV)/.installed
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy

setup: $(VENV)/.installed  ## The environment, the packages and a browser
	@scripts/setup.sh browser $(VENV)

$(VENV)/.installed: pyproject.toml
	@scripts/setup.sh packages $(VENV) $(PYTHON)
	@touch $@
