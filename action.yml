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
  agents:
    description: The agents to install, such as "claude,codex". On GitHub's Ubuntu runners this also sets up the sandbox; "builtin" does only that.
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
      uses: actions/cache/restore@v6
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
    # It is saved now, since a cache is otherwise saved only by a job that passes.
    - if: steps.cache.outputs.cache-hit != 'true'
      uses: actions/cache/save@v6
      with:
        path: ${{ runner.temp }}/skilltck-bin
        key: ${{ steps.cache.outputs.cache-primary-key }}
    - shell: bash
      env:
        INPUT_AGENTS: ${{ inputs.agents }}
        INPUT_DIRECTORY: ${{ inputs.working-directory }}
      run: '"$GITHUB_ACTION_PATH/scripts/action/agents"'
    - id: run
      shell: bash
      env:
        INPUT_COMMAND: ${{ inputs.command }}
        INPUT_ARGS: ${{ inputs.args }}
        INPUT_DIRECTORY: ${{ inputs.working-directory }}
      run: '"$GITHUB_ACTION_PATH/scripts/action/run"'
