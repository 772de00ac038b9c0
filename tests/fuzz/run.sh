#!/usr/bin/env bash
# Fuzzes the .npy reader and the plans' validation under ASan and UBSan. Needs Clang and libFuzzer.
#
#   tests/fuzz/run.sh [SECONDS_EACH]
#
# Corpora and findings stay in build/fuzz. Turn each finding into an ordinary test.
set -euo pipefail
cd "$(dirname "${BASH_SOURCE[0]}")/../.."

cmake -S . -B build/fuzz -G Ninja --log-level=WARNING -DCLDET_BUILD_TESTS=ON \
  -DCLDET_BUILD_TOOLS=OFF -DCMAKE_CXX_COMPILER=clang++ -DCMAKE_BUILD_TYPE=Debug \
  -DCMAKE_UNITY_BUILD=ON -DCMAKE_UNITY_BUILD_BATCH_SIZE=24 \
  -DCMAKE_CXX_FLAGS_DEBUG=-gline-tables-only \
  -DCMAKE_CXX_FLAGS='-fsanitize=fuzzer-no-link,address,undefined -fno-sanitize-recover=all'
cmake --build build/fuzz --target cldet_fuzz_npy cldet_fuzz_plans

cd build/fuzz
mkdir -p corpus/npy corpus/plans
seed() {
  printf '\x93NUMPY\x01\x00\x40\x00%-64s%048d' "$2" 0 >"corpus/npy/$1"
}
seed c-order "{'descr': '<f4', 'fortran_order': False, 'shape': (3, 4), }"
seed fortran "{'descr': '>i2', 'fortran_order': True, 'shape': (2, 3, 4), }"

bin/cldet_fuzz_npy -max_total_time="${1:-60}" -max_len=512 -malloc_limit_mb=16 corpus/npy
# OpenCL drivers keep memory until the process ends, and take long to compile each set of options.
# A valid plan may need gigabytes, which libFuzzer would report: max_alloc has it refused.
ASAN_OPTIONS=detect_leaks=0 CLDET_TUNING=specialize=0,max_alloc=$((64 << 20)) \
  bin/cldet_fuzz_plans -max_total_time="${1:-60}" -max_len=256 -len_control=0 corpus/plans
