# shellcheck shell=bash
# Installs what the tests and benchmarks need. Sourced by the other scripts, at the repository's root.

target=$(realpath -m "${CARGO_TARGET_DIR:-target}")

# Sets `as_root` to the words that run a command as root, or fails if there are none.
find_root() {
  as_root=()
  [ "$(id -u)" = 0 ] && return
  as_root=(sudo)
  command -v sudo >/dev/null && sudo true
}

install_packages() {
  local missing=() package
  for package in frr openssh-server openssh-client openssl inetutils-telnetd socat iproute2 python3-venv shellcheck; do
    dpkg-query -Wf '${Status}' "$package" 2>/dev/null | grep -q 'ok installed' || missing+=("$package")
  done
  [ ${#missing[@]} = 0 ] && return
  command -v apt-get >/dev/null && find_root || return 1
  # The tests start their own daemons, so the machine's are kept from starting.
  local policy=/usr/sbin/policy-rc.d status=0 added=
  if [ ! -e $policy ]; then
    printf '#!/bin/sh\nexit 101\n' | "${as_root[@]}" install -m 755 /dev/stdin $policy && added=1
  fi
  "${as_root[@]}" apt-get update -qq &&
    "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends "${missing[@]}" ||
    status=1
  [ -z "$added" ] || "${as_root[@]}" rm $policy
  return $status
}

# Makes $target/python/NAME hold the packages of a requirements file.
python_environment() {
  local folder=$target/python/$1 requirements=$2
  cmp -s "$requirements" "$folder/requirements.txt" && "$folder/bin/pip" --version >/dev/null 2>&1 && return
  python3 -m venv --clear "$folder"
  "$folder/bin/pip" install --quiet --disable-pip-version-check -r "$requirements"
  cp "$requirements" "$folder/requirements.txt"
}
