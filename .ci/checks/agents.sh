#!/usr/bin/env bash
# Certifies a real agent for each wire format against its known failures.
# scripts/certify-agents does the same for all thirteen.
set -euo pipefail

# Messages, Responses, Gemini and Chat. Each is the fastest agent of its format.
agents=(claude codex gemini crush)

scripts/certify-agents "${agents[@]}"
