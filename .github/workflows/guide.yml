name: The guide on Windows and macOS

on:
  push:
    branches: [main]
  pull_request:
  workflow_dispatch:

permissions:
  contents: read

jobs:
  guide:
    strategy:
      fail-fast: false
      matrix:
        os: [windows-latest, macos-latest]
    runs-on: ${{ matrix.os }}
    timeout-minutes: 30
    steps:
      - uses: actions/checkout@v4
        with:
          persist-credentials: false
      - uses: actions/setup-python@v5
        with:
          python-version: "3.13"
      # On macOS, Shoal fetches Quarto itself.
      - if: runner.os == 'Windows'
        uses: quarto-dev/quarto-actions/setup@v2
      - run: pip install --constraint constraints.txt . pytest
      - name: Run every command of docs/guide.md
        run: pytest "tests/test_docs.py::test_the_examples_run[guide]" -m slow
      - run: shoal init study data/fish.csv --group Species --value Weight
      - run: shoal quarto render study
      - run: shoal verify study/_output
