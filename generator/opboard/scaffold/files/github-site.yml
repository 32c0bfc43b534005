# Stores each run of <<workflow.file>> and publishes the status site, whether or not its tests passed.
name: opboard site

on:
  workflow_run:
    workflows: [<<workflow.pattern|json>>]
    types: [completed]
  schedule:
    - cron: "17 6 * * *" # catches up on anything that was missed, and notices an overdue run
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
    secrets:
      OPBOARD_WEBHOOK_URL:
        required: false
<% if bucket %>
      AWS_ACCESS_KEY_ID:
        required: true
      AWS_SECRET_ACCESS_KEY:
        required: true
<% endif %>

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
<% if bucket and publish == "artifact" %>
      contents: read
<% else %>
      contents: write # pushes the history or the site, never to the default branch
<% endif %>
<% if issues %>
      issues: write
<% endif %>
<% if publish != "artifact" %>
      pages: write
<% endif %>
<% if publish == "pages" %>
      id-token: write
    environment:
      name: github-pages
      url: ${{ steps.opboard.outputs.url }}
<% endif %>
    steps:
      - uses: actions/checkout@v7
<% if bucket and publish == "artifact" %>
        with:
          persist-credentials: false
<% endif %>
      - id: opboard
        uses: ./.github/actions/opboard<<"" if install else " # installs the wheel in its folder">>
        with:
          workflow: <<workflow.file|json>>
          run-id: ${{ inputs.run-id }}
          webhook-url: ${{ secrets.OPBOARD_WEBHOOK_URL }}
<% if issues %>
          issues: true
<% endif %>
<% if publish != "artifact" %>
          deploy: <<publish>>
<% endif %>
<% if publish == "branch" %>
          site-branch: gh-pages
          site-folder: <<folder|json>>
<% elif publish == "pages" and bucket %>
          data-branch: opboard-deployments # Pages needs a new commit each time
<% endif %>
<% include "github-settings.yml" %>
<% if publish == "artifact" %>
      - uses: actions/upload-artifact@v7
        with:
          name: opboard-site
          path: ${{ steps.opboard.outputs.site }}
          overwrite: true
          retention-days: 7
<% endif %>
