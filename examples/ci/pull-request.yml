# GitHub Actions, for a pull request: does the edit break a skill in a real agent?
# In "uses", name the repository that you have skilltck from, and pin a commit in place of main.
# Set the secret ANTHROPIC_API_KEY. The result is in the job's summary.
name: pull-request
on: pull_request
permissions:
  contents: read
concurrency:
  group: skilltck-${{ github.ref }}
  cancel-in-progress: true

jobs:
  skills:
    # Pull requests from forks get no secrets.
    if: github.event.pull_request.head.repo.full_name == github.repository
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v7
        with:
          fetch-depth: 0 # --against needs the merge base
          persist-credentials: false

      # With the recordings of earlier pushes, only what has changed is paid for.
      - id: recordings
        uses: actions/cache/restore@v6
        with:
          path: ${{ runner.temp }}/recordings
          key: skilltck-recordings-${{ github.run_id }}-${{ github.run_attempt }}
          restore-keys: skilltck-recordings-

      - uses: skilltck/conformance@main
        env:
          ANTHROPIC_API_KEY: ${{ secrets.ANTHROPIC_API_KEY }}
        with:
          command: test
          agents: claude
          args: >-
            --against ${{ github.event.pull_request.base.sha }}
            --agent claude --model anthropic:claude-sonnet-5-5 --max-calls 2000
            --cache ${{ runner.temp }}/recordings --html behaviour.html

      # A run that fails has been paid for too.
      - if: ${{ always() }}
        uses: actions/cache/save@v6
        with:
          path: ${{ runner.temp }}/recordings
          key: ${{ steps.recordings.outputs.cache-primary-key }}
      - if: ${{ !cancelled() }}
        uses: actions/upload-artifact@v7
        with:
          name: behaviour-report
          path: behaviour.html
          overwrite: true
