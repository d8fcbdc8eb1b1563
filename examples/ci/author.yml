# GitHub Actions, for a repository of skills.
# In "uses", name the repository that you have skilltck from, and a tag or commit.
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
      - uses: skilltck/conformance@v0.2.0
        with:
          command: doctor
          args: --target claude,codex .
