# shellcheck shell=bash disable=SC2154
# The test suite on other compilers, under checkers, and within the limits of weaker devices.

tests=build/dev/bin/cldet_tests

# The limits of a phone's GPU.
weak=local_bytes=16384,exact_divide=0,denormals=0
gpu_shaped=serial=0,stream_group=128,team_group=256,band=256,specialize=0

# The slow tests too, every algorithm on every problem, and kernels built for each test's options.
check_exhaustive() {
  CLDET_EXHAUSTIVE=1 ctest --preset dev
  "$tests" '[slow]'
}

# PoCL enforces its own variable, so a launch above the limit fails. It is slow to build GPU-shaped
# kernels, so the short form takes only those quick tests that reach the most with each build.
check_small_gpu() {
  POCL_MAX_WORK_GROUP_SIZE=64 CLDET_TUNING=$gpu_shaped,max_group=64,$weak \
    "$tests" "${selection/\[quick\]/[quick]~[nms],quick:*}"
}

# The shapes that most GPUs get. The tests force the other algorithms themselves, so the short form
# reaches all three in groups of 256 with a single test.
check_usual_gpu() {
  local usual=serial=0,stream_group=128,team_group=256,max_group=256
  POCL_MAX_WORK_GROUP_SIZE=256 CLDET_TUNING=$usual,band=256,specialize=0,algorithm=3 \
    "$tests" 'quick: every algorithm*' | tee "$scratch/output"
  grep -q '^All tests passed' "$scratch/output"
  [[ $selection == '[quick]' ]] ||
    POCL_MAX_WORK_GROUP_SIZE=256 CLDET_TUNING=$usual,band=2048 "$tests" "$selection"
}

# The short form runs a single test.
check_odd_limit() {
  POCL_MAX_WORK_GROUP_SIZE=48 CLDET_TUNING=$gpu_shaped,max_group=48 \
    "$tests" "${selection/\[quick\]/quick: every algorithm*}" | tee "$scratch/output"
  grep -qE '^All tests passed|^test cases: .* passed' "$scratch/output"
}

check_small_cpu() {
  POCL_MAX_WORK_GROUP_SIZE=1 CLDET_TUNING=serial=1,band=0,max_group=1,$weak \
    "$tests" "$selection"
}

# Prints the flags for code that plugs into the LLVM that Oclgrind uses.
oclgrind_llvm_flags() {
  local version
  need oclgrind >&2
  version=$(ldd "$(type -P oclgrind-kernel)" | grep -oP 'libLLVM(-|\.so\.)\K\d+' | head -n 1)
  need "llvm-$version-dev" >&2
  echo "-std=c++17 -fno-rtti -isystem $("llvm-config-$version" --includedir)"
}

build_oclgrind_pass() {
  local flags
  read -ra flags < <(oclgrind_llvm_flags)
  c++ -shared -fPIC "${flags[@]}" tests/checks/oclgrind_pass.cpp -o "$scratch/pass.so"
}

# under_oclgrind [OPTION...] COMMAND...
# Oclgrind exits with 0 whatever it finds, so anything in its log is the failure. The log is a
# pipe, since each new context would empty a file. Kernels stay unoptimised, since the optimiser
# may itself read what was never written.
under_oclgrind() {
  local report status=0
  {
    report=$(CLDET_DEVICE='' oclgrind \
      --build-options "-cl-opt-disable -fpass-plugin=$scratch/pass.so" --data-races \
      --max-wgsize 128 --local-mem-size 16384 --max-errors 20 --log /dev/fd/3 "$@" 3>&1 >&4) ||
      status=$?
  } 4>&1
  echo "$report"
  [[ $status == 0 && -z $report ]]
}

expect_planted_faults_found() {
  local run=(under_oclgrind --uninitialized build/dev/bin/cldet_planted_faults) fault
  "${run[@]}" sound
  for fault in 'race:data race' 'overrun:Invalid write' 'unwritten:Uninitialized value'; do
    if "${run[@]}" "${fault%:*}" >"$scratch/output"; then
      echo "Oclgrind missed the planted fault '${fault%:*}'"
      return 1
    fi
    grep --max-count 1 "${fault#*:}" "$scratch/output"
  done
}

check_oclgrind() {
  local tour=(build/dev/bin/cldet_kernel_tour)
  [[ $selection != '[quick]' ]] || tour+=(--quick)
  build_oclgrind_pass
  expect_planted_faults_found
  under_oclgrind --uninitialized "${tour[@]}" | tee "$scratch/tour"
  local kernel
  grep -rhoP '^KERNEL void \K\w+' kernels | while read -r kernel; do
    grep -qw "$kernel" "$scratch/tour" || { echo "kernel_tour.cpp never runs $kernel" && false; }
  done
  # It simulates every instruction, which only the quick tests are small enough for.
  [[ $selection == '[quick]' ]] || under_oclgrind "$tests" '[quick]'
}

# The runtime is slow to compile and keeps no cache, so the short form has a single test of NMS.
#
# On the sweep in GPU-shaped groups, its compiler uses freed memory, and may then crash or hang. The
# threshold of 0 avoids that code, and MALLOC_PERTURB_ makes such a fault show in every run.
check_intel() {
  local runtime=$cache/intel-opencl limit=4h conda
  [[ $(uname -m) == x86_64 ]] || skip "Intel's runtime needs x86-64"
  if [[ ! -d $runtime/etc/OpenCL/vendors ]]; then
    conda=$(type -P micromamba mamba conda | head -n 1 || true)
    [[ -n $conda ]] || skip "installing Intel's runtime needs micromamba, mamba or conda"
    "$conda" create --yes --quiet --prefix "$runtime" --channel conda-forge intel-opencl-rt
  fi
  [[ $selection != '[quick]' ]] || limit=10m
  CLDET_DEVICE='Intel(R) OpenCL' OCL_ICD_VENDORS=$runtime/etc/OpenCL/vendors \
    LD_LIBRARY_PATH=$runtime/lib MALLOC_PERTURB_=165 \
    CL_CONFIG_LLVM_OPTIONS=-sycl-barrier-copy-instruction-threshold=0 \
    timeout --foreground --kill-after 10s "$limit" "$tests" --durations yes \
    "${selection/\[quick\]/[quick]~[nms],quick: every algorithm*}"
}

# No other driver may even be loaded: ASan aborts on the way that Intel's opens its libraries.
use_sanitizers() {
  need clang libclang-rt-dev llvm pocl-opencl-icd
  export OCL_ICD_VENDORS=pocl.icd CLDET_DEVICE=''
}

check_fuzzers() {
  use_sanitizers
  tests/fuzz/run.sh
}

check_sanitizers() {
  use_sanitizers
  cmake --preset sanitize
  export LSAN_OPTIONS=suppressions=$PWD/tests/checks/driver_leaks.txt
  if [[ $selection == '[quick]' ]]; then
    cmake --build --preset sanitize --parallel "$(nproc)" --target cldet_tests
    build/sanitize/bin/cldet_tests "$selection"
  else
    cmake --build --preset sanitize --parallel "$(nproc)"
    ctest --preset sanitize
  fi
}
