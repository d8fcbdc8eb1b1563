#!/bin/sh
# Installs ten of the real agents, for the checks and the acceptance tests.
exec .ci/install-agents claude cline codex copilot crush gemini opencode pi qwen vibe
