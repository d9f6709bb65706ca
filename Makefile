# `make` installs into .venv and runs the pipeline. PYTHON must be 3.11, 3.12 or 3.13.
PYTHON ?= python3
BASE ?= main
BIN := $(CURDIR)/.venv/bin
PIP := "$(BIN)/python" -m pip install --quiet --no-compile --constraint constraints.txt
SUPPORTED := import sys; sys.exit(not (3, 11) <= sys.version_info[:2] <= (3, 13))
# Looked up before .venv goes on the path, where one left by another Python would be found first.
override PYTHON := $(or $(shell command -v $(PYTHON)),$(PYTHON))
export PATH := $(BIN):$(PATH)
# Modules are compiled when first imported, not all at install. Without that cache every start is slow.
unexport PYTHONDONTWRITEBYTECODE

WARM_UP := import sys, cardlab; cardlab.train(*sys.argv[1:])._repr_html_()
NVIDIA_GPU := $(shell nvidia-smi -L 2>/dev/null | grep -m 1 ^GPU)

.PHONY: all install pins check diff experiments test test-slow kernels lint bench study champion hands

# In a downloaded archive there is no git repository, and DVC must be told so.
# Blackjack trains on one core, so it goes first. Meanwhile a tiny training and its report, which are thrown away,
# compile Lost Cities' kernels.
all: install
	@git rev-parse --git-dir >/dev/null 2>&1 || "$(BIN)/dvc" config --local core.no_scm true
	@scratch=$$(mktemp -d); \
	"$(BIN)/python" -c '$(WARM_UP)' game=lostcities experiment=smoke device=cpu threads=1 tracking.enabled=false \
		out="'$$scratch/run'" >/dev/null 2>&1 & \
	trap 'kill -9 $$! 2>/dev/null; wait; rm -rf "$$scratch"' EXIT; trap 'exit 130' INT TERM; \
	if "$(BIN)/dvc" stage list --name-only | grep -qx train@blackjack; then "$(BIN)/dvc" repro train@blackjack; fi && \
	"$(BIN)/dvc" repro

install: .venv/.dev $(if $(NVIDIA_GPU),.venv/.cuda)

.venv/.dev: pyproject.toml constraints.txt
	@$(PYTHON) -c '$(SUPPORTED)' || { echo "cardlab needs Python 3.11 to 3.13: make PYTHON=python3.12" >&2; exit 1; }
	"$(BIN)/python" -c '$(SUPPORTED)' 2>/dev/null && test -f "$(BIN)/pip" || $(PYTHON) -m venv --clear .venv
	$(PIP) --editable ".[dev]"
	touch $@

.venv/.examples .venv/.ray .venv/.bench .venv/.cuda: .venv/.%: .venv/.dev
	$(PIP) --editable ".[$*]"
	touch $@

# Every pin must have a wheel for each platform, with the first release of each supported Python. This reads only the
# packages' metadata. Hydra's parser, antlr4, has no wheel anywhere, but it is plain Python.
PYTHONS := 3.11.0 3.12.0 3.13.0
PLATFORMS := x86_64-manylinux_2_28 aarch64-manylinux_2_28 aarch64-apple-darwin x86_64-pc-windows-msvc
pins: install
	@for python in $(PYTHONS); do for platform in $(PLATFORMS); do \
		echo "Python $$python on $$platform"; \
		MACOSX_DEPLOYMENT_TARGET=14.0 "$(BIN)/uv" pip compile pyproject.toml --quiet --extra dev --extra examples --extra cuda \
			--constraint constraints.txt --python-version $$python --python-platform $$platform \
			--only-binary :all: --no-binary antlr4-python3-runtime >/dev/null || exit 1; \
	done; done

check: install
	"$(BIN)/python" pipelines/check.py

# How metrics and resolved parameters differ from the commit BASE, in Markdown.
diff: install
	@printf '### Metrics\n\n' && "$(BIN)/dvc" metrics diff --md --precision 6 "$(BASE)"
	@printf '\n### Parameters\n\n' && "$(BIN)/dvc" params diff --md "$(BASE)" --targets params.yaml pipelines/resolved/*.yaml

# The metrics and the real settings that differ between DVC experiments.
experiments: install
	@"$(BIN)/dvc" exp show --only-changed --drop 'Created|conf$$|[^:]*/[^:]*$$|(blackjack|lostcities)\.|.*\.(low|high|function)$$'

test: install
	"$(BIN)/pytest" -n 2 --dist worksteal -m "not slow"

test-slow: .venv/.examples .venv/.ray .venv/.cuda
	"$(BIN)/pytest" -n 2 --dist worksteal -m slow

# Builds every GPU kernel to machine code. It needs no GPU.
kernels: .venv/.cuda
	"$(BIN)/python" -m benchmarks.gpu --compile-only

lint: install
	"$(BIN)/ruff" check .
	"$(BIN)/ruff" format --check .
	"$(BIN)/mypy"
	"$(BIN)/lint-imports"

# make bench COOLRL=path/to/a/built/checkout
bench: .venv/.bench
	"$(BIN)/python" -m benchmarks.speed $(if $(COOLRL),--coolrl "$(COOLRL)")
	"$(BIN)/python" -m benchmarks.scaling

# make study STUDY=pipelines/mine, a folder with a params.yaml. Every study has the same dvc.yaml.
study: install
	@test -f "$(STUDY)/params.yaml" || { echo "Name a folder that has a params.yaml: make study STUDY=pipelines/mine" >&2; exit 1; }
	test -f "$(STUDY)/dvc.yaml" || cp pipelines/blackjack_study/dvc.yaml "$(STUDY)"
	"$(BIN)/dvc" repro "$(STUDY)/dvc.yaml"

champion: install
	"$(BIN)/dvc" repro pipelines/champion/dvc.yaml
	cp pipelines/champion/outputs/champion.npz src/cardlab/lostcities/champion.npz
	$(MAKE) hands

hands: install
	"$(BIN)/dvc" repro pipelines/hands/dvc.yaml
	cp pipelines/hands/outputs/hands.npz src/cardlab/lostcities/search/hands.npz
