# A skill built from others. It gets every tool of the skills that it includes,
# and its own entries win over theirs. The cleveragents: header and the skill:
# wrapper are optional.
cleveragents:
  version: "3.0"

skill:
  name: local/release
  description: Checks a release, notes it in the changelog and tags it.

  includes:
    - name: local/file-reader
    - name: local/checks
    - name: local/changelog

  tools:
    - name: builtin/shell_execute
      description: Runs the checks, then git tag.
      writes: true

  # Paths are relative to this file.
  agent_skill_folders:
    - path: ./hello-world
