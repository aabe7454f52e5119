#!/usr/bin/env python3
"""Write kernels/math/constants.h and polynomials.h: every number that the elementary functions rest on.

Needs mpmath. Run scripts/format.sh afterwards.
"""

from __future__ import annotations

import itertools
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path

from mpmath import asin, atan, atanh, cbrt, chebyfit, cos, erfc, exp, floor, log, mp, mpf, pi, sin, sinh, sqrt, workprec

mp.prec = 1500
FOLDER = Path(__file__).resolve().parent.parent / "kernels" / "math"
NOTICE = "// Written by scripts/generate_constants.py. Change that, not this."
# From this many terms on, two interleaved Horner chains repay their extra multiplication in latency.
INTERLEAVED_TERMS = 10


@dataclass(frozen=True)
class Format:
    name: str
    digits: int
    exponent_bits: int

    @property
    def epsilon(self) -> mpf:
        return mpf(2) ** (1 - self.digits)

    def literal(self, value: mpf) -> str:
        return f"{self.name}({float(rounded(value, self.digits))!r})"


@dataclass(frozen=True)
class Polynomial:
    """A fit of `function` on `span`, with the fewest terms whose error stays under `allowed(epsilon)`."""

    name: str
    comment: str
    function: Callable[[mpf], mpf]
    span: tuple[float, float]
    allowed: Callable[[mpf], mpf]


def scaled_normal_tail(a: mpf) -> mpf:
    return erfc(a / sqrt(2)) / 2 * exp(a**2 / 2)


# Each allowance is an eighth of an epsilon of the final result or less, given the fit's weight in that result.
POLYNOMIALS = [
    Polynomial("exp", "exp(x) = 1 + x + x^2 P(x)",
               lambda x: (exp(x) - 1 - x) / x**2, (-0.3468, 0.3468), lambda e: e / 1.5),
    Polynomial("log", "log(1 + x) = x + x^2 P(x)",
               lambda x: (log(1 + x) - x) / x**2, (-0.2930, 0.4143), lambda e: e / 4),
    Polynomial("atanh", "2 atanh(s) = 2 s + 2/3 s^3 + s^5 P(x), where x = s^2",
               lambda x: (2 * atanh(sqrt(x)) / sqrt(x) - 2 - 2 * x / 3) / x**2, (0, 0.02944), lambda e: e / 4),
    Polynomial("cbrt", "cbrt(1 + x) = P(x), to the half precision that one Newton step needs",
               lambda x: cbrt(1 + x), (-0.2930, 0.4143), lambda e: sqrt(e) / 8),
    Polynomial("sin", "sin(r) = r + r^3 P(x), where x = r^2",
               lambda x: (sin(sqrt(x)) / sqrt(x) - 1) / x, (0, 0.64), lambda e: e / 5),
    Polynomial("cos", "cos(r) = 1 - x / 2 + x^2 P(x), where x = r^2",
               lambda x: (cos(sqrt(x)) - 1 + x / 2) / x**2, (0, 0.64), lambda e: e / 5),
    Polynomial("asin", "asin(s) = s + s^3 P(x), where x = s^2",
               lambda x: (asin(sqrt(x)) / sqrt(x) - 1) / x, (0, 0.25), lambda e: e / 4),
    Polynomial("atan", "atan(s) = s + s^3 P(x), where x = s^2",
               lambda x: (atan(sqrt(x)) / sqrt(x) - 1) / x, (0, 1), lambda e: e / 6),
    Polynomial("sinh", "sinh(s) = s + s^3 P(x), where x = s^2",
               lambda x: (sinh(sqrt(x)) / sqrt(x) - 1) / x, (0, 1), lambda e: e / 8),
    Polynomial("normal_tail", "erfc(a / sqrt(2)) / 2 = exp(-a^2 / 2) t P(x), where t = 4 / (4 + a) and x = 2 t - 1",
               lambda x: scaled_normal_tail(8 / (x + 1) - 4) * 2 / (x + 1), (-0.82, 1), lambda e: e / 40),
]  # fmt: skip


def rounded(value: mpf, digits: int) -> mpf:
    with workprec(digits):
        return +value


def split(value: mpf, *digits: int) -> Iterator[mpf]:
    """Parts with that many digits each, whose sum is nearest to `value`."""
    for count in digits:
        part = rounded(value, count)
        value -= part
        yield part


