PYTHON ?= python3
BIN := .venv/bin
# Stamps of what is installed. Crawling needs none of the development tools.
INSTALLED := .venv/installed
INSTALLED_DEV := .venv/installed-dev

# SEEDS reaches the crawl through the environment, so neither make nor the shell reads it as code.
override SEEDS := $(value SEEDS)
export SEEDS

.PHONY: crawl serve autostart-on autostart-off test test-slow test-lowest test-wine check bench screenshots

crawl: $(INSTALLED)
	@if [ -n "$$SEEDS" ]; then $(BIN)/scrapy crawl race -a "seeds=$$SEEDS"; else $(BIN)/scrapy crawl --all; fi

serve: $(INSTALLED)
	@$(BIN)/racecrawl serve --open

autostart-on autostart-off:
	@$(PYTHON) scripts/start.py --autostart $(@:autostart-%=%)

test: $(INSTALLED_DEV)
	$(BIN)/pytest -n auto --dist worksteal -m "not slow"

test-slow: $(INSTALLED_DEV)
	$(BIN)/pytest -n auto --dist worksteal -m slow

test-lowest: $(INSTALLED_DEV)
	$(BIN)/uv venv --quiet --clear --python $(BIN)/python build/lowest
	$(BIN)/uv pip install --quiet --python build/lowest --resolution lowest-direct -r requirements.txt
	$(BIN)/uv pip install --quiet --python build/lowest -e '.[dev]'
	build/lowest/bin/pytest -n auto --dist worksteal -m "not slow"

test-wine: $(INSTALLED_DEV)
	PATH="$$PWD/$(BIN):$$PATH" $(BIN)/pytest -v tests/wine/checks.py

bench: $(INSTALLED_DEV)
	$(BIN)/python -m benchmarks.crawling $${PAGES:+--pages "$$PAGES"}

screenshots: $(INSTALLED_DEV)
	$(BIN)/python scripts/screenshots.py

check: $(INSTALLED_DEV)
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

$(INSTALLED): pyproject.toml requirements.txt
	@$(PYTHON) scripts/install.py

$(INSTALLED_DEV): pyproject.toml requirements.txt
	@$(PYTHON) scripts/install.py dev
	@touch $@
