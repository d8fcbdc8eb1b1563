#!/usr/bin/env bash
# Lints our own workflow, and the example workflows against action.yml. Installs jq for TestTheAction.
set -euo pipefail

dir=$PWD/build/actionlint
version=1.7.12
if ! "$dir/bin/actionlint" --version 2>/dev/null | grep -q "^v\?$version"; then
	if ! { command -v micromamba >/dev/null && micromamba create -y -q -p "$dir" -c conda-forge "actionlint=$version"; }; then
		GOBIN="$dir/bin" go install "github.com/rhysd/actionlint/cmd/actionlint@v$version"
	fi
fi
if ! command -v jq >/dev/null; then
	sudo=()
	[ "$(id -u)" = 0 ] || sudo=(sudo)
	"${sudo[@]}" apt-get update -qq
	"${sudo[@]}" apt-get install -y -qq --no-install-recommends jq >/dev/null
fi

"$dir/bin/actionlint" .github/workflows/*.yml

# actionlint checks inputs and outputs only against an action in the same repository.
stage=$(mktemp -d)
trap 'rm -rf "$stage"' EXIT
mkdir -p "$stage/.git" "$stage/.github/workflows" "$stage/action"
cp action.yml "$stage/action"
for workflow in examples/ci/*.yml; do
	grep -q 'uses: skilltck/conformance@' "$workflow"
	sed 's|uses: skilltck/conformance@.*|uses: ./action|' "$workflow" >"$stage/.github/workflows/${workflow##*/}"
done
cd "$stage"
"$dir/bin/actionlint"
