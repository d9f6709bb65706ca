name: CI
on: [push, pull_request]
permissions:
  contents: read
jobs:
  ci:
    runs-on: ubuntu-latest
    timeout-minutes: 75
    steps:
      - uses: actions/checkout@v7
        with:
          fetch-depth: 0  # for the difference from main, and for the commits that `make check` names
      - uses: actions/setup-python@v7
        with:
          python-version: "3.11"
          cache: pip
          cache-dependency-path: constraints.txt
      - name: Install, with the CPU build of torch
        run: |
          python -m venv .venv
          .venv/bin/pip install --constraint constraints.txt uv
          .venv/bin/uv pip install --python .venv --torch-backend cpu --constraint constraints.txt torch
          make install
      - name: Show how metrics and parameters differ from main
        if: github.event_name == 'pull_request'
        env:
          BASE: origin/${{ github.base_ref }}
        run: make --silent diff BASE="$BASE" >> "$GITHUB_STEP_SUMMARY"
      - run: .ci/run

  quick:
    strategy:
      fail-fast: false
      matrix:
        include:
          - {os: windows-latest, python: "3.12"}
          - {os: macos-latest, python: "3.13"}
    runs-on: ${{ matrix.os }}
    timeout-minutes: 45
    steps:
      - uses: actions/checkout@v7
      - uses: actions/setup-python@v7
        with:
          python-version: ${{ matrix.python }}
          cache: pip
          cache-dependency-path: constraints.txt
      - run: python -m pip install --constraint constraints.txt --editable ".[dev]"
      - name: Check that the clone's files match the pipeline's lock
        run: python pipelines/check.py
      - run: python -m pytest -n 2 --dist worksteal -m "not slow"
        env:
          PYTHONUTF8: "1"  # The tests read their files in the default encoding.
