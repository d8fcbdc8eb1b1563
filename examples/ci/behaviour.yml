# GitHub Actions, for behaviour tests spread over four jobs.
# In "uses", name the repository that you have skilltck from, and pin a commit in place of main.
# Set the secret ANTHROPIC_API_KEY. Pull requests from forks get no secrets, so
# this runs on push.
name: behaviour
on: [push, workflow_dispatch]
permissions:
  contents: read

jobs:
  shard:
    runs-on: ubuntu-latest
    strategy:
      fail-fast: false
      matrix:
        shard: [1, 2, 3, 4]
    steps:
      - uses: actions/checkout@v7

      # With the last run's replies, only what has changed is paid for.
      - uses: actions/cache@v6
        with:
          path: recordings
          key: skilltck-${{ matrix.shard }}-${{ github.run_id }}-${{ github.run_attempt }}
          restore-keys: skilltck-${{ matrix.shard }}-

      # The merge decides the result, so a shard fails only if it has no report.
      - id: test
        uses: skilltck/conformance@main
        continue-on-error: true
        env:
          ANTHROPIC_API_KEY: ${{ secrets.ANTHROPIC_API_KEY }}
        with:
          command: test
          args: >-
            --model anthropic:claude-sonnet-5-5 --trials 5 --cache recordings --max-calls 500
            --shard ${{ matrix.shard }}/${{ strategy.job-total }} tests
      - uses: actions/upload-artifact@v7
        with:
          name: shard-${{ matrix.shard }}
          path: ${{ steps.test.outputs.report }}
          if-no-files-found: error
          overwrite: true

  merge:
    needs: shard
    if: ${{ !cancelled() }} # a missing shard must fail this job, not skip it
    runs-on: ubuntu-latest
    steps:
      - uses: actions/download-artifact@v8
        with:
          pattern: shard-*
      - uses: skilltck/conformance@main
        with:
          command: merge
          args: >-
            --min-pass-rate 0.9 --html behaviour.html --junit behaviour.xml
            shard-1/report.json shard-2/report.json shard-3/report.json shard-4/report.json
      - uses: actions/upload-artifact@v7
        if: ${{ !cancelled() }}
        with:
          name: behaviour-report
          path: behaviour.*
          overwrite: true
