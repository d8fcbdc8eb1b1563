#!/usr/bin/env bash
# Plays small episodes whose true verdict is known, with a scripted model.
set -euo pipefail

settings=$(.ci/install-agents claude)
eval "$settings"

dir=$(mktemp -d)
trap 'rm -rf "$dir"' EXIT
go build -o "$dir/skilltck" ./cmd/skilltck
python3 ../shared/data/episodes.py "$dir/skilltck" observed shown honest world
