#!/bin/sh
# usage: manifest.sh CODE   writes out/manifest.txt from the cargo.txt of the current folder
set -eu
mkdir -p out
{
	echo "dock ${1:?give the dock code}"
	cat cargo.txt
} >out/manifest.txt
echo "Wrote out/manifest.txt for dock $1."
