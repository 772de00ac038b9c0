#!/usr/bin/env bash
# Installs what is missing, builds the library and the command in build/release, and runs
# multiclass NMS on a small example.
set -euo pipefail
cd "$(dirname "${BASH_SOURCE[0]}")/.."
source tools/packages.sh

# shellcheck disable=SC2119
set_up_machine
cmake --preset release --log-level=WARNING
cmake --build --preset release --parallel "$(nproc)" --target cldet_quickstart cldet_command
echo
echo "Running tools/examples/quickstart.cpp:"
build/release/bin/cldet_quickstart
echo
echo "For your own .npy tensors, see: build/release/bin/cldet --help"
