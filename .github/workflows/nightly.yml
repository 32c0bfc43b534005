# Runs our own tests and the example suite on CPU, and publishes both with our own action.
name: Nightly

on:
  schedule:
    - cron: "17 2 * * *"
  workflow_dispatch:

permissions: {}

concurrency:
  group: nightly

jobs:
  own:
    uses: ./.github/workflows/tests.yml
    permissions:
      contents: read

  example:
    runs-on: ubuntu-latest
    timeout-minutes: 60
    permissions:
      contents: read
    strategy:
      fail-fast: false
      matrix:
        backend: [eager, torchscript, aot_eager]
        shard: [0, 1]
    steps:
      - uses: actions/checkout@v7
        with:
          persist-credentials: false
      - uses: actions/setup-python@v7
        with:
          python-version: "3.11"
      - run: pip install torch==2.13.0 numpy expecttest pytest pytest-rerunfailures
      # Some operators always fail; the site is where that shows.
      - run: >-
          pytest -c /dev/null --rootdir . test_opinfo.py -v -p no:cacheprovider -W ignore
          --tb=native --reruns 2 --junitxml=reports/junit.xml
        working-directory: examples/pytorch/recorder
        env:
          OP_DEVICE: cpu
          OP_BACKEND: ${{ matrix.backend }}
          OP_SHARD: ${{ matrix.shard }}/2
          OP_SEED: ${{ github.run_number }}
          OP_TF32: "0"
      - uses: actions/upload-artifact@v7
        if: ${{ always() }}
        with:
          name: reports-${{ matrix.backend }}-shard-${{ matrix.shard }}-attempt-${{ github.run_attempt }}
          path: examples/pytorch/recorder/reports/

  opboard:
    needs: [own, example]
    if: ${{ !cancelled() && github.ref_name == 'main' }}
    runs-on: ubuntu-latest
    permissions:
      actions: read
      contents: write # pushes the history to its branch
      id-token: write
      pages: write
    environment:
      name: github-pages
      url: ${{ steps.opboard.outputs.url }}
    steps:
      - uses: actions/checkout@v7
      - id: opboard
        uses: ./
        with:
          workflow: nightly.yml
          run-id: ${{ github.run_id }}
          config: .github/site/opboard.yml
          deploy: pages
