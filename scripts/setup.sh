#!/usr/bin/env bash
# From a fresh checkout to a checked build in build/: installs what is missing, builds, smoke-tests every device, and
# runs an example. Arguments go to CMake.
set -euo pipefail
cd "$(dirname "$0")/.."

scripts/install-dependencies.sh
cmake -S . -B build -G Ninja "$@"
cmake --build build --parallel "$(nproc)" --target numcore_installed numcore_heat
build/numcore devices
build/numcore smoke --device all
build/examples/heat auto build/heat.png
