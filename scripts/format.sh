#!/usr/bin/env bash
# Formats the project's C++ and kernel sources in place. With --check it only reports, and fails on a difference.
set -euo pipefail
cd "$(dirname "$0")/.."

mode=(-i)
if [[ ${1:-} == --check ]]; then mode=(--dry-run --Werror); fi
git ls-files -z --cached --others --exclude-standard '*.cpp' '*.hpp' '*.h' '*.c' '*.cu' '*.comp' |
  xargs -0 clang-format "${mode[@]}"
