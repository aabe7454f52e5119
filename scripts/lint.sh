#!/usr/bin/env bash
# Runs clang-format, the check of layers, ruff, mypy and clang-tidy on the whole project; a warning is an error.
# It needs a configured build/. With arguments, it runs only clang-tidy, on the files that match them.
set -euo pipefail
cd "$(dirname "$0")/.."

scripts/install-dependencies.sh --lint

# From version 22 clang-tidy skips the system headers, which makes it more than twice as fast.
tidy() {
  # Clang refuses the switches for GCC's passes that src/backend/cpu/simd is built with.
  mkdir -p build/lint
  sed -E 's/ (-fno-(thread-jumps|tree-[a-z]+|loop-unroll-and-jam)|--param=[^ ]+)//g' build/compile_commands.json \
    >build/lint/compile_commands.json
  run-clang-tidy-22 -quiet -p build/lint -j "$(nproc)" "$@"
}

if (($# > 0)); then
  tidy "$@"
  exit
fi

scripts/format.sh --check
scripts/check_layers.py

if [[ ! -x build/python/bin/mypy ]]; then
  python3 -m venv build/python
  build/python/bin/pip install --quiet ruff==0.14.4 mypy==1.18.2
fi
build/python/bin/ruff check
build/python/bin/ruff format --check
build/python/bin/mypy examples scripts tests
build/python/bin/mypy benchmarks

# The pattern leaves out the sources that the build generates.
tidy "^$PWD/(src|tools|tests|examples)/"
