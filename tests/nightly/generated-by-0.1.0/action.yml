name: opboard
description: Store a workflow's test reports and build the status site, or report on a pull request.

inputs:
  command:
    description: "`publish` stores new runs and builds the site; `comment` reports on a pull request."
    default: publish
  workflow:
    description: File name of the workflow that runs the tests. Needed to publish.
    default: ""
  run-id:
    description: A run to fetch besides those that the history lacks.
    default: ""
  history:
    description: An s3:// URL. By default the history lives on `data-branch`.
    default: ""
  data-branch:
    description: The branch that keeps the history.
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
  token:
    description: Reads the runs and writes the comment.
    default: ${{ github.token }}

outputs:
  site:
    description: The folder of the built site.
    value: ${{ runner.temp }}/opboard/site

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
      shell: bash
      env:
        PYTHON: ${{ steps.python.outputs.python-path }}
        GITHUB_TOKEN: ${{ inputs.token }}
        COMMAND: ${{ inputs.command }}
        WORKFLOW: ${{ inputs.workflow }}
        RUN_ID: ${{ inputs.run-id }}
        CONFIG: ${{ inputs.config }}
        BUCKET: ${{ inputs.bucket }}
        HISTORY: ${{ inputs.history || format('{0}/opboard/history', runner.temp) }}
        DATA_BRANCH: ${{ !inputs.history && inputs.data-branch || '' }}
        OPBOARD_ARTIFACTS: ${{ inputs.artifacts }}
        OPBOARD_IGNORED_JOBS: ${{ inputs.ignore-jobs }}
      run: |
        export LD_LIBRARY_PATH="${PYTHON%/bin/*}/lib${LD_LIBRARY_PATH:+:$LD_LIBRARY_PATH}"
        opboard="$RUNNER_TEMP/opboard/venv/bin/opboard"
        site=(--history "$HISTORY" ${CONFIG:+--config "$CONFIG"})
        runs=(--run "$RUN_ID" --bucket "$BUCKET" --data-branch "$DATA_BRANCH")
        if [ "$COMMAND" = publish ]; then
          "$opboard" sync github --workflow "$WORKFLOW" "${runs[@]}" "${site[@]}"
          "$opboard" build --out "$RUNNER_TEMP/opboard/site" "${site[@]}"
        else
          "$opboard" "$COMMAND" "${runs[@]}" "${site[@]}"
        fi
