PYTHON ?= python3
BIN := .venv/bin
KERNEL := $(wildcard cpp/*) CMakeLists.txt
FORMATTED := $(wildcard cpp/* examples/players/*.cpp $(addprefix src/fewest/contest/templates/ioi/,*.c *.h *.cpp */*.cpp))

.PHONY: demo install test test-slow lint format bench results clean

demo: install
	$(BIN)/fewest solve tower

install: .venv/installed

test: install
	$(BIN)/pytest -n auto --maxprocesses 4 --dist loadfile

test-slow: install
	$(BIN)/pytest -m slow

bench: install
	$(BIN)/python benchmarks/run.py $(ARGS)

results: install
	$(BIN)/python benchmarks/results.py $(ARGS)

lint: install .venv/linters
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

.venv/installed: pyproject.toml $(KERNEL) | $(BIN)/python
	$(BIN)/pip install --quiet --editable '.[test]'
	$(BIN)/python -m compileall -q src
	touch $@

.venv/linters: pyproject.toml | $(BIN)/python
	$(BIN)/pip install --quiet --editable '.[lint]'
	touch $@
