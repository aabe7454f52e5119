#!/usr/bin/env bash
# scripts/fuzz.sh [SECONDS [TARGET...]] runs libFuzzer on each parser, for ten minutes by default. The inputs that it
# learns stay in build-address/corpus. One that shows a fault goes to tests/fuzz/findings, where the tests replay it.
set -euo pipefail
cd "$(dirname "$0")/.."

cmake --preset address
cmake --build build-address --target numcore_fuzzer
fuzzer=build-address/tests/fuzz/numcore_fuzzer

fuzz() {
  mkdir -p "tests/fuzz/findings/$1" build-address/corpus
  local log=build-address/corpus/$1.log status=0
  NUMCORE_THREADS=1 "$fuzzer" "build-address/corpus/$1" -max_total_time="$seconds" -timeout=20 -max_len=4096 \
    -artifact_prefix="tests/fuzz/findings/$1/" 2>"$log" || status=$?
  rmdir --ignore-fail-on-non-empty "tests/fuzz/findings/$1"
  echo "$1: $(tail -n 1 "$log")"
  return "$status"
}

seconds=${1:-600}
export -f fuzz
export fuzzer seconds
if (($# > 1)); then printf '%s\n' "${@:2}"; else "$fuzzer"; fi | xargs -P "$(nproc)" -I {} bash -c 'fuzz {}'
