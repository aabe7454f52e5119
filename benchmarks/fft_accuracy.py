#!/usr/bin/env python3
"""Prints the error of numcore's fft, and of SciPy's, against a transform in long double. docs/fft.md has the table."""

import argparse
import subprocess
import tempfile
from pathlib import Path

import numpy as np
import scipy.fft

LENGTHS = (1000, 2**20, 4099, 1_000_003)


def numcore_fft(numcore: Path, device: str, line: np.ndarray) -> np.ndarray:
    with tempfile.TemporaryDirectory() as folder:
        source, result = Path(folder, "x.npy"), Path(folder, "y.npy")
        np.save(source, line)
        command = [str(numcore.resolve()), "eval", "--device", device, "fft.fft(x)", f"x={source}", "-o", str(result)]
        subprocess.run(command, check=True)
        return np.asarray(np.load(result))


def epsilons(got: np.ndarray, exact: np.ndarray) -> float:
    return float(np.linalg.norm(got - exact) / np.linalg.norm(exact) / np.finfo(got.dtype).eps)


def errors(numcore: Path, devices: list[str], line: np.ndarray) -> list[float]:
    """One for each device, and then SciPy's."""
    exact = scipy.fft.fft(line.astype(np.clongdouble))
    results = [*(numcore_fft(numcore, device, line) for device in devices), scipy.fft.fft(line)]
    return [epsilons(result, exact) for result in results]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("numcore", type=Path, help="the numcore command")
    parser.add_argument("devices", nargs="+", help="such as cpu, cuda or vulkan")
    options = parser.parse_args()
    if not options.numcore.is_file():
        parser.error(f"{options.numcore} is not a file")

    print("| Length |", " | ".join([*options.devices, f"SciPy {scipy.__version__}"]), "|")
    print("|---|" + "--:|" * (len(options.devices) + 1))
    dice = np.random.default_rng(0)
    for length in LENGTHS:
        noise = dice.normal(size=length) + 1j * dice.normal(size=length)
        of_each = [errors(options.numcore, options.devices, noise.astype(dtype)) for dtype in ("c8", "c16")]
        print(f"| {length:,} |", " | ".join(f"{worse:.1f}" for worse in np.max(of_each, axis=0)), "|")


if __name__ == "__main__":
    main()
