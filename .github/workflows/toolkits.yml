# Shows within a week when a toolkit stops agreeing with generated/.
name: Toolkits

on:
  schedule:
    - cron: "17 4 * * 1"
  workflow_dispatch:

permissions:
  contents: read

jobs:
  matrix:
    name: CUDA ${{ matrix.cuda }}
    runs-on: ubuntu-24.04
    timeout-minutes: 45
    strategy:
      fail-fast: false
      matrix:
        cuda: ["12.0", "12.4", "12.9", "13.0", "13.2", newest]
    env:
      CUDA: ${{ matrix.cuda }}
      TEXPROBE_INSTALLER: conda # Ubuntu 24.04 has no LLVM 22
    steps:
      - uses: actions/checkout@v7
      - uses: mamba-org/setup-micromamba@v3
        with:
          init-shell: none
      - name: Build
        run: ./run build -DTEXPROBE_TESTS=OFF -DTEXPROBE_RUNTIME=OFF
      - name: Generate and verify, for the oldest and the newest GPU
        run: scripts/matrix "$CUDA"
      - name: Check the toolchain and texture references
        if: ${{ !cancelled() }}
        run: build/texprobe doctor --cuda-path ".deps/cuda-$CUDA"
      - name: Show what changed
        if: failure()
        run: build/texprobe diff generated/catalog.json ".deps/cuda-$CUDA"
