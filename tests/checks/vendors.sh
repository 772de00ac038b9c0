# shellcheck shell=bash
# Intel's and AMD's compilers, which need no GPU.
check_vendors() {
  [[ $(uname -m) == x86_64 ]] || skip "Intel's compiler needs x86-64"
  need python3 binutils intel-opencl-icd clang-15 rocm-device-libs
  tests/checks/vendors.py
}
