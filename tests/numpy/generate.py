#!/usr/bin/env python3
"""Records NumPy's answers for the tests: transcript.txt and the .npy files beside this script.

Run it after changing an expression below. It needs NumPy 2.3 or later, whose printing numcore follows.
"""

import ast
from pathlib import Path
from typing import Any

import numpy as np

FOLDER = Path(__file__).parent
DTYPES = dict(
    bool="?", i8="i1", i32="i4", i64="i8", u8="u1", u64="u8", f16="f2", f32="f4", f64="f8", c64="c8", c128="c16"
)
VARIABLES = dict(v="arange(7)", a="reshape(arange(12), [3, 4])", x="reshape(arange(24), [2, 3, 4])")

PLAIN_NUMBERS = """
1 + 2 * 3 - 4, (1 + 2) * 3, 7 / 2, 8 / 4 / 2, 1 - 2 - 3
-2 ** 2, 2 ** -1, 2 ** 3 ** 2, (-2) ** 3, - - 2, 4 ** 0.5
1_000, .5, 5., 1e3, 2.5E-3, 1e999, 1e-999, pi, -inf, nan
9007199254740993 + 2, 18446744073709551615, -9223372036854775808, 2 ** 63
1 < 2, 2 <= 1.5, 9007199254740993 == 9007199254740992.0, nan != nan, True + True
(1 + 2j) * (3 - 1j), (1 + 1j) / 2, (1 + 2j) ** 2, 2j == 2j
"""

PRINTING = """
tensor([True, False], 'bool'), tensor([True], 'bool'), tensor(True, 'bool')
tensor([-128, 5], 'i8'), tensor([18446744073709551615, 0], 'u64'), tensor(-3, 'i32')
tensor([], 'f32'), reshape(tensor([], 'i8'), [2, 0])
tensor([1, 2.5, -0.125, -0.0], 'f32')
tensor([0.1, 1 / 3, 100], 'f32'), tensor([0.1, 1 / 3, 100], 'f64'), tensor([0.1, 1 / 3, 50], 'f16')
tensor([1, 1000], 'f32'), tensor([1, 1001], 'f32'), tensor([0.0001], 'f32'), tensor([0.00009], 'f32')
tensor([999999], 'f32'), tensor([1e6], 'f32'), tensor([1e6], 'f64'), tensor([1e8], 'f64'), tensor([1000], 'f16')
tensor([1.1, 12345.678], 'f32'), tensor([1e-300, -1.5, 0], 'f64'), tensor([0.999999999, 2], 'f64')
tensor([0.015625, 2048], 'f16'), tensor(0.015625, 'f16')
tensor([nan, 1.5, -inf], 'f32'), tensor([nan, inf], 'f32'), tensor([nan, 1e10], 'f32')
tensor(2, 'f32'), tensor(0.1, 'f16'), tensor(1e6, 'f32'), tensor(1e-5, 'f32'), tensor(1 / 3, 'f64'), tensor(-inf, 'f32')
tensor([1 + 2j, -1.5 - 2.25j, nan], 'c64'), tensor([1e-9 + 1j, 3], 'c128')
tensor(2j, 'c64'), tensor(0.1 - 1e7j, 'c64'), tensor(-1, 'c128')
arange(40), reshape(astype(arange(60), 'f32') / 8, [2, 30])
reshape(arange(12), [2, 1, 2, 3])
arange(1001), reshape(arange(1200), [2, 600]), reshape(arange(1029), [7, 21, 7])[:, :, ::-1]
"""

SHAPES = """
v[2], v[-3:], v[5:1:-2], v[-99:99], v[4:2]
a[1], a[:, -1], a[None, 1:, ::2], x[..., 1], x[1, ..., ::-3]
n = 2; v[n - 1:2 * n], v[:n:], v[::n]
reshape(transpose(a), [2, -1]), reshape(x[:, 1:], [4, 4])
transpose(x, [1, 2, 0])
swapaxes(x, 0, -1)[1], moveaxis(x, [0, 1], [2, 0])[1]
squeeze(a[:1, None]), expand_dims(v, [0, 2])[:, :2], broadcast_to(v, [2, 7])
flip(a), flip(a, 1)
diagonal(a, 1), diagonal(a, offset=-2), diagonal(x)
sliding_window(v, 3, 2), sliding_window(a, 2, axis=0)
split(a, 2, 1), split(v, [2, 2, 9])
concat([a, a[:, :1]], axis=1), stack([v, v[::-1]], -1)
tile(v[:2], [2, 3]), tile(a, [2])
repeat(a, 2), repeat(a, [2, 0, 1], 0)
roll(v, -9), roll(a, 5), roll(a, [1, -1], [0, 1])
pad(a, [[1, 0], [0, 2]], value=-1), pad(v, 1), pad(a, [0, 1])
pad(v[:3], [[4, 5]], 'edge'), pad(v[:3], [[4, 5]], 'reflect'), pad(v[:3], [[4, 5]], mode='wrap')
tril(a), triu(a, 2), tril(x, k=-1)
diag(v[1:3], 1), diag(a, -1)
meshgrid([v[:2], v[:3]]), meshgrid([v[:2], v[:3]], indexing='ij')
"""

