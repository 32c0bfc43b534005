# Stores each run of tests.yml and publishes the status site, whether or not its tests passed.
name: opboard site

on:
  workflow_run:
    workflows: ["Nightly tests"]
    types: [completed]
  schedule:
    - cron: "17 6 * * *" # catches up on anything that was missed
  workflow_dispatch:
    inputs:
      run-id:
        description: A run to add, besides those that the history lacks
        type: string
  workflow_call:
    inputs:
      run-id:
        description: A run to add, besides those that the history lacks
        type: string

permissions: {}

# One at a time, so that an older site never replaces a newer one. A run that is waiting may be
# dropped for a later one, which then stores both; a pull request's run must not be that later one.
concurrency:
  group: opboard-site-${{ startsWith(github.event.workflow_run.event, 'pull_request') && github.run_id || 'main' }}

jobs:
  opboard:
    if: ${{ !startsWith(github.event.workflow_run.event || github.event_name, 'pull_request') }}
    runs-on: ubuntu-latest
    timeout-minutes: 120 # long enough to outwait an hourly rate limit
    permissions:
      actions: read
      contents: write # pushes the history to its branch
    steps:
      - uses: actions/checkout@v7
      - id: opboard
        uses: ./.github/actions/opboard # installs the wheel in its folder
        with:
          workflow: "tests.yml"
          run-id: ${{ inputs.run-id }}
      - uses: actions/upload-pages-artifact@v5
        with:
          name: github-pages-${{ github.run_attempt }}
          path: ${{ steps.opboard.outputs.site }}
    outputs:
      # A re-run keeps the earlier attempt's bundle, and deploy-pages refuses two of one name.
      bundle: github-pages-${{ github.run_attempt }}

  opboard-deploy:
    needs: opboard
    runs-on: ubuntu-latest
    permissions:
      id-token: write
      pages: write
    environment:
      name: github-pages
      url: ${{ steps.deploy.outputs.page_url }}
    steps:
      - id: deploy
        uses: actions/deploy-pages@v5
        with:
          artifact_name: ${{ needs.opboard.outputs.bundle }}
