# shellcheck shell=bash
# Sourced by the set-up scripts: installs what a Debian or Ubuntu machine lacks.

# install_missing PACKAGE...
install_missing() {
  if ! command -v apt-get >/dev/null; then
    echo "No apt-get here; assuming the equivalents of these are installed: $*"
    return
  fi
  local package missing=()
  for package in "$@"; do
    if [[ $(dpkg-query --show --showformat='${db:Status-Status} ' "$package" 2>/dev/null) != installed* ]]; then
      missing+=("$package")
    fi
  done
  ((${#missing[@]} > 0)) || return 0

  echo "Installing missing packages: ${missing[*]}"
  local apt=(env DEBIAN_FRONTEND=noninteractive apt-get -qq)
  if ((EUID != 0)); then
    if ! command -v sudo >/dev/null; then
      echo "That needs root, and there is no sudo. As root, run: apt-get install ${missing[*]}" >&2
      return 1
    fi
    apt=(sudo "${apt[@]}")
  fi
  "${apt[@]}" update
  "${apt[@]}" install --no-install-recommends "${missing[@]}" >/dev/null
}

# Installs what builds the library and the command, and any PACKAGE given. If the machine then has
# no OpenCL device, adds PoCL, which runs kernels on the CPU.
set_up_machine() {
  install_missing g++ cmake ninja-build clinfo ocl-icd-opencl-dev opencl-clhpp-headers \
    libcli11-dev "$@"
  if [[ $(clinfo --list 2>/dev/null) != *Device* ]]; then
    echo "No OpenCL device found, so PoCL will run the kernels on the CPU."
    install_missing pocl-opencl-icd
  fi
}
