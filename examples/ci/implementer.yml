# GitHub Actions, for a repository that implements a skill loader.
# Set the repository variable SKILLTCK_URL to skilltck's git URL.
name: skill conformance
on: [push, pull_request]
permissions:
  contents: read

jobs:
  certify:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-go@v5
        with:
          go-version: stable
          cache: false
      - name: Install skilltck
        env:
          SKILLTCK_URL: ${{ vars.SKILLTCK_URL }}
        run: |
          git clone --depth 1 "$SKILLTCK_URL" "$RUNNER_TEMP/skilltck"
          go -C "$RUNNER_TEMP/skilltck" install ./cmd/skilltck

      # Replace this step, and the command after --, with your own.
      - run: npm ci
      - name: Certify
        run: |
          skilltck certify --strict --known-failures known-failures.txt \
            --html reports/report.html --junit reports/junit.xml --badge reports/badge.svg \
            -- node adapter.mjs
      - uses: actions/upload-artifact@v4
        if: ${{ !cancelled() }}
        with:
          name: conformance
          path: reports
