# GitHub Actions, for a repository of skills.
# In "uses", name the repository that you have skilltck from, and pin a commit in place of main.
name: skills
on: [push, pull_request]
permissions:
  contents: read

jobs:
  doctor:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v7
      # Each finding appears on its line in the pull request. Add --strict to fail on warnings.
      - uses: skilltck/conformance@main
        with:
          command: doctor
          args: --target claude,codex .
