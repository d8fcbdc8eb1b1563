#!/usr/bin/env bash
# Tests the sandbox on canary files and servers, as this user and, under root, as one without privileges too.
set -euo pipefail

settings=$(.ci/install-agents claude)
eval "$settings"

dir=$(mktemp -d)
trap 'rm -rf "$dir"' EXIT
go test -tags acceptance -c -o "$dir/sandbox.test" ./internal/sandbox
cd "$dir"
./sandbox.test
if [[ $(id -u) == 0 ]]; then
	chmod 755 .
	setpriv --reuid nobody --regid nogroup --clear-groups env -i PATH="$(dirname "$(command -v bwrap)"):/usr/bin:/bin" ./sandbox.test
fi
