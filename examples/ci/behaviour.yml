# GitHub Actions, for behaviour tests spread over four jobs.
# Set the repository variable SKILLTCK_URL to skilltck's git URL, and the secret
# ANTHROPIC_API_KEY. Pull requests from forks get no secrets, so this runs on push.
name: behaviour
on: [push, workflow_dispatch]
permissions:
  contents: read
env:
  SKILLTCK_URL: ${{ vars.SKILLTCK_URL }}

jobs:
  shard:
    runs-on: ubuntu-latest
    strategy:
      fail-fast: false
      matrix:
        shard: [1, 2, 3, 4]
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-go@v5
        with:
          go-version: stable
          cache: false
      - name: Install skilltck
        run: |
          git clone --depth 1 "$SKILLTCK_URL" "$RUNNER_TEMP/skilltck"
          go -C "$RUNNER_TEMP/skilltck" install ./cmd/skilltck

      # With the last run's replies, only what has changed is paid for.
      - uses: actions/cache@v4
        with:
          path: recordings
          key: skilltck-${{ matrix.shard }}-${{ github.run_id }}-${{ github.run_attempt }}
          restore-keys: skilltck-${{ matrix.shard }}-

      # The merge decides the result, so a shard fails only if it has no report.
      - name: Run this shard
        env:
          ANTHROPIC_API_KEY: ${{ secrets.ANTHROPIC_API_KEY }}
          SHARD: ${{ matrix.shard }}
          SHARDS: ${{ strategy.job-total }}
        run: |
          skilltck test --model anthropic:claude-sonnet-5-5 --trials 5 --cache recordings --max-calls 500 \
            --shard "$SHARD/$SHARDS" --json tests > "shard-$SHARD.json" || test -s "shard-$SHARD.json"
      - uses: actions/upload-artifact@v4
        with:
          name: shard-${{ matrix.shard }}
          path: shard-${{ matrix.shard }}.json
          overwrite: true

  merge:
    needs: shard
    if: ${{ !cancelled() }} # a missing shard must fail this job, not skip it
    runs-on: ubuntu-latest
    steps:
      - uses: actions/setup-go@v5
        with:
          go-version: stable
          cache: false
      - name: Install skilltck
        run: |
          git clone --depth 1 "$SKILLTCK_URL" "$RUNNER_TEMP/skilltck"
          go -C "$RUNNER_TEMP/skilltck" install ./cmd/skilltck
      - uses: actions/download-artifact@v4
        with:
          pattern: shard-*
          merge-multiple: true
      - name: Merge the shards
        run: skilltck merge --min-pass-rate 0.9 --html behaviour.html --junit behaviour.xml shard-*.json
      - uses: actions/upload-artifact@v4
        if: ${{ !cancelled() }}
        with:
          name: behaviour-report
          path: behaviour.*
          overwrite: true
