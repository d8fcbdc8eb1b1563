#!/usr/bin/env bash
# Fails if a program that compiled against a release would no longer compile.
set -euo pipefail
cd "$(dirname "$0")/../.."

# Add the commit of each release.
released=(e9cd492)
version=v0.0.0-20261211212107-2c960c75c82f

dir=$PWD/build/api/$version
[ -x "$dir/apidiff" ] || GOBIN=$dir go install "golang.org/x/exp/cmd/apidiff@$version"
module=$(go list -m)
"$dir/apidiff" -m -w "$dir/now.api" "$module"

for commit in "${released[@]}"; do
  if ! git cat-file -e "$commit^{commit}" 2>/dev/null; then
    echo "This clone lacks the released commit $commit. If it is shallow, run: git fetch --unshallow" >&2
    exit 1
  fi
  api=$dir/$commit-$(go env GOVERSION).api
  if [ ! -s "$api" ]; then
    source=$(mktemp -d)
    git archive "$commit" | tar -x -C "$source"
    (cd "$source" && "$dir/apidiff" -m -w "$api" "$module")
    rm -r "$source"
  fi
  # apidiff exits 0 whatever it finds, and names on stderr the internal packages that it skips.
  breaks=$("$dir/apidiff" -m -incompatible "$api" "$dir/now.api" 2>&1 | { grep -v '^Ignoring internal package ' || true; })
  if [ -n "$breaks" ]; then
    printf 'These changes break programs written against %s:\n%s\n' "$commit" "$breaks" >&2
    exit 1
  fi
  echo "The API of $commit is kept."
done
