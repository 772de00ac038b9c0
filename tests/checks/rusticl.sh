# shellcheck shell=bash disable=SC2154
# Mesa's rusticl on llvmpipe: a GPU driver's own compiler, run on the CPU.

# The selftest, on the very code that other vendors' GPUs get. Mesa comes from Debian 13, with its
# own C library: Debian 12's warns that its results may be wrong, and they are.
check_rusticl() {
  [[ $(uname -m) == x86_64 ]] || skip "this check unpacks Mesa for x86-64"
  local mesa=$cache/mesa family
  local libraries=$mesa/usr/lib/x86_64-linux-gnu
  need libclc-15 # Mesa looks for it under /usr/lib only.
  unpack_debian "$mesa" trixie amd64 mesa-opencl-icd
  ln -sfn llvm-19/lib "$mesa/usr/lib/lib" # Where it looks for Clang's headers.
  echo "$libraries/libRusticlOpenCL.so.1" >"$scratch/rusticl.icd"
  for family in portable mali; do
    OCL_ICD_VENDORS=$scratch RUSTICL_ENABLE=llvmpipe XDG_CACHE_HOME=$scratch \
      CLDET_DEVICE=rusticl CLDET_TUNING=family=$family \
      "$libraries/ld-linux-x86-64.so.2" --library-path "$libraries" build/dev/bin/cldet selftest
  done
}
