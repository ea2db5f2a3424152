# shellcheck shell=bash
# Installs what the tests and benchmarks need. Sourced by the other scripts, at the repository's root.

# shellcheck disable=SC2034  # The scripts that source this use it.
target=${CARGO_TARGET_DIR:-target}
[[ $target = /* ]] || target=$PWD/$target
# Outside the checkout, so that a fresh clone does not wait ten minutes for NetBox's migrations.
cache=${XDG_CACHE_HOME:-$HOME/.cache}/netsextant-tests
netbox_version=4.7.3
# shellcheck disable=SC2034
oldest_macos=11.0

# Sets `as_root` to the words that run a command as root, or fails if there are none.
find_root() {
  as_root=()
  [ "$(id -u)" = 0 ] && return
  as_root=(sudo)
  command -v sudo >/dev/null && sudo true
}

# Installs the packages that are named, and those that every run needs.
install_packages() {
  local missing=() package
  for package in libssl-dev make pkg-config frr frr-pythontools openssh-server openssh-client openssl inetutils-telnetd socat iproute2 \
    python3-venv shellcheck tmux lldpd strace netconfd iputils-ping traceroute nftables iptables sudo "$@"; do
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

# Makes a folder hold the packages of a requirements file, for the Python that is named.
python_environment() {
  local folder=$1 requirements=$2 python=${3:-python3}
  cmp -s "$requirements" "$folder/requirements.txt" && "$folder/bin/pip" --version >/dev/null 2>&1 && return
  "$python" -m venv --clear "$folder"
  "$folder/bin/pip" install --quiet --disable-pip-version-check -r "$requirements"
  cp "$requirements" "$folder/requirements.txt"
}

# Prints the path of a Python 3.12 or later, from conda-forge if the machine has none.
newer_python() {
  local python
  for python in "$cache/python3.12/bin/python" python3 python3.12 python3.13; do
    "$python" -c 'import sys; sys.exit(sys.version_info < (3, 12))' 2>/dev/null && echo "$python" && return
  done
  if ! command -v micromamba >/dev/null; then
    echo "NetBox needs Python 3.12 or later; install that, or micromamba" >&2
    return 1
  fi
  micromamba create --quiet --yes --prefix "$cache/python3.12" --channel conda-forge python=3.12 pip >&2
  echo "$cache/python3.12/bin/python"
}

# Installs the packages of package.json and puts them on the PATH, with Node.js from conda-forge if the
# machine's is too old.
node_environment() {
  PATH=$PWD/node_modules/.bin:$cache/node/bin:$PATH
  if ! node -e 'process.exit(Number(parseInt(process.versions.node) < 22))' 2>/dev/null; then
    if ! command -v micromamba >/dev/null; then
      echo "the tests need Node.js 22 or later; install that, or micromamba" >&2
      return 1
    fi
    micromamba create --quiet --yes --prefix "$cache/node" --channel conda-forge nodejs=24 >&2
    hash -r
  fi
  cmp -s package-lock.json node_modules/package-lock.json && return
  npm ci --silent --ignore-scripts --no-audit --no-fund
  cp package-lock.json node_modules/
}

# Installs real assistants' clients, which are large, and sets NETSEXTANT_ASSISTANTS to their node_modules.
install_assistants() {
  local folder=$cache/assistants listed=tests/peers/assistants
  export NETSEXTANT_ASSISTANTS=$folder/node_modules
  cmp -s $listed/package-lock.json "$NETSEXTANT_ASSISTANTS/package-lock.json" && return
  install -D -m 644 -t "$folder" $listed/package*.json
  npm ci --prefix "$folder" --silent --ignore-scripts --no-audit --no-fund
  cp $listed/package-lock.json "$NETSEXTANT_ASSISTANTS"
}

# Installs NetBox with PostgreSQL and Redis, and sets NETSEXTANT_NETBOX to its folder.
install_netbox() {
  local python
  install_packages postgresql redis-server libpq-dev
  mkdir -p "$cache"
  python=$(newer_python)
  echo "netbox==$netbox_version" >"$cache/netbox.txt"
  export NETSEXTANT_NETBOX=$cache/netbox-$netbox_version
  python_environment "$NETSEXTANT_NETBOX" "$cache/netbox.txt" "$python"
}

# Prints the target of a release for this machine.
release_triple() {
  local machine
  machine=$(uname -m | sed s/arm64/aarch64/)
  [ "$(uname -s)" = Darwin ] && echo "$machine-apple-darwin" || echo "$machine-unknown-linux-musl"
}

# Puts the Rust that Cargo.toml names on the PATH, from conda-forge and with its standard library's source.
release_toolchain() {
  local version host
  version=$(sed -n 's/^rust-version = "\(.*\)"/\1/p' Cargo.toml)
  host=$(release_triple | sed s/musl/gnu/)
  if [ ! -d "$cache/rust-$version/lib/rustlib/src" ]; then
    command -v micromamba >/dev/null || { echo "a release build needs micromamba" >&2 && return 1; }
    micromamba create --quiet --yes --no-deps --prefix "$cache/rust-$version" --channel conda-forge \
      "rust=$version" "rust-src=$version" "rust-std-$host=$version"
  fi
  PATH=$cache/rust-$version/bin:$PATH
}
