# `make` installs into .venv and runs the pipeline. PYTHON must be 3.11, 3.12 or 3.13.
PYTHON ?= python3
BIN := $(CURDIR)/.venv/bin
PIP := "$(BIN)/python" -m pip install --quiet --no-compile --constraint constraints.txt
export PATH := $(BIN):$(PATH)
# Modules are compiled when first imported, not all at install. Without that cache every start is slow.
unexport PYTHONDONTWRITEBYTECODE

.PHONY: all install test test-slow lint bench champion

all: install
	"$(BIN)/dvc" repro

install: .venv/.dev

.venv/.dev: pyproject.toml constraints.txt
	$(PYTHON) -m venv .venv
	$(PIP) --editable ".[dev]"
	touch $@

.venv/.examples .venv/.ray .venv/.bench: .venv/.%: .venv/.dev
	$(PIP) --editable ".[$*]"
	touch $@

test: install
	"$(BIN)/pytest" -n 2 --dist worksteal -m "not slow"

test-slow: .venv/.examples .venv/.ray
	"$(BIN)/pytest" -n 2 --dist worksteal -m slow

lint: install
	"$(BIN)/ruff" check .
	"$(BIN)/ruff" format --check .
	"$(BIN)/mypy"
	"$(BIN)/lint-imports"

# make bench COOLRL=path/to/a/built/checkout
bench: .venv/.bench
	"$(BIN)/python" -m benchmarks.speed $(if $(COOLRL),--coolrl "$(COOLRL)")
	"$(BIN)/python" -m benchmarks.scaling

champion: install
	"$(BIN)/dvc" repro pipelines/champion/dvc.yaml
	cp pipelines/champion/outputs/champion.npz src/cardlab/lostcities/champion.npz
