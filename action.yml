name: opboard
description: Store a workflow's test reports and publish the status site, or report on a pull request.

inputs:
  command:
    description: >-
      `publish` stores new runs and builds the site. `build` only builds it. `deploy` sends the
      folder `site` to Pages. `comment` reports on a pull request.
    default: publish
  deploy:
    description: >-
      Where the built site goes. `pages` makes it the repository's Pages site, and `branch` one
      folder of a branch. By default, nowhere.
    default: ""
  site:
    description: The folder to build or deploy. By default, a temporary one.
    default: ""
  site-branch:
    description: The branch for `deploy` to `branch`.
    default: gh-pages
  site-folder:
    description: The folder in that branch.
    default: status
  workflow:
    description: File name of the workflow that runs the tests. Needed to publish.
    default: ""
  run-id:
    description: A run to fetch besides the one that started this workflow and those that the history lacks.
    default: ""
  history:
    description: An s3:// URL. By default the history lives on `data-branch`.
    default: ""
  data-branch:
    description: The branch that keeps the history, and gets an empty commit for each Pages deployment.
    default: opboard-history
  bucket:
    description: An s3:// URL under which the test jobs leave their reports.
    default: ""
  artifacts:
    description: Globs of the artifacts that hold reports, one a line. By default, names decide.
    default: ""
  ignore-jobs:
    description: Globs of the jobs that run no tests, one a line.
    default: ""
  config:
    description: The settings file. By default opboard.yml, if there is one.
    default: ""
  install:
    description: What pip installs. By default, the wheel or the source in this action's folder.
    default: ""
  webhook-url:
    description: A chat service's webhook, to which `publish` posts each run's digest. Pass a secret.
    default: ""
  issues:
    description: With `true`, `publish` keeps an issue for each new family of causes. The job needs `issues` to be `write`.
    default: "false"
  token:
    description: Reads the runs, writes the comment and the issues, and deploys the site.
    default: ${{ github.token }}

outputs:
  site:
    description: The folder of the built site.
    value: ${{ inputs.site || format('{0}/opboard/site', runner.temp) }}
  url:
    description: The address of the deployed site.
    value: ${{ steps.deploy.outputs.url }}

