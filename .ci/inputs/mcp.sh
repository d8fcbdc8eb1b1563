#!/bin/sh
# Installs the MCP project's own test server, for TestToolsAgainstServerEverything.
set -eu
version=2026.8.31
dir=build/mcp
if [ ! -f "$dir/installed-$version" ]; then
	npm install --silent --no-audit --no-fund --ignore-scripts --prefix "$dir" "@modelcontextprotocol/server-everything@$version"
	touch "$dir/installed-$version"
fi
