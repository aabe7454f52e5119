#!/usr/bin/env bash
# Installs the Debian or Ubuntu packages that are missing. With --tests, --lint or --release, also those that the tests,
# lint.sh or check-release.sh need. The CUDA toolkit is not among them: the CUDA backend is built if nvcc is there.
set -euo pipefail

packages=(
  g++ cmake ninja-build ccache pkg-config
  libeigen3-dev libfmt-dev libspdlog-dev libcli11-dev nlohmann-json3-dev zlib1g-dev doctest-dev
  libvulkan-dev glslang-dev glslang-tools spirv-tools
  mesa-vulkan-drivers # lavapipe, which runs the Vulkan backend where there is no GPU
  libopenmpi-dev openmpi-bin
)
for_tests=(vulkan-validationlayers git python3-numpy python3-scipy dpkg-dev file)
case ${1:-} in
  --tests) packages+=("${for_tests[@]}") ;;
  --release) packages+=("${for_tests[@]}" clang libclang-rt-dev llvm qemu-user debootstrap) ;;
  --lint) packages+=(clang-format clang-tidy-22 python3-venv git) ;;
esac

if ! command -v apt-get >/dev/null; then
  echo "There is no apt-get here. If the build fails, install this system's packages for: ${packages[*]}" >&2
  exit 0
fi

missing=()
for package in "${packages[@]}"; do
  if [[ $(dpkg-query --show --showformat='${db:Status-Status}' "$package" 2>/dev/null) != installed* ]]; then
    missing+=("$package")
  fi
done
if ((${#missing[@]} == 0)); then exit 0; fi

echo "Installing: ${missing[*]}"
as_root=()
if ((EUID != 0)); then as_root=(sudo); fi
"${as_root[@]}" apt-get update -qq
"${as_root[@]}" env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends "${missing[@]}"
