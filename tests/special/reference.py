#!/usr/bin/env python3
"""The special functions in 50 digits, from mpmath.

reference.py                     writes values.txt, which special_test.cpp reads
reference.py NUMCORE [DEVICE...] measures the errors that docs/special.md lists
"""

import subprocess
import sys
import tempfile
from collections.abc import Callable
from pathlib import Path
from typing import Any

import mpmath as mp
import numpy as np
from scipy import special

Draw = Callable[[int], Any]  # That many arguments: an array, or an array for each parameter.
Formula = Callable[..., Any]
Description = tuple[Formula, Draw, Formula | None]

mp.mp.dps = 50
rng = np.random.default_rng(1)


def lin(low: float, high: float) -> Draw:
    return lambda n: rng.uniform(low, high, n)


def log(low: float, high: float) -> Draw:
    return lambda n: np.exp(rng.uniform(np.log(low), np.log(high), n))


def whole(low: int, high: int) -> Draw:
    return lambda n: rng.integers(low, high + 1, n)


def mixed(*parts: Draw) -> Draw:
    return lambda n: np.stack([part(n) for part in parts])[np.arange(n) % len(parts), np.arange(n)]


def solve(function: Formula, slope: Formula, target: mp.mpf, start: float) -> mp.mpf:
    x = mp.mpf(start)
    for _ in range(2):
        x -= (function(x) - target) / slope(x)
    return x


def gammainc(a: mp.mpf, x: mp.mpf) -> mp.mpf:
    return x**a * mp.exp(-x) / mp.gamma(a + 1) * mp.hyp1f1(1, a + 1, x, maxterms=10**6)


def gammaincc(a: mp.mpf, x: mp.mpf) -> mp.mpf:
    return mp.gammainc(a, x, regularized=True) if a < 100 else 1 - gammainc(a, x)


def gammaincinv(a: mp.mpf, p: mp.mpf) -> mp.mpf:
    start = special.gammaincinv(float(a), float(p))
    return solve(lambda x: gammainc(a, x), lambda x: x ** (a - 1) * mp.exp(-x) / mp.gamma(a), p, start)


def betainc(a: mp.mpf, b: mp.mpf, x: mp.mpf) -> mp.mpf:
    if x > (a + 1) / (a + b + 2):
        return 1 - betainc(b, a, 1 - x)
    term = total = mp.mpf(1)
    k = 0
    while term > total * 1e-40:
        term *= (a + b + k) * x / (a + 1 + k)
        total, k = total + term, k + 1
    return x**a * (1 - x) ** b / (a * mp.beta(a, b)) * total


def betaincinv(a: mp.mpf, b: mp.mpf, p: mp.mpf) -> mp.mpf:
    start = special.betaincinv(float(a), float(b), float(p))
    return solve(lambda x: betainc(a, b, x), lambda x: x ** (a - 1) * (1 - x) ** (b - 1) / mp.beta(a, b), p, start)


def lpmv(m: int, n: int, x: mp.mpf) -> mp.mpf:
    return mp.legenp(n, m, x) if abs(m) <= n else 0


def wave(x: mp.mpf) -> mp.mpf:
    return (abs(x) > 0.5) / mp.sqrt(1 + abs(x))


def airy_wave(x: mp.mpf) -> mp.mpf:
    return (x < 0) * 0.5 / (1 + abs(x)) ** 0.25


def peak(low: float, high: float, width: float) -> Draw:
    """A shape, and a point within a few deviations of that gamma distribution's mean."""

    def draw(n: int) -> Any:
        a = log(low, high)(n)
        return a, a + lin(-width, width)(n) * np.sqrt(a)

    return draw


def beta_peak(n: int) -> Any:
    a, b = log(100, 1e4)(n), log(100, 1e4)(n)
    return a, b, a / (a + b) + lin(-4, 4)(n) * np.sqrt(a * b / (a + b) ** 3)


def each(*ranges: Draw) -> Draw:
    return lambda n: [one(n) for one in ranges]


