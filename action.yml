name: squeeze
description: Runs a command and, if it fails, explains why in the job summary and at the lines of code
branding:
  icon: filter
  color: orange

inputs:
  run:
    description: The commands to run, in bash
    required: true
  junit:
    description: JUnit reports that the commands write, as files, folders or patterns, one on each line
    default: ""
  budget:
    description: The most tokens of the short log
    default: ""
  working-directory:
    description: The folder to run in
    default: "."
  compare:
    description: Whether to keep the default branch's last passing log in the cache, and compare with it
    default: "true"
  version:
    description: The tag of the release to download; by default the tag of this action
    default: ""
  binary:
    description: A squeeze that is already installed, to use in place of a download
    default: ""

outputs:
  folder:
    description: The folder with full.log, short.log, summary.md and report.json
    value: ${{ steps.prepare.outputs.folder }}

# Inputs reach the scripts only as variables, so that no shell reads them as code.
runs:
  using: composite
  steps:
    - name: Get squeeze
      id: install
      shell: bash
      run: bash "$GITHUB_ACTION_PATH/action/install.sh"
      env:
        STEP_BINARY: ${{ inputs.binary }}
        STEP_VERSION: ${{ inputs.version }}
        STEP_REF: ${{ github.action_ref }}
        STEP_REPOSITORY: ${{ github.action_repository }}

    - name: Name the job
      id: prepare
      shell: bash
      run: bash "$GITHUB_ACTION_PATH/action/prepare.sh"
      env:
        STEP_RUN: ${{ inputs.run }}
        STEP_DIRECTORY: ${{ inputs.working-directory }}
        STEP_COMPARE: ${{ inputs.compare }}
        STEP_MATRIX: ${{ toJSON(matrix) }}
        STEP_DEFAULT_BRANCH: ${{ github.event.repository.default_branch }}

    - name: Restore the last passing log
      if: steps.prepare.outputs.compares == 'true'
      uses: actions/cache/restore@v4
      with:
        path: ${{ steps.prepare.outputs.green }}
        key: ${{ steps.prepare.outputs.key }}
        restore-keys: ${{ steps.prepare.outputs.prefix }}

    - name: Run and explain
      shell: bash
      run: bash "$GITHUB_ACTION_PATH/action/run.sh"
      env:
        STEP_BINARY: ${{ steps.install.outputs.binary }}
        STEP_RUN: ${{ inputs.run }}
        STEP_JUNIT: ${{ inputs.junit }}
        STEP_BUDGET: ${{ inputs.budget }}
        STEP_DIRECTORY: ${{ inputs.working-directory }}
        STEP_FOLDER: ${{ steps.prepare.outputs.folder }}
        STEP_GREEN: ${{ steps.prepare.outputs.green }}

    # Like any step without a status in its condition, this is skipped after a failure.
    - name: Keep this passing log
      if: steps.prepare.outputs.keeps == 'true'
      uses: actions/cache/save@v4
      with:
        path: ${{ steps.prepare.outputs.green }}
        key: ${{ steps.prepare.outputs.key }}
