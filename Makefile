PYTHON ?= python3
BIN := .venv/bin
KERNEL := $(shell find cpp -name '[a-z]*.[ch]pp') CMakeLists.txt
FORMATTED := $(filter cpp/%,$(KERNEL)) $(shell find examples/players src/fewest/contest/templates -name '*.[ch]' -o -name '*.[ch]pp')

.PHONY: demo install test test-slow lint format bench bench-large results clean

demo: install
	$(BIN)/fewest solve tower

install: .venv/installed

test: .venv/testers
	$(BIN)/pytest -n auto --maxprocesses 4 --dist loadfile

test-slow: .venv/testers
	$(BIN)/pytest -m slow

bench: install
	$(BIN)/python benchmarks/run.py $(ARGS)

bench-large: install
	$(BIN)/python benchmarks/large.py $(ARGS)

results: install
	$(BIN)/python benchmarks/results.py $(ARGS)

lint: .venv/linters
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports
	$(BIN)/clang-format --dry-run --Werror $(FORMATTED)

format: .venv/linters
	$(BIN)/ruff check --fix-only --quiet .
	$(BIN)/ruff format --quiet .
	$(BIN)/clang-format -i $(FORMATTED)

clean:
	rm -rf .venv build dist

$(BIN)/python:
	$(PYTHON) -m venv .venv

# $(call install,EXTRAS) builds the kernel, and installs the package in place.
define install
	$(BIN)/pip install --quiet --editable '.$(1)'
	$(BIN)/python -m compileall -q src
	touch .venv/installed $@
endef

.venv/installed: pyproject.toml $(KERNEL) | $(BIN)/python
	$(call install,)

.venv/testers: pyproject.toml $(KERNEL) | $(BIN)/python
	$(call install,[test])

.venv/linters: pyproject.toml | $(BIN)/python
	$(call install,[lint])