ARITHMETIC = """
arange(2, 9, 3), arange(3, 0, -1), full([2], 7), eye(2, 3, 1, 'i8'), linspace(0, 1, 5, 'f32')
-a + v[:4] * 2, a ** 2, a >= 5, 3 != v
floor_divide(v - 3, 2), remainder(v - 3, -2), clip(v, 2, 4), where(v > 3, v, -1)
sum(x), sum(x, 1), sum(x, axis=(0, 2), keepdims=True), prod(a + 1, -1)
max(x, 0), min(a, axis=1), argmax(-a), argmin(flip(a), 0)
all(a, 0), any(a > 9, 1), count_nonzero(a, axis=0)
cumsum(a), cumsum(a, 0), cumprod(a + 1, axis=1)
mean(astype(a, 'f32'), 1), var(astype(a, 'f32'), 0, ddof=1)
a @ transpose(a), x @ v[:4], v[:3] @ x
einsum('ij,kj', [a, a]), einsum('ii->i', [a[:, :3]]), einsum('...j,ij->i...', [x, a])
einsum('bij,ij,b->j', [x, a, v[1:3]]), einsum('ji', [a]), einsum('ijk->', [x])
tensordot(x, a), tensordot(a, x, [[0], [1]])[0], tensordot(v[:2], v[:3], axes=0)
outer(v[1:3], a[0]), kron(a[:2, :2], v[1:3])
"""


def pad(x: Any, widths: Any, mode: Any = "constant", value: float = 0) -> Any:
    return np.pad(x, widths, mode, **({"constant_values": value} if mode == "constant" else {}))


def sliding_window(x: Any, size: int, step: int = 1, axis: int = -1) -> Any:
    windows = np.lib.stride_tricks.sliding_window_view(x, size, axis)
    return np.take(windows, range(0, windows.shape[axis % x.ndim], step), axis % x.ndim)


# NumPy, under numcore's names and signatures.
NAMES = vars(np) | dict(
    pad=pad,
    sliding_window=sliding_window,
    tensor=lambda values, dtype: np.array(values, DTYPES[dtype]),
    astype=lambda x, dtype: x.astype(DTYPES[dtype]),
    eye=lambda n, m, k, dtype: np.eye(n, m, k, DTYPES[dtype]),
    linspace=lambda start, stop, num, dtype: np.linspace(start, stop, num, dtype=DTYPES[dtype]),
    diagonal=lambda x, offset=0: np.diagonal(x, offset, -2, -1),
    meshgrid=lambda xs, indexing="xy": np.meshgrid(*xs, indexing=indexing),
    einsum=lambda spec, xs: np.einsum(spec, *xs),
)


def flatten(value: object) -> list[object]:
    return [leaf for item in value for leaf in flatten(item)] if isinstance(value, (list, tuple)) else [value]


def record(line: str) -> str:
    """One entry of the transcript: the line, after the variables that it uses, and then its results."""
    used = {node.id for node in ast.walk(ast.parse(line)) if isinstance(node, ast.Name)}
    source = "".join(f"{name} = {value}; " for name, value in VARIABLES.items() if name in used) + line
    statements, _, last = source.rpartition("; ")
    names = dict(NAMES)
    exec(statements, names)
    return f">>> {source}\n" + "".join(f"{result!s}\n" for result in flatten(eval(last, names)))


def write_arrays() -> None:
    x = np.arange(24, dtype="f4").reshape(2, 3, 4)
    for name, array, version in [
        ("plain", x, None),
        ("version_2", x, (2, 0)),
        ("version_3", x, (3, 0)),
        ("big_endian_fortran", np.asfortranarray(x.astype(">f4")), None),
        ("big_endian_complex", np.array([1 - 2j], ">c8"), None),
        ("scalar", np.array(-2, "i2"), None),
        ("vector", np.array([True, False]), None),
    ]:
        with open(FOLDER / f"{name}.npy", "wb") as file:
            np.lib.format.write_array(file, array, version)


if __name__ == "__main__":
    lines = filter(None, (PLAIN_NUMBERS + PRINTING + SHAPES + ARITHMETIC).splitlines())
    heading = f"Written by generate.py with NumPy {np.__version__}.\n"
    (FOLDER / "transcript.txt").write_text(heading + "".join(map(record, lines)))
    write_arrays()
