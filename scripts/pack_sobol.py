#!/usr/bin/env python3
"""Write src/ops/random/sobol.bin: Joe and Kuo's direction numbers, from the copy in the SciPy package.

The file is a stream of bit fields, least significant bit first. Each dimension has its primitive polynomial in 19 bits,
and then an initial number for each degree of it. Number k, from 0, is odd and below 2^(k + 1), so k bits hold it.
"""

from __future__ import annotations

from importlib.resources import as_file, files
from pathlib import Path

import numpy as np

TARGET = Path(__file__).resolve().parent.parent / "src" / "ops" / "random" / "sobol.bin"
POLYNOMIAL_BITS = 19


def field(value: int, width: int) -> list[int]:
    if value >> width:
        raise ValueError(f"{value} does not fit {width} bits")
    return [value >> place & 1 for place in range(width)]


def main() -> None:
    bits: list[int] = []
    with as_file(files("scipy.stats") / "_sobol_direction_numbers.npz") as path, np.load(path) as table:
        for polynomial, initial in zip(table["poly"].tolist(), table["vinit"].tolist(), strict=True):
            bits += field(polynomial, POLYNOMIAL_BITS)
            for k in range(polynomial.bit_length() - 1):
                bits += field(initial[k] >> 1, k)
    TARGET.write_bytes(np.packbits(np.array(bits, np.uint8), bitorder="little").tobytes())


if __name__ == "__main__":
    main()
