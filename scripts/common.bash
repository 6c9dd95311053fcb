# Shared by the scripts here: moves to the project's root, installs packages, and builds.
set -euo pipefail
cd "$(dirname "${BASH_SOURCE[0]}")/.."

export BUILD_PACKAGES='gcc libc6-dev meson ninja-build pkg-config libglib2.0-dev libjansson-dev
  libdw-dev libelf-dev libunwind-dev libiberty-dev zlib1g-dev libprotobuf-c-dev protobuf-c-compiler
  libcapstone-dev'
export TEST_PACKAGES="$BUILD_PACKAGES check g++ clang binutils python3-pytest python3-pytest-xdist
  libjemalloc-dev libgoogle-perftools-dev libuv1-dev systemtap-sdt-dev wrk"
# For tests that are marked `full`, or are skipped without them.
export FULL_TEST_PACKAGES='coz-profiler libdebuginfod1 libdevel-nytprof-perl valgrind dwz
  python3-dev python3-pip openmpi-bin libopenmpi-dev iproute2'
export LINT_PACKAGES='clang-format clang-tidy libomp-dev libsqlite3-dev libopenmpi-dev flake8 mypy
  shellcheck'

# Debian's Python sees Debian's packages; another one on PATH may not.
PYTHON=/usr/bin/python3
[ -x $PYTHON ] || PYTHON=python3

# need PACKAGES...: installs those that are missing. Each argument may list several.
need() {
  local package missing=() as_root=()
  if ! command -v apt-get >/dev/null; then
    echo "No apt-get here, so these packages are taken to be installed: $*" >&2
    return
  fi
  for package in $(xargs <<<"$*"); do
    [[ $(dpkg-query -Wf '${Status}' "$package" 2>/dev/null) == *'ok installed'* ]] ||
      missing+=("$package")
  done
  ((${#missing[@]})) || return 0
  echo "Installing ${missing[*]}" >&2
  ((EUID == 0)) || as_root=(sudo)
  local apt=("${as_root[@]}" env DEBIAN_FRONTEND=noninteractive apt-get -qq -o DPkg::Lock::Timeout=300)
  "${apt[@]}" update >&2 || echo "Some package lists are out of date; trying with them." >&2
  "${apt[@]}" install -y --no-install-recommends "${missing[@]}" >&2
}

# need_command COMMAND PACKAGE: for tools that are often installed some other way.
need_command() { command -v "$1" >/dev/null || need "$2"; }

# need_server PROGRAM PACKAGE: unpacks it in build/packages, since installing it would start it.
need_server() {
  if [ -e "$1" ] || [ -e "build/packages$1" ] || ! command -v apt-get >/dev/null; then return; fi
  mkdir -p build/packages
  (cd build/packages && quietly apt-get download "$2" && dpkg-deb -x "$2"_*.deb .) ||
    echo "$2 could not be fetched, so its tests are skipped. Try \"apt-get update\"." >&2
}

# quietly COMMAND...: shows its output only if it fails.
quietly() {
  local output
  output=$("$@" 2>&1) || {
    echo "$output" >&2
    return 1
  }
}

# configure FOLDER [MESON OPTIONS]
configure() {
  local again=()
  [ ! -e "$1/build.ninja" ] || again=(--reconfigure)
  quietly meson setup "${again[@]}" "$@"
}

# build FOLDER [MESON OPTIONS]
build() {
  echo "Building in $1" >&2
  configure "$@"
  quietly ninja -C "$1"
}

# run_tests FOLDER [PYTEST OPTIONS]: runs the tests on that build, and ends with their count.
# They spend much of their time waiting, so there is one more worker than there are cores.
run_tests() {
  local folder=$1 status=0 workers=$(($(nproc) < 8 ? $(nproc) + 1 : 8))
  local results=("$folder"/meson-logs/{testlog,behaviour}.junit.xml)
  rm -f "${results[@]}"
  meson test -C "$folder" --no-rebuild --print-errorlogs --timeout-multiplier 4 || status=1
  CAUSAL_BUILD=$folder $PYTHON -m pytest -q -ra -p no:cacheprovider --junitxml "${results[1]}" \
    -n "$workers" -m 'not full' "${@:2}" || status=1
  $PYTHON scripts/tally.py "${results[@]}" || status=1
  return $status
}

# run_each PREFIX [NAME...]: calls the function PREFIX_NAME for each name, by default those in
# ALL_CHECKS. Those in EXTRA_CHECKS run only if named. A failure ends only its own check.
run_each() {
  local prefix=$1 name failed=() names=("${@:2}")
  local known="${ALL_CHECKS[*]} ${EXTRA_CHECKS:-}"
  ((${#names[@]})) || names=("${ALL_CHECKS[@]}")
  for name in "${names[@]}"; do
    if [[ " $known " != *" $name "* ]]; then
      echo "There is no check \"$name\". Choose from: $known" >&2
      return 2
    fi
    echo "== $prefix: $name, at $SECONDS s"
    set +e # testing the subshell's status in place would turn off -e inside it
    (
      set -e
      "${prefix}_$name"
    )
    local status=$?
    set -e
    ((status == 0)) || failed+=("$name")
  done
  ((${#failed[@]} == 0)) || echo "Failed: ${failed[*]}" >&2
  ((${#failed[@]} == 0))
}
