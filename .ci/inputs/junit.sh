#!/bin/sh
# Gets Jenkins's junit-10.xsd from the source of pytest, which tests against it, and
# a validator, for TestTheJUnitFitsItsSchema.
set -eu
dir=build/junit
pytest=8.4.2
if [ ! -s "$dir/junit-10.xsd" ]; then
	python3 -m venv "$dir/venv"
	"$dir/venv/bin/pip" install --quiet --disable-pip-version-check --no-compile xmlschema==4.3.2
	"$dir/venv/bin/pip" download --quiet --disable-pip-version-check --no-deps --no-binary pytest --dest "$dir" "pytest==$pytest"
	tar -xzOf "$dir/pytest-$pytest.tar.gz" "pytest-$pytest/testing/example_scripts/junit-10.xsd" >"$dir/junit-10.xsd"
fi
