#!/bin/sh
# Installs the ten real agents, for the checks and the acceptance tests.
exec .ci/install-agents all
