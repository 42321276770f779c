# Each target sets up what it needs in .venv. It takes Python 3.11 or later; a C compiler is optional.
PYTHON ?= python3
BIN := .venv/bin
INSTALL := $(BIN)/python -m pip install --quiet --constraint constraints.txt

DECLARATIONS := $(shell find app -name '*.pxd')
COMPILED_SOURCES := $(DECLARATIONS) $(DECLARATIONS:.pxd=.py)

.PHONY: run demo test test-all test-install lint lint-js bench openapi constraints clean

# make run ARGS='--config examples/simulated.toml'
run: .venv/installed
	$(BIN)/beltsort serve $(ARGS)

demo: .venv/installed
	$(BIN)/python examples/demo.py $(ARGS)

# Tests wait on servers, so there are more of them than cores. Those start faster from bytecode.
PYTEST := PYTHONDONTWRITEBYTECODE= $(BIN)/pytest --numprocesses 4 --dist worksteal

test: .venv/developing
	$(PYTEST) -m 'not install and not slow' $(ARGS)

test-all: .venv/developing
	$(PYTEST) $(ARGS)

# Builds an sdist, a wheel from that, and runs a job on it in an empty environment.
test-install: .venv/developing
	$(BIN)/pytest -m install $(ARGS)

lint: .venv/developing
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports --no-cache

# It takes Node.js 18.18 or later, which nothing else needs.
lint-js: node_modules/.installed
	node_modules/.bin/eslint --max-warnings 0 app/beltsort/dashboard eslint.config.js

bench: .venv/developing
	$(BIN)/python -m benchmarks $(ARGS)

openapi: .venv/installed
	$(BIN)/python -m beltsort.api.openapi_file > openapi/openapi.json

# Pins the newest versions that pyproject.toml allows.
constraints:
	$(PYTHON) -m venv --clear build/pins
	build/pins/bin/python -m pip install --quiet --upgrade pip
	build/pins/bin/pip install --quiet . --group dev
	build/pins/bin/pip freeze --all --exclude beltsort --exclude pip > constraints.txt

clean:
	rm -rf .venv node_modules build dist app/*.egg-info
	find app -name '*.so' -delete

# A lock file would name the registry of whoever made it. package.json has exact versions.
node_modules/.installed: package.json
	npm install --no-package-lock --ignore-scripts --no-audit --no-fund
	@touch $@

$(BIN)/pip:
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11) and "beltsort needs Python 3.11 or later: make PYTHON=python3.11")'
	$(PYTHON) -m venv .venv

# A compiled module hides its source, so it goes whenever that changes.
.venv/installed: pyproject.toml setup.py constraints.txt $(COMPILED_SOURCES) | $(BIN)/pip
	@echo "Installing into .venv and compiling the planner. This takes up to a minute."
	@find app -name '*.so' -delete
	$(INSTALL) Cython setuptools
	$(INSTALL) --no-build-isolation --editable .
	@touch $@

.venv/developing: .venv/installed
	$(INSTALL) --upgrade 'pip>=25.1'
	$(INSTALL) --group dev
	@touch $@
