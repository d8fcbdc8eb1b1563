#!/bin/sh
# Usage: greet.sh [NAME]
printf 'Hello, %s!\n' "${1:-world}"
