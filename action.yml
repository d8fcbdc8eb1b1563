name: skilltck
description: Checks agent skills, tests what they do, or certifies a loader, with annotations and a job summary.
branding: {icon: check-circle, color: green}

inputs:
  command:
    description: One of doctor, test, merge and certify.
    default: doctor
  args:
    description: The command's flags and paths. Quotes group words, and no shell reads them. For doctor, the default is the whole folder.
    default: ""
  working-directory:
    description: The folder to run in, from the repository's root.
    default: "."

outputs:
  report:
    description: The path of the command's JSON report. It is empty if the command could not run.
    value: ${{ steps.run.outputs.report }}
  exit-code:
    description: 0 if all is well, 1 on findings, 2 if the command could not run or has no result.
    value: ${{ steps.run.outputs.exit-code }}

runs:
  using: composite
  steps:
    - id: source
      shell: bash
      run: '"$GITHUB_ACTION_PATH/scripts/action/install" --describe'
    - id: cache
      uses: actions/cache@v6
      with:
        path: ${{ runner.temp }}/skilltck-bin
        key: skilltck-${{ runner.os }}-${{ runner.arch }}-${{ steps.source.outputs.digest }}
    # A job's own Go stays first on its PATH.
    - if: steps.cache.outputs.cache-hit != 'true' && steps.source.outputs.has-go != 'true'
      uses: actions/setup-go@v7
      with:
        go-version: stable
        cache: false
    - shell: bash
      run: '"$GITHUB_ACTION_PATH/scripts/action/install"'
    - id: run
      shell: bash
      env:
        INPUT_COMMAND: ${{ inputs.command }}
        INPUT_ARGS: ${{ inputs.args }}
        INPUT_DIRECTORY: ${{ inputs.working-directory }}
      run: '"$GITHUB_ACTION_PATH/scripts/action/run"'
