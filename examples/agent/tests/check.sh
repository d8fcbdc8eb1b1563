#!/bin/sh
# Passes if the manifest lists all the cargo.
set -eu
while read -r line; do grep -qxF "$line" out/manifest.txt; done <cargo.txt
