# shellcheck shell=bash disable=SC2154
# What was written for an earlier release must keep working, with the same results.

check_compatibility() {
  local frozen=tests/checks/release-0.1 command=$scratch/prefix/bin/cldet python=python3
  cmake --install build/dev --prefix "$scratch/prefix" >/dev/null
  build "$frozen" "$scratch/build" -DCMAKE_PREFIX_PATH="$scratch/prefix"
  ctest --test-dir "$scratch/build" --output-on-failure --no-tests=error

  "$command" --version
  "$command" --help | grep selftest
  "$command" devices
  "$python" -c 'import numpy' 2>/dev/null || python=/usr/bin/python3
  "$python" "$frozen/replay.py" "$command"
}
