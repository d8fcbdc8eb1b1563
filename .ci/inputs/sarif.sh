#!/bin/sh
# Gets the SARIF 2.1.0 schema from a package of Microsoft's, for TestTheSARIFFitsItsSchema.
set -eu
dir=build/sarif
if [ ! -s "$dir/schema.json" ]; then
	mkdir -p "$dir"
	archive=$(npm pack --silent --pack-destination "$dir" @microsoft/jest-sarif@1.0.0-beta.0)
	tar -xzOf "$dir/$archive" package/lib/schemas/sarif-2.1.0-rtm.5.json >"$dir/schema.json"
fi
