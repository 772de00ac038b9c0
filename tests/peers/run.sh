#!/usr/bin/env bash
# Installs the peers' Python packages, builds the command and compares the two.
#
#   tests/peers/run.sh [PEER...]
#
# PEER is onnx, torchvision, tensorflow, openvino, opencv, mxnet, ultralytics, sahi or supervision;
# the default is all. Each gets a virtual environment in build/peers, as their needs conflict.
# CLDET_COMMAND names a command that is already built. Fails if a result differs or a peer could not
# be compared.
set -euo pipefail
cd "$(dirname "${BASH_SOURCE[0]}")/../.."
source tools/packages.sh

declare -A packages=(
  [onnx]="onnxruntime onnx"
  [torchvision]="torchvision"
  [tensorflow]="tensorflow-cpu"
  [openvino]="openvino"
  [opencv]="opencv-python-headless"
  [mxnet]="mxnet==1.9.1 numpy<1.24"
  [ultralytics]="ultralytics"
  [sahi]="sahi"
  [supervision]="supervision"
)
(($# > 0)) || set -- onnx torchvision tensorflow openvino opencv mxnet ultralytics sahi supervision
for peer in "$@"; do
  if [[ ! -v packages[$peer] ]]; then
    echo "PEER: expected one of ${!packages[*]}, got '$peer'" >&2
    exit 2
  fi
done

python3 -c 'import ensurepip' 2>/dev/null || install_missing python3-venv
if [[ -z ${CLDET_COMMAND:-} ]]; then
  set_up_machine
  cmake --preset release --log-level=WARNING
  cmake --build --preset release --parallel "$(nproc)"
  CLDET_COMMAND=build/release/bin/cldet
fi

status=0
for peer in "$@"; do
  python=build/peers/$peer/bin/python
  read -ra wanted <<<"${packages[$peer]}"
  # These bring the OpenCV that can open windows.
  [[ ! $peer =~ ultralytics|sahi ]] || install_missing libgl1 libglib2.0-0
  [[ -x $python ]] || python3 -m venv "build/peers/$peer"
  if "$python" -m pip install --quiet --disable-pip-version-check --no-compile "${wanted[@]}"; then
    "$python" tests/peers/compare.py --cldet "$CLDET_COMMAND" "$peer" || status=1
  else
    echo "$peer: not compared (${packages[$peer]} did not install)"
    status=1
  fi
done
exit "$status"
