PYTHON ?= python3
BIN := .venv/bin
DIST ?= dist
KERNEL := $(shell find cpp -name '[a-z]*.[ch]pp') CMakeLists.txt
FORMATTED := $(filter cpp/%,$(KERNEL)) tests/print_scans.cpp $(shell find examples/players src/fewest/contest/templates -name '*.[ch]' -o -name '*.[ch]pp')

.PHONY: demo install test test-slow test-release lint format bench bench-large bench-keys bench-boards bench-positions bench-proofs results wheel clean

demo: install
	$(BIN)/fewest solve tower
	@printf '\nFor the app in your browser, run: %s\n' '$(BIN)/fewest serve'

install: .venv/installed

test: .venv/testers
	$(BIN)/pytest -n auto --maxprocesses 4 --dist loadfile

test-slow: .venv/testers
	$(BIN)/pytest -n auto --maxprocesses 4 --dist loadfile -m 'slow and not release'

test-release: .venv/testers
	$(BIN)/pytest -m release

bench: install
	$(BIN)/python benchmarks/run.py $(ARGS)

bench-large: install
	$(BIN)/python benchmarks/large.py $(ARGS)

bench-keys: install
	$(BIN)/python benchmarks/keys.py $(ARGS)

bench-boards: install
	$(BIN)/python benchmarks/boards.py $(ARGS)

bench-positions: install
	$(BIN)/python benchmarks/positions.py $(ARGS)

bench-proofs: install
	$(BIN)/python benchmarks/proofs.py $(ARGS)

results: install
	$(BIN)/python benchmarks/results.py $(ARGS)

lint: .venv/linters
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports
	@$(BIN)/clang-format --dry-run --Werror $(FORMATTED)

format: .venv/linters
	$(BIN)/ruff check --fix-only --quiet .
	$(BIN)/ruff format --quiet .
	@$(BIN)/clang-format -i $(FORMATTED)

# For this machine's Python and processor. cibuildwheel builds for older systems, and for others.
wheel: .venv/builders
	rm -rf build/wheel
	$(BIN)/python -m build --wheel --outdir build/wheel
	PATH="$(CURDIR)/$(BIN):$$PATH" auditwheel repair --wheel-dir $(DIST) build/wheel/*.whl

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

.venv/builders: | $(BIN)/python
	$(BIN)/pip install --quiet auditwheel build patchelf
	touch $@
