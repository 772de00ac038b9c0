#!/usr/bin/env bash
# Installs what is missing, builds the library and the command in build/release, and runs
# multiclass NMS on a detector's output for one photo.
set -euo pipefail
cd "$(dirname "${BASH_SOURCE[0]}")/.."
source tools/packages.sh

set_up_machine
cmake --preset release --log-level=WARNING
cmake --build --preset release --parallel "$(nproc)" --target cldet_command

data=tools/examples/data
example=(build/release/bin/cldet multiclass-nms --boxes "$data/boxes.npy"
  --scores "$data/scores.npy" --iou 0.45 --score 0.25 --max-total 300 --out build/example)
echo
echo "\$ ${example[*]}"
"${example[@]}"
