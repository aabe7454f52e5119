#!/usr/bin/env python3
"""Fails if a file includes one of a higher layer, or of another folder in its own. docs/architecture.md has them."""

import re
import sys
from collections.abc import Iterator
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]

# From the bottom up. A file belongs to the longest of these that its path starts with.
LAYERS = [
    ["kernels"],
    ["include"],
    ["src/core"],
    ["src/backend"],
    ["src/backend/dense"],
    ["src/backend/cpu", "src/backend/gpu"],
    ["src/backend/cuda", "src/backend/vulkan"],
    ["src/runtime"],
    ["src/ops"],
    ["src/transform"],
    ["src/io"],
    ["src/custom"],
    ["src/registry"],
    ["src/interop"],
    ["src/distributed"],
    ["tools", "examples"],
]
HEIGHTS = {folder: height for height, folders in enumerate(LAYERS) for folder in folders}
# These may use nothing below them but the public headers.
PUBLIC_ONLY = {"include", "tools", "examples"}
# The public headers include only the standard library, but for the two that a program asks for by name.
FOREIGN_HEADERS = {"eigen.hpp": "Eigen/Core", "mpi.hpp": "mpi.h"}
STANDARD_HEADER = re.compile(r"[a-z_]+|std[a-z]+\.h")


def layer_of(path: Path) -> str:
    folders = [folder for folder in HEIGHTS if path.is_relative_to(ROOT / folder)]
    if not folders:
        sys.exit(f"{path.relative_to(ROOT)} is in no layer; add its folder to {Path(__file__).name}")
    return max(folders, key=len)


def file_named(name: str, source: Path) -> Path | None:
    candidates = (folder / name for folder in (source.parent, ROOT / "src", ROOT / "include", ROOT / "kernels"))
    return next((path.resolve() for path in candidates if path.is_file()), None)


def faults_in(source: Path) -> Iterator[str]:
    own = layer_of(source)
    for name in re.findall(r'(?m)^\s*#\s*include\s*["<]([^">]+)', source.read_text()):
        included = file_named(name, source)
        if included is None:
            if own == "include" and not STANDARD_HEADER.fullmatch(name) and FOREIGN_HEADERS.get(source.name) != name:
                yield f"{name} is not of the standard library"
        elif (other := layer_of(included)) != own:
            if HEIGHTS[other] >= HEIGHTS[own]:
                yield f"{name} is in {other}, which is not below {own}"
            elif own in PUBLIC_ONLY and other != "include":
                yield f"{name} is not public"


def main() -> int:
    suffixes = {".comp", ".cpp", ".cu", ".def", ".h", ".hpp"}
    tops = sorted({Path(folder).parts[0] for folder in HEIGHTS})
    sources = [path for top in tops for path in sorted((ROOT / top).rglob("*")) if path.suffix in suffixes]
    faults = [f"{source.relative_to(ROOT)}: {fault}" for source in sources for fault in faults_in(source)]
    print("\n".join(faults) or f"The layers of {len(sources)} files depend one way.")
    return 1 if faults else 0


if __name__ == "__main__":
    sys.exit(main())
