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

# From version 22 on, clang-tidy skips system headers, which makes it several times faster.
check_clang_tidy() {
  local tidy=clang-tidy-22
  need git "$tidy" || { tidy=clang-tidy && need "$tidy"; }
  local plugin=tests/checks/oclgrind_pass.cpp flags
  sources '*.cpp' ":!$plugin" | xargs -0 -n 1 -P "$(nproc)" "$tidy" --quiet -p build/dev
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
