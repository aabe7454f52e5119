#!/usr/bin/env bash
# The checks that are too long for every change: all of them, or those that are named. docs/contributing.md has a table.
set -euo pipefail
cd "$(dirname "$0")/.."

# Builds a preset of CMakePresets.json and runs its tests. Further arguments go to ctest.
test_preset() {
  cmake --preset "$1"
  cmake --build "build-$1"
  ctest --test-dir "build-$1" --parallel "$(nproc)" --output-on-failure "${@:2}"
}

build_plain() {
  cmake -S . -B build -G Ninja
  cmake --build build --target "$@"
}

check_address() { LSAN_OPTIONS=suppressions=$PWD/tests/support/leaks.txt:print_suppressions=0 test_preset address; }
# The detector of deadlocks sees LLVM take locks for lavapipe and never release them, and hangs when its table is full.
# The sanitizer also refuses threads in the child of a process that has several, which one test needs.
check_thread() {
  TSAN_OPTIONS=suppressions=$PWD/tests/gpu/races/suppressions.txt:detect_deadlocks=0 \
    test_preset thread --exclude-regex 'other threads were doing at the fork'
}
check_fuzz() { scripts/fuzz.sh; }
check_arm64() { test_preset arm64 --tests-regex '^(api|c|command|docs|eigen|heat)\.cpu$|^internal$'; }

check_soak() {
  build_plain numcore_soak
  build/tests/numcore_soak 600
}

check_no-avx() {
  build_plain numcore_tests numcore_command_tests
  for tests in numcore_tests numcore_command_tests; do NUMCORE_DEVICE=cpu qemu-x86_64 -cpu Nehalem "build/tests/$tests"; done
}

check_fetch() {
  cmake "-DSOURCE=$PWD" "-DSCRATCH=$PWD/build-fetch" -DGENERATOR=Ninja "-DCOMPILER=${CXX:-c++}" -P tests/install/fetch.cmake
}

check_debian() {
  local root=$PWD/build-debian
  rm -rf --one-file-system "$root"
  debootstrap --variant=minbase bookworm "$root"
  git clone --quiet . "$root/numcore"
  # The mounts end with the namespace.
  unshare --mount bash -ec 'mount --rbind /dev "$0/dev"; mount --rbind /sys "$0/sys"; mount -t proc proc "$0/proc"
    chroot "$0" env -i PATH=/usr/sbin:/usr/bin HOME=/root bash -ec "cd /numcore; scripts/setup.sh; cmake --install build; scripts/test.sh"' "$root"
}

checks=(address thread fuzz soak no-avx arm64 fetch debian)
for check in "$@"; do
  if ! declare -F "check_$check" >/dev/null; then
    echo "There is no check '$check'. There are: ${checks[*]}" >&2
    exit 2
  fi
done
if (($# > 0)); then checks=("$@"); fi

if [[ ${checks[*]} == *debian* ]] && ((EUID != 0)); then
  echo "The check 'debian' needs root." >&2
  exit 2
fi
scripts/install-dependencies.sh --release
if [[ ${checks[*]} == *arm64* ]]; then cmake --preset arm64; fi  # It fails now if its packages are missing.
for check in "${checks[@]}"; do
  echo "== $check"
  "check_$check"
done
