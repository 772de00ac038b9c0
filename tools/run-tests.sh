#!/usr/bin/env bash
# Installs what is missing, builds everything in build/dev and runs the tests.
# Arguments go to ctest.
set -euo pipefail
cd "$(dirname "${BASH_SOURCE[0]}")/.."
source tools/packages.sh

set_up_machine catch2 libbenchmark-dev libclblast-dev python3-numpy python3-pytest
cmake --preset dev --log-level=WARNING
cmake --build --preset dev --parallel "$(nproc)"
ctest --preset dev --parallel "$(nproc)" "$@"
