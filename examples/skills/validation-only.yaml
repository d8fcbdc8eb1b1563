# A skill for a reviewer, who may run checks but not change what is checked.
# An override holds inside this skill only; the registered tool stays as it is.
name: local/checks
description: Runs the project's checks and reports what they find.

tools:
  - name: builtin/search_files
  - name: builtin/shell_execute
    description: Runs the linter or the tests. Use it for nothing else.
    writes: false
    checkpointable: false
