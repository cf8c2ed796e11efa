# Runs the README's test command and the linters on each system. The browser tests and the checks on
# outside data are in .ci/run, because that data is not in the repository.
name: Test

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

defaults:
  run:
    shell: bash

jobs:
  test:
    name: ${{ matrix.runner }}
    runs-on: ${{ matrix.runner }}
    strategy:
      fail-fast: false
      matrix:
        runner: [ubuntu-24.04, macos-15, windows-2025]
    steps:
      - uses: actions/checkout@v7
        with:
          persist-credentials: false
      - uses: actions/setup-node@v6
        with:
          node-version-file: package.json
      - uses: actions/setup-python@v7
        with:
          python-version: "3.11"
      - name: Install Rust
        run: rustup toolchain install stable --profile minimal --component clippy,rustfmt && rustup default stable

      - name: Run the tests
        run: cargo test --locked

      - name: Lint Rust
        run: |
          cargo fmt --all --check
          cargo clippy --workspace --all-targets --locked -- -D warnings
      - name: Lint JavaScript
        run: npm ci && npm run lint
      - name: Lint Python
        run: |
          python -m pip install --requirement checks/requirements.txt
          ruff check
          ruff format --check
          # The checks and benchmarks run only on Linux.
          mypy --platform linux
