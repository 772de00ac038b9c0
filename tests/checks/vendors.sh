# shellcheck shell=bash disable=SC2154
# Intel's and AMD's compilers, which need no GPU. The short form takes only the main job.
check_vendors() {
  local pattern=
  [[ $(uname -m) == x86_64 ]] || skip "Intel's compiler needs x86-64"
  [[ $selection != '[quick]' ]] || pattern=/yolov8/
  need python3 binutils intel-opencl-icd clang-15 rocm-device-libs
  tests/checks/vendors.py "$pattern"
}
