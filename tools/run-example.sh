#!/usr/bin/env bash
# Installs what is missing, builds the library and the command in build/release, and turns the raw
# output of a YOLOX network for one photo into detections and a picture of them.
set -euo pipefail
cd "$(dirname "${BASH_SOURCE[0]}")/.."
source tools/packages.sh

set_up_machine
cmake --preset release --log-level=WARNING
cmake --build --preset release --parallel "$(nproc)" --target cldet_command

example=(build/release/bin/cldet detect --layout yolox --head tools/examples/data/yolox_head.npy
  --input-size "416,416" --photo-size "500,302" --iou 0.45 --score 0.25 --max-total 100
  --out build/example --plot build/example/detections.svg)
echo
echo "\$ ${example[*]}"
"${example[@]}"
