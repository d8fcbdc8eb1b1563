#!/usr/bin/env bash
# Certifies a third-party loader in each language, checks their reach, and lints and type-checks every adapter.
set -euo pipefail

loaders=(agent-skills-rs deepagents eino skills-ref starter)

install_linters() {
	cd examples/adapters
	if ! cmp -s package-lock.json node_modules/.installed; then
		npm ci --ignore-scripts --no-audit --no-fund --loglevel=error
		cp package-lock.json node_modules/.installed
	fi
	if ! cmp -s lint-requirements.txt .venv/.installed; then
		python3 -m venv .venv
		.venv/bin/pip install --quiet --disable-pip-version-check --no-compile -r lint-requirements.txt
		cp lint-requirements.txt .venv/.installed
	fi
}

install_linters &
linters=$!
trap wait EXIT
scripts/certify-loaders "${loaders[@]}" >/dev/null
# The published matrix must give these loaders' results of today.
grep '^| [a-z]' build/loaders/matrix.md | grep -v ' starter ' | grep -vFxf docs/matrix.md &&
	{ echo "docs/matrix.md lacks the rows above; run scripts/publish-matrix" >&2 && exit 1; }
scripts/measure-reach agent-skills-rs deepagents eino skills-ref
wait "$linters"
cd examples/adapters

# An adapter is checked against its loader's types where the loader is installed, and without them elsewhere.
for manifest in */package.json; do
	[[ -d $(dirname "$manifest")/node_modules ]] ||
		node -p "Object.keys(require('./$manifest').dependencies).map(p => 'declare module \"' + p + '*\";').join('')"
done >../../build/loaders/not-installed.d.ts
node_modules/.bin/eslint .
node_modules/.bin/tsc --project .

.venv/bin/ruff check --quiet .
.venv/bin/ruff format --quiet --check .
for adapter in */adapter.py; do
	python=$(dirname "$adapter")/.venv/bin/python
	[[ -x $python ]] || python=.venv/bin/python
	.venv/bin/mypy --no-error-summary --python-executable "$python" "$adapter"
done

cargo fmt --check --manifest-path agent-skills-rs/Cargo.toml
cargo clippy --quiet --locked --manifest-path agent-skills-rs/Cargo.toml --target-dir ../../build/loaders/cargo -- -D warnings

golangci-lint run ./... # gofmt is among its checks
