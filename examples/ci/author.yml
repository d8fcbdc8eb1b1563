# GitHub Actions, for a repository of skills.
# Set the repository variable SKILLTCK_URL to skilltck's git URL.
name: skills
on: [push, pull_request]
permissions:
  contents: read

jobs:
  doctor:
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

      # Each finding appears on its line in the pull request. Add --strict to fail on warnings.
      - name: Check the skills
        run: skilltck doctor --github .
