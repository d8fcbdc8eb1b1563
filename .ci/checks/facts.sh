#!/usr/bin/env bash
# Measures a real agent of each wire format again, and compares it with the facts that doctor reads.
set -euo pipefail

scripts/measure-agents claude codex gemini crush
