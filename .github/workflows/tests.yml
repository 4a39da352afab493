name: Tests

on:
  push:
  pull_request:

permissions:
  contents: read

concurrency:
  group: ${{ github.workflow }}-${{ github.ref }}
  cancel-in-progress: true

jobs:
  tests:
    name: Tests, linters and sanitizers
    runs-on: ubuntu-24.04
    container: debian:12 # .ci/run installs with apt, and Ubuntu 24.04 has no LLVM 22
    timeout-minutes: 45
    steps:
      - name: Install what the actions need
        run: apt-get update && apt-get install --yes --no-install-recommends bzip2 ca-certificates curl git python3 python3-dev python3-venv
      - uses: actions/checkout@v7
      - uses: mamba-org/setup-micromamba@v3
        with:
          init-shell: none
      - name: Run every check that needs no GPU
        run: git config --global --add safe.directory "$GITHUB_WORKSPACE" && .ci/run
