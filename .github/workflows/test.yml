name: Test

on:
  pull_request:
  push:
    branches: [main]
  workflow_call:

permissions:
  contents: read

concurrency:
  group: test-${{ github.ref }}
  cancel-in-progress: ${{ github.event_name == 'pull_request' }}

jobs:
  # Lint and every test, those of the bot and of training included.
  linux:
    runs-on: ubuntu-latest
    timeout-minutes: 60
    env:
      UV_TORCH_BACKEND: cpu # The CUDA libraries could fill the disk.
    steps:
      - uses: actions/checkout@de0fac2e4500dabe0009e67214ff5f5447ce83dd # v6.0.2
        with:
          persist-credentials: false
      - uses: actions/setup-python@a309ff8b426b58ec0e2a45f0f869d46889d02405 # v6.2.0
        with:
          python-version-file: .python-version
      - uses: actions/setup-node@48b55a011bda9f5d6aeb4c2d9c7362e8dae4041e # v6.4.0
        with:
          node-version: 26
      - run: scripts/install-tool actionlint
      - run: .ci/run

  # The command line and the library. The bot and training are tested on Linux only.
  core:
    strategy:
      fail-fast: false
      matrix:
        system: [macos-latest, windows-latest]
    runs-on: ${{ matrix.system }}
    timeout-minutes: 30
    steps:
      - uses: actions/checkout@de0fac2e4500dabe0009e67214ff5f5447ce83dd # v6.0.2
        with:
          persist-credentials: false
      - uses: actions/setup-python@a309ff8b426b58ec0e2a45f0f869d46889d02405 # v6.2.0
        with:
          python-version-file: .python-version
      - run: python -m pip install --requirement scripts/uv-requirements.txt
      # The fake judge needs the bot's Flask.
      - run: uv sync --locked --extra bot --extra dev
      # The tests that need a browser, an editor or a pseudo-terminal run on Linux only.
      - run: >-
          uv run --no-sync pytest tests/core tests/model_quality
          tests/integrations/test_benchmark.py tests/integrations/test_manual.py tests/integrations/test_wheel.py
          --ignore tests/core/reporters/test_html.py --ignore tests/core/server --ignore tests/core/interactive

  # The Action itself, on this event. Its findings are no failure, but a check that could not be made is.
  action:
    if: github.ref_type != 'tag'
    strategy:
      fail-fast: false
      matrix:
        system: [ubuntu-latest, macos-latest, windows-latest]
    runs-on: ${{ matrix.system }}
    timeout-minutes: 15
    permissions:
      contents: read
      pull-requests: read
    steps:
      - uses: actions/checkout@de0fac2e4500dabe0009e67214ff5f5447ce83dd # v6.0.2
        with:
          persist-credentials: false
      - id: tcid
        uses: ./
        with:
          review: false
      - shell: bash
        env:
          FINDINGS: ${{ steps.tcid.outputs.findings }}
        run: test -n "$FINDINGS"