runs:
  using: composite
  steps:
    - id: python
      uses: actions/setup-python@v7
      with:
        python-version: "3.13"
        update-environment: false

    # The job's own Python stays as it was, so this one must be told where its library lies.
    - name: Install opboard
      shell: bash
      env:
        PYTHON: ${{ steps.python.outputs.python-path }}
        INSTALL: ${{ inputs.install }}
        HERE: ${{ github.action_path }}
      run: |
        export LD_LIBRARY_PATH="${PYTHON%/bin/*}/lib${LD_LIBRARY_PATH:+:$LD_LIBRARY_PATH}"
        own=("$HERE"/opboard-*.whl)
        [ -f "${own[0]}" ] || own=("$HERE")
        "$PYTHON" -m venv "$RUNNER_TEMP/opboard/venv"
        "$RUNNER_TEMP/opboard/venv/bin/pip" install --quiet -- "${INSTALL:-${own[0]}}"

    - name: Run opboard
      if: ${{ inputs.command != 'deploy' }}
      shell: bash
      env:
        PYTHON: ${{ steps.python.outputs.python-path }}
        GITHUB_TOKEN: ${{ inputs.token }}
        COMMAND: ${{ inputs.command }}
        WORKFLOW: ${{ inputs.workflow }}
        RUN_ID: ${{ inputs.run-id }}
        CONFIG: ${{ inputs.config }}
        BUCKET: ${{ inputs.bucket }}
        ISSUES: ${{ inputs.issues }}
        SITE: ${{ inputs.site || format('{0}/opboard/site', runner.temp) }}
        HISTORY: ${{ inputs.history || format('{0}/opboard/history', runner.temp) }}
        DATA_BRANCH: ${{ !inputs.history && inputs.data-branch || '' }}
        OPBOARD_ARTIFACTS: ${{ inputs.artifacts }}
        OPBOARD_IGNORED_JOBS: ${{ inputs.ignore-jobs }}
      run: |
        export LD_LIBRARY_PATH="${PYTHON%/bin/*}/lib${LD_LIBRARY_PATH:+:$LD_LIBRARY_PATH}"
        opboard="$RUNNER_TEMP/opboard/venv/bin/opboard"
        common=(--history "$HISTORY" ${CONFIG:+--config "$CONFIG"})
        runs=(--run "$RUN_ID" --bucket "$BUCKET" --data-branch "$DATA_BRANCH")
        if [ -n "$DATA_BRANCH" ]; then
          "$opboard" history pull --history "$HISTORY" --cache-artifact opboard-cache
        fi
        case "$COMMAND" in
          publish)
            "$opboard" sync github --workflow "$WORKFLOW" "${runs[@]}" "${common[@]}"
            if [ "$ISSUES" = true ]; then # before the build, which links to them
              "$opboard" issues --yes --data-branch "$DATA_BRANCH" "${common[@]}" ||
                echo "::warning::The issues were not brought up to date."
            fi
            "$opboard" build --allow-empty --out "$SITE" "${common[@]}" ;;
          build)
            [ -z "$DATA_BRANCH" ] || "$opboard" history pull --history "$HISTORY" --data-branch "$DATA_BRANCH"
            "$opboard" build --allow-empty --out "$SITE" "${common[@]}" ;;
          *) "$opboard" "$COMMAND" "${runs[@]}" "${common[@]}" ;;
        esac

    # Not actions/cache, which other workflows can write to. A bucket keeps the cache itself.
    - name: Keep the analysis cache
      if: ${{ inputs.command == 'publish' && !inputs.history }}
      continue-on-error: true
      uses: actions/upload-artifact@v7
      with:
        name: opboard-cache
        path: ${{ runner.temp }}/opboard/history/cache
        if-no-files-found: ignore
        overwrite: true
        retention-days: 3

    - id: bundle
      if: ${{ inputs.deploy == 'pages' || inputs.command == 'deploy' }}
      uses: actions/upload-pages-artifact@v5
      with:
        name: github-pages-${{ github.run_attempt }} # a re-run keeps the earlier attempt's
        path: ${{ inputs.site || format('{0}/opboard/site', runner.temp) }}

    # Not deploy-pages: it deploys under the workflow's commit, and Pages ignores a repeat of one.
    - id: deploy
      name: Deploy the site, and check that it is served
      if: ${{ inputs.deploy || inputs.command == 'deploy' }}
      shell: bash
      env:
        PYTHON: ${{ steps.python.outputs.python-path }}
        GITHUB_TOKEN: ${{ inputs.token }}
        TARGET: ${{ inputs.deploy || 'pages' }}
        SITE: ${{ inputs.site || format('{0}/opboard/site', runner.temp) }}
        BUNDLE: ${{ steps.bundle.outputs.artifact_id }}
        DATA_BRANCH: ${{ inputs.data-branch }}
        SITE_BRANCH: ${{ inputs.site-branch }}
        SITE_FOLDER: ${{ inputs.site-folder }}
      run: |
        export LD_LIBRARY_PATH="${PYTHON%/bin/*}/lib${LD_LIBRARY_PATH:+:$LD_LIBRARY_PATH}"
        if [ "$TARGET" = pages ]; then
          place=(--artifact-id "$BUNDLE" --data-branch "$DATA_BRANCH")
        else
          place=(--branch "$SITE_BRANCH" --folder "$SITE_FOLDER")
        fi
        url=$("$RUNNER_TEMP/opboard/venv/bin/opboard" deploy "$TARGET" "$SITE" "${place[@]}")
        [ -n "$url" ] || echo "::warning::The site was pushed, but Pages does not serve it."
        echo "url=$url" | tee -a "$GITHUB_OUTPUT"

    # Last, so that its link shows this run; and also after a failure, which can leave a run overdue.
    - name: Post the digest
      if: ${{ !cancelled() && inputs.command == 'publish' && inputs.webhook-url != '' }}
      shell: bash
      env:
        PYTHON: ${{ steps.python.outputs.python-path }}
        OPBOARD_WEBHOOK_URL: ${{ inputs.webhook-url }}
        SITE_URL: ${{ steps.deploy.outputs.url }}
        CONFIG: ${{ inputs.config }}
        HISTORY: ${{ inputs.history || format('{0}/opboard/history', runner.temp) }}
        DATA_BRANCH: ${{ !inputs.history && inputs.data-branch || '' }}
      run: |
        export LD_LIBRARY_PATH="${PYTHON%/bin/*}/lib${LD_LIBRARY_PATH:+:$LD_LIBRARY_PATH}"
        "$RUNNER_TEMP/opboard/venv/bin/opboard" notify --site-url "$SITE_URL" --history "$HISTORY" \
          --data-branch "$DATA_BRANCH" ${CONFIG:+--config "$CONFIG"} ||
          echo "::warning::The digest was not posted."
