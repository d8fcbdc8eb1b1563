#!/bin/sh
# Installs the loaders of .ci/checks/adapters.sh that come from a registry.
exec scripts/certify-loaders --install agent-skills-rs deepagents skills-ref
