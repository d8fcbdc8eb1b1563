# GitHub Actions, for a repository that implements a skill loader.
# In "uses", name the repository that you have skilltck from, and pin a commit in place of main.
name: skill conformance
on: [push, pull_request]
permissions:
  contents: read

jobs:
  certify:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v7
      # Replace this step, and the command after --, with your own.
      - run: npm ci
      - uses: skilltck/conformance@main
        with:
          command: certify
          args: >-
            --strict --known-failures known-failures.txt
            --html reports/report.html --junit reports/junit.xml --badge reports/badge.svg
            -- node adapter.mjs
      - uses: actions/upload-artifact@v7
        if: ${{ !cancelled() }}
        with:
          name: conformance
          path: reports
