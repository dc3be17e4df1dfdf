# The README's test command on all three systems. Tests that need the reference data, or a program that the runner
# lacks, skip here; .ci/run is the check that allows no skip.
name: test

on:
  push:
    branches: [main]
  pull_request:
  workflow_dispatch:

permissions:
  contents: read

jobs:
  test:
    strategy:
      fail-fast: false
      matrix:
        os: [ubuntu-latest, windows-latest, macos-latest]
        python: ["3.11", "3.x"] # the oldest that is supported, and the newest
    runs-on: ${{ matrix.os }}
    timeout-minutes: 40
    steps:
      - name: Keep the line endings of the test files
        run: git config --global core.autocrlf false
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version: ${{ matrix.python }}
      - run: python start.py test

  lowest:
    name: The lowest versions that pyproject.toml allows
    runs-on: ubuntu-latest
    timeout-minutes: 40
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version: "3.11"
      - run: pip install uv && uv venv && uv pip install --resolution lowest-direct --editable '.[test]'
      - run: python start.py test
