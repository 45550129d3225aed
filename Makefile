# make repro [PRESET=quick]   train and measure an agent
# make ui                     serve MLflow, and print the address of the runs
# make serve                  play in the browser; it needs Node.js to build the page
# make docs                   build the docs as a site, in site/
# make check                  lint, types and the quick tests
# make test                   the same with every test, and the web page's lint
#
# TORCH_INDEX=URL installs torch from that index first, for its CPU build.

PYTHON ?= python3
VENV := .venv
BIN := $(VENV)/$(if $(filter Windows_NT,$(OS)),Scripts,bin)
INSTALL := $(BIN)/python -m pip install --quiet --constraint constraints.txt
CHECK_PYTHON := import sys; v = sys.version_info[:3]; fits = (3, 11) <= v < (3, 15) and v != (3, 14, 1); \
	sys.exit(0 if fits else 'Plyground needs Python 3.11 to 3.14, except 3.14.1, and this is %d.%d.%d. ' % v \
	+ 'Delete $(VENV) if it exists, and name another, as in: make repro PYTHON=python3.13')
export PATH := $(CURDIR)/$(BIN):$(PATH)
export DVC_NO_ANALYTICS := 1

.PHONY: repro ui serve docs check test lint

repro: $(VENV)/installed
	$(if $(PRESET),$(BIN)/plyground preset $(PRESET))
	$(BIN)/plyground ready
	$(BIN)/dvc repro

ui: $(VENV)/installed
	$(BIN)/plyground ui

serve: $(VENV)/compiled web/dist/index.html
	$(BIN)/plyground serve

docs: $(VENV)/installed-docs
	$(BIN)/python docs/build_site.py

check: lint
	$(BIN)/pytest --numprocesses 2 --dist loadfile -m "not slow"

test: lint web/dist/index.html
	cd web && npm run --silent lint
	$(BIN)/pytest --numprocesses 2 --dist loadfile

lint: $(VENV)/installed-test
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

web/node_modules/.package-lock.json: web/package-lock.json
	@command -v npm >/dev/null || { echo "The web app is built with Node.js 18 or newer, and npm is not on the PATH."; exit 2; }
	cd web && npm ci --ignore-scripts

web/dist/index.html: web/node_modules/.package-lock.json $(wildcard web/index.html web/*.js web/public/* web/src/* web/src/*/*)
	cd web && npm run --silent build

$(VENV)/installed: pyproject.toml constraints.txt
	@$(if $(wildcard $(BIN)),$(BIN)/python,$(PYTHON)) -c "$(CHECK_PYTHON)"
	@echo "Installing into $(VENV); the first time, this takes a few minutes."
	test -d $(BIN) || $(PYTHON) -m venv $(VENV)
	$(if $(TORCH_INDEX),$(INSTALL) --no-deps -i $(TORCH_INDEX) torch)
	$(INSTALL) --editable .
	touch $@

$(VENV)/installed-docs: $(VENV)/installed
	$(INSTALL) --editable ".[docs]"
	touch $@

$(VENV)/compiled: $(VENV)/installed
	$(BIN)/plyground compile
	touch $@

$(VENV)/installed-test: $(VENV)/installed
	$(INSTALL) --editable ".[test]"
	touch $@