def constants(real: Format) -> Iterator[str]:
    full = real.digits
    short = full - real.exponent_bits  # A product with any exponent is then exact.
    values = {"ln2": log(2), "log2_e": 1 / log(2), "log10_e": 1 / log(10), "two_over_pi": 2 / pi,
              "sqrt_half": sqrt(0.5), "cbrt_two": cbrt(2), "cbrt_half": cbrt(0.5),
              "sqrt_eight_over_pi": sqrt(8 / pi)}  # fmt: skip
    values |= zip(("ln2_high", "ln2_low"), split(log(2), short, full), strict=True)
    values |= zip(("log10_2_high", "log10_2_low"), split(log(2, 10), short, full), strict=True)
    values |= zip(("two_thirds_high", "two_thirds_low"), split(mpf(2) / 3, full, full), strict=True)
    values |= zip(("half_pi_high", "half_pi_middle", "half_pi_low"), split(pi / 2, full, full, full), strict=True)
    for name, value in values.items():
        yield f"CONSTANT {real.name} {name}_{real.name} = {real.literal(value)};"


def fixed_point_constants() -> Iterator[str]:
    count = 21  # The largest f64's exponent, a window of three words and one to shift in, and the leading zeros.
    words = (int(floor(2 / pi * mpf(2) ** (64 * i))) % 2**64 for i in range(count))
    yield "// 2 / pi in base 2^64, from its integer part on."
    yield f"CONSTANT u64 two_over_pi_words[{count}] = {{{', '.join(f'0x{word:016X}ul' for word in words)}}};"
    yield "// pi / 4, times 2^64."
    yield f"CONSTANT u64 quarter_pi_word = 0x{int(floor(pi * 2**62 + 0.5)):016X}ul;"


def fit(polynomial: Polynomial, real: Format) -> list[mpf]:
    """The coefficients, highest power first. Chebyshev interpolation is within a bit of the minimax fit."""
    with workprec(500):
        nearly_zero = mpf(2) ** -100  # Steps round the removable singularity at 0.
        for terms in itertools.count(2):
            coefficients, error = chebyfit(lambda x: polynomial.function(x if abs(x) > nearly_zero else nearly_zero),
                                           polynomial.span, terms, error=True)  # fmt: skip
            if error < polynomial.allowed(real.epsilon):
                return list(coefficients)
    raise AssertionError("itertools.count does not end")


def horner(name: str, variable: str, coefficients: list[mpf], real: Format) -> Iterator[str]:
    yield f"  {real.name} {name} = {real.literal(coefficients[0])};"
    for coefficient in coefficients[1:]:
        yield f"  {name} = multiply_add({name}, {variable}, {real.literal(coefficient)});"


def evaluation(variable: str, coefficients: list[mpf], real: Format) -> Iterator[str]:
    """The rest of a function that returns the polynomial."""
    *higher, constant = coefficients
    if len(coefficients) < INTERLEAVED_TERMS:
        yield from horner("sum", variable, higher, real)
    else:
        yield f"  const {real.name} square = {variable} * {variable};"
        yield from horner("odd", "square", higher[::-1][0::2][::-1], real)
        yield from horner("even", "square", higher[::-1][1::2][::-1], real)
        yield f"  const {real.name} sum = multiply_add(even, {variable}, odd);"
    yield f"  return multiply_add(sum, {variable}, {real.literal(constant)});\n}}"


def polynomials(real: Format) -> Iterator[str]:
    for polynomial in POLYNOMIALS:
        yield f"\n// {polynomial.comment}; x in [{polynomial.span[0]}, {polynomial.span[1]}]."
        yield f"FUNCTION {real.name} {polynomial.name}_polynomial({real.name} x) {{"
        yield from evaluation("x", fit(polynomial, real), real)


def for_both_formats(lines: Callable[[Format], Iterator[str]]) -> list[str]:
    return [*lines(Format("f32", 24, 8)), "", "#if HAS_F64", *lines(Format("f64", 53, 11)), "#endif"]


def write(name: str, purpose: str, lines: list[str]) -> None:
    (FOLDER / name).write_text("\n".join([f"// {purpose}", NOTICE, *lines, ""]))


def main() -> None:
    write("constants.h", "Mathematical constants. One in several parts is their sum, to more digits than a float has.",
          ["", *fixed_point_constants(), "", *for_both_formats(constants)])  # fmt: skip
    write("polynomials.h", "The polynomials P behind the elementary functions.", for_both_formats(polynomials))


if __name__ == "__main__":
    main()
