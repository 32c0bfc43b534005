# A starting point: change the two `run` lines to install and test your project.
name: <<workflow.name|json>>

on:
  schedule:
    - cron: "17 2 * * *"
  pull_request:
  workflow_dispatch:

permissions:
  contents: read

jobs:
  test:
    runs-on: ubuntu-latest
    strategy:
      fail-fast: false
      matrix:
        backend: [cpu]
    steps:
      - uses: actions/checkout@v7
        with:
          persist-credentials: false
      - uses: actions/setup-python@v7
        with:
          python-version: "3.13"
      - run: pip install pytest pytest-reportlog .
      # The report log is written test by test, so it survives a crash that leaves no XML.
      - run: pytest -v --junitxml=reports/junit.xml --report-log=reports/report-log.jsonl
      - uses: actions/upload-artifact@v7
        if: ${{ always() }}
        with:
          name: reports-${{ matrix.backend }}-attempt-${{ github.run_attempt }}
          path: reports/
