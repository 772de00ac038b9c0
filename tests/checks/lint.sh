# shellcheck shell=bash disable=SC2154
# The linters. Every warning is an error.

sources() {
  git ls-files -z --cached --others --exclude-standard -- "$@"
}

# Other versions lay out some lines differently.
check_format() {
  need git clang-format-14
  sources '*.c' '*.cpp' '*.hpp' '*.h' '*.cl' | xargs -0 clang-format-14 --dry-run --Werror
}

# tidy_units BUILD_FOLDER   The batches that the build there compiles, and every source outside them.
tidy_units() {
  grep -oP '"file": "\K[^"]+/Unity/[^"]+[.]cxx' "$1/compile_commands.json" | tee "$scratch/batches" || true
  xargs -r -d '\n' sed -n "s|^#include \"$PWD/\(.*\)\"|\1|p" <"$scratch/batches" >"$scratch/batched"
  sources '*.cpp' ":!$plugin" | tr '\0' '\n' | grep -vxFf "$scratch/batched"
}

# From version 22 on, clang-tidy skips system headers, which makes it several times faster. The
# full form takes file by file, as the search for unused declarations needs.
check_clang_tidy() {
  local tidy=clang-tidy-22
  need git "$tidy" || { tidy=clang-tidy && need "$tidy"; }
  local plugin=tests/checks/oclgrind_pass.cpp folder=build/dev flags
  if [[ $selection != '[quick]' ]]; then
    folder=$scratch/build
    cmake --preset dev -B "$folder" -DCMAKE_UNITY_BUILD=OFF -DCLDET_BUILD_PYTHON=ON \
      -DPython_EXECUTABLE="$PWD/build/python/bin/python"
  fi
  cp tests/.clang-tidy "$folder/tests" # The tests' batches lie there.
  tidy_units "$folder" | xargs -d '\n' -n 1 -P "$(nproc)" "$tidy" --quiet -p "$folder"
  read -ra flags < <(oclgrind_llvm_flags)
  "$tidy" --quiet "$plugin" -- "${flags[@]}"
}

check_python() {
  need python3-venv
  python3 -m venv "$cache/linters"
  local bin=$cache/linters/bin
  "$bin/pip" install --quiet ruff==0.17.8 mypy==2.5.0 numpy
  "$bin/ruff" format --check
  "$bin/ruff" check
  "$bin/mypy"
}

check_shell() {
  need git shellcheck
  sources '*.sh' .ci/run | xargs -0 shellcheck --external-sources --exclude=SC2119
}
