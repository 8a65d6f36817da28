PYTHON ?= python3
BIN := .venv/bin
# Stamps of what is installed. Crawling needs none of the development tools.
INSTALLED := .venv/installed
INSTALLED_DEV := .venv/installed-dev

# SEEDS reaches the crawl through the environment, so neither make nor the shell reads it as code.
override SEEDS := $(value SEEDS)
export SEEDS

.PHONY: crawl serve test test-slow test-lowest check bench

crawl: $(INSTALLED)
	@if [ -n "$$SEEDS" ]; then $(BIN)/scrapy crawl race -a "seeds=$$SEEDS"; else $(BIN)/scrapy crawl --all; fi

serve: $(INSTALLED)
	@$(BIN)/racecrawl serve

test: $(INSTALLED_DEV)
	$(BIN)/pytest -n auto --dist worksteal -m "not slow"

test-slow: $(INSTALLED_DEV)
	$(BIN)/pytest -n auto --dist worksteal -m slow

test-lowest: $(INSTALLED_DEV)
	$(BIN)/uv venv --quiet --clear --python $(BIN)/python build/lowest
	$(BIN)/uv pip install --quiet --python build/lowest --resolution lowest-direct -r requirements.txt
	$(BIN)/uv pip install --quiet --python build/lowest -e '.[dev]'
	build/lowest/bin/pytest -n auto --dist worksteal -m "not slow"

bench: $(INSTALLED_DEV)
	$(BIN)/python -m benchmarks.crawling $${PAGES:+--pages "$$PAGES"}

check: $(INSTALLED_DEV)
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

# pip comes last into a new environment, so one that was left half made is made again.
$(BIN)/pip:
	@$(PYTHON) -c 'import sys; sys.version_info >= (3, 11) or sys.exit("racecrawl needs Python 3.11 or later. Name one: make PYTHON=python3.11")'
	$(PYTHON) -m venv .venv

$(INSTALLED): pyproject.toml requirements.txt | $(BIN)/pip
	$(BIN)/pip install --quiet --disable-pip-version-check -e .
	@$(BIN)/pip install --quiet --disable-pip-version-check --only-binary onnxruntime,opencv-python-headless,zxing-cpp -e '.[ocr]' || echo "OCR could not be installed. Posters and scans will be flagged, and not read." >&2
	@touch $@

$(INSTALLED_DEV): pyproject.toml requirements.txt | $(BIN)/pip
	$(BIN)/pip install --quiet --disable-pip-version-check -e '.[dev]'
	@touch $@ $(INSTALLED)