TINY, BESSEL = log(1e-30, 1), mixed(lin(0.01, 8), lin(0.01, 40), log(1e-30, 1), log(10, 1e15))
# The call, its reference, its arguments, and what the error is relative to near a zero.
FUNCTIONS: list[tuple[str, Formula, Draw, Formula | None]] = [
    ("erf(a)", mp.erf, each(mixed(lin(-6, 6), lin(-1, 1), TINY)), None),
    ("erfc(a)", mp.erfc, each(mixed(lin(-3, 3), lin(0, 9), lin(9, 26))), None),
    ("erfinv(a)", mp.erfinv, each(mixed(lin(-1, 1), TINY, lambda n: 1 - log(1e-7, 0.1)(n))), None),
    ("ndtr(a)", mp.ncdf, each(mixed(lin(-3, 3), lin(-12, 8), lin(-37, -12))), None),
    ("ndtri(a)", lambda p: solve(mp.ncdf, mp.npdf, p, special.ndtri(float(p))), each(mixed(lin(0, 1), TINY)), None),
    ("gamma(a)", mp.gamma, each(mixed(lin(-12, 12), lin(-30, 34), lin(-160, 171), TINY)), None),
    ("gammaln(a)", lambda x: mp.log(abs(mp.gamma(x))), each(mixed(lin(0, 3), lin(-20, 20), log(1e-30, 1e30))),
     lambda x: (x < 0) * (1 + mp.loggamma(1 + abs(x)))),
    ("digamma(a)", mp.digamma, each(mixed(lin(0, 3), lin(-20, 20), log(1e-30, 1e30))),
     lambda x: (x < 0) * mp.log(3 + abs(x))),
    ("j0(a)", lambda x: mp.besselj(0, x), each(BESSEL), wave),
    ("j1(a)", lambda x: mp.besselj(1, x), each(BESSEL), wave),
    ("y0(a)", lambda x: mp.bessely(0, x), each(BESSEL), wave),
    ("y1(a)", lambda x: mp.bessely(1, x), each(BESSEL), wave),
    ("i0(a)", lambda x: mp.besseli(0, x), each(mixed(lin(-9, 9), lin(-90, 90), lin(90, 713))), None),
    ("i1(a)", lambda x: mp.besseli(1, x), each(mixed(lin(-9, 9), lin(-90, 90), lin(90, 713))), None),
    ("k0(a)", lambda x: mp.besselk(0, x), each(mixed(lin(0, 3), log(1, 700), TINY)), None),
    ("k1(a)", lambda x: mp.besselk(1, x), each(mixed(lin(0, 3), log(1, 700), TINY)), None),
    ("ellipk(a)", mp.ellipk, each(mixed(lin(-2, 1), lambda n: -log(1, 1e15)(n))), None),
    ("ellipe(a)", mp.ellipe, each(mixed(lin(-2, 1), lambda n: -log(1, 1e15)(n))), None),
    ("airy_ai(a)", mp.airyai, each(mixed(lin(-4, 4), lin(-100, 100), lin(-1e4, 0))), airy_wave),
    ("airy_bi(a)", mp.airybi, each(mixed(lin(-4, 10), lin(-100, 100), lin(-1e4, 0))), airy_wave),
    ("fresnel(a)[0]", mp.fresnels, each(mixed(lin(-4, 4), log(1e-9, 1e9))), None),
    ("fresnel(a)[1]", mp.fresnelc, each(mixed(lin(-4, 4), log(1e-9, 1e9))), None),
    ("beta(a, b)", mp.beta, each(log(1e-3, 30), mixed(log(1e-3, 1e4), lin(-9, 0))), None),
    ("betainc(a, b, c)", betainc, each(log(1e-4, 50), log(1e-4, 50), lin(0, 1)), None),
    ("betainc(a, b, c)", betainc, beta_peak, None),
    ("betaincinv(a, b, c)", betaincinv, each(log(0.5, 1e3), log(0.5, 1e3), mixed(lin(0, 1), log(1e-15, 1))), None),
    ("gammainc(a, b)", gammainc, each(log(1e-4, 50), log(1e-3, 100)), None),
    ("gammainc(a, b)", gammainc, peak(50, 1e6, 5), None),
    ("gammaincc(a, b)", gammaincc, each(log(1e-4, 50), log(1e-3, 100)), None),
    ("gammaincc(a, b)", gammaincc, peak(50, 1e6, 5), None),
    ("gammaincinv(a, b)", gammaincinv, each(log(0.5, 1e5), mixed(lin(0, 1), log(1e-15, 1))), None),
    ("hyp1f1(a, b, c)", mp.hyp1f1, each(lin(-10, 10), lin(-10, 10), mixed(lin(-30, 30), lin(-3000, 300))), None),
    ("hyp1f1(a, b, c)", mp.hyp1f1, each(lambda n: -1.0 * whole(50, 200)(n), lin(0.5, 9), lin(0, 200)), None),
    ("hyp1f1(a, b, c)", mp.hyp1f1, each(lin(-300, 300), log(0.1, 100), lin(-200, 200)), None),
    ("hyp2f1(a, b, c, d)", mp.hyp2f1, each(lin(-9, 9), lin(-9, 9), lin(-9, 9), mixed(lin(-1, 1), lin(-100, 1))), None),
    ("eval_legendre(a, b)", mp.legendre, each(whole(0, 100), lin(-1, 1)), lambda n, x: 1 / mp.sqrt(n + 1)),
    ("lpmv(a, b, c)", lpmv, each(whole(-8, 8), whole(0, 30), lin(-1, 1)),
     lambda m, n, x: abs(m) <= n and mp.sqrt(mp.factorial(n + m) / mp.factorial(n - m) / (n + 1))),
    ("sph_harm_y(a, b, c, d)", lambda n, m, theta, phi: mp.spherharm(n, m, theta, phi).real,
     each(whole(30, 60), whole(-30, 30), lin(0, 3.14), lin(0, 6.28)), lambda n, m, theta, phi: 1),
]  # fmt: skip


