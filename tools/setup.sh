# shellcheck shell=bash
# What tools/demo, tools/test and .ci/run share. Source it; it changes nothing until a function is called.

plait_root=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)

# Installs those of the named Debian packages that are missing.
install_packages() {
  if ! command -v apt-get >/dev/null; then
    echo "There is no apt-get here, so install the equivalents of these yourself: $*" >&2
    return
  fi
  local package missing=() as_root=()
  for package in "$@"; do
    [[ $(dpkg-query --show --showformat='${db:Status-Status}' "$package" 2>/dev/null) == installed* ]] ||
      missing+=("$package")
  done
  ((${#missing[@]} > 0)) || return 0
  echo "Installing ${missing[*]}"
  ((EUID == 0)) || as_root=(sudo)
  "${as_root[@]}" apt-get update -qq
  "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive apt-get install -qq -y --no-install-recommends "${missing[@]}"
}

# Installs the packages of tools/packages.txt that a sed script leaves.
install_listed_packages() {
  local packages
  mapfile -t packages < <(sed -e "$1" -e '/^#/d;/^$/d' "$plait_root/tools/packages.txt")
  install_packages "${packages[@]}"
}

install_build_packages() { install_listed_packages '/^# To test/Q'; }
install_test_packages() { install_listed_packages ''; }

# build_plait DIRECTORY [CMAKE_OPTION...]
build_plait() {
  local generator=(-G Ninja)
  # A directory that is already configured keeps its generator.
  [[ ! -e $1/CMakeCache.txt ]] || generator=()
  cmake -S "$plait_root" -B "$1" "${generator[@]}" --log-level=WARNING "${@:2}"
  cmake --build "$1" --parallel "${CMAKE_BUILD_PARALLEL_LEVEL:-$(nproc)}"
}