def sample(description: Description, count: int, dtype: str) -> tuple[list[Any], list[mp.mpf], list[mp.mpf]]:
    function, draw, envelope = description
    arguments = [x.astype(dtype) if x.dtype.kind == "f" else x for x in draw(count)]
    rows = [[mp.mpf(float(x)) if x.dtype.kind == "f" else int(x) for x in row] for row in zip(*arguments, strict=True)]
    values = [function(*row) for row in rows]
    scales = [max(abs(value), envelope(*row) if envelope else 0) for value, row in zip(values, rows, strict=True)]
    return arguments, values, scales


def write() -> None:
    """A call, then a line for each argument, the values and the scales. The arguments are exact in f32."""
    lines = []
    for call, function, draw, envelope in FUNCTIONS:
        arguments, values, scales = sample((function, draw, envelope), 24, "f4")
        lines += [call, *(f"{x.dtype} {' '.join(map(str, x))}" for x in arguments)]
        lines += ["values " + " ".join(repr(float(x)) for x in values)]
        lines += ["scales " + " ".join(f"{float(x):.2g}" for x in scales)]
    Path(__file__).with_name("values.txt").write_text("\n".join([*lines, ""]))


def worst_error(numcore: str, devices: list[str], call: str, description: Description, dtype: str) -> list[str]:
    arguments, values, scales = sample(description, 600, dtype)
    info, worst = np.finfo(dtype), []
    with tempfile.TemporaryDirectory() as folder:
        for name, x in zip("abcd", arguments, strict=False):
            np.save(f"{folder}/{name}.npy", x)
        inputs = [f"{name}={folder}/{name}.npy" for name in "abcd"[: len(arguments)]]
        for device in devices:
            command = [numcore, "eval", f"real(special.{call})", *inputs, "--device", device]
            subprocess.run([*command, "-o", f"{folder}/out.npy"], check=True, stdout=subprocess.DEVNULL)
            errors = [float(abs(float(got) - value) / scale) / float(info.eps)
                      for got, value, scale in zip(np.load(f"{folder}/out.npy"), values, scales, strict=True)
                      if float(info.tiny) < scale < float(info.max)]  # fmt: skip
            worst.append(f"{np.max(errors):.1f}")
    return worst


def measure(numcore: str, devices: list[str]) -> None:
    for call, function, draw, envelope in FUNCTIONS:
        single, double = (
            worst_error(numcore, devices, call, (function, draw, envelope), dtype) for dtype in ("f4", "f8")
        )
        print(f"| `{call}` | {' | '.join(single + double)} |", flush=True)


if len(sys.argv) == 1:
    write()
else:
    measure(sys.argv[1], sys.argv[2:] or ["cpu"])
