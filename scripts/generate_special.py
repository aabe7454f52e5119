#!/usr/bin/env python3
"""Write the constants and polynomials of kernels/math/special/.

Needs mpmath. Run scripts/format.sh afterwards.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cache

import mpmath as mp
from generate_constants import FOLDER, Format, evaluation, split
from mpmath import exp, log, mpf, pi, sqrt

mp.mp.prec = 200
NOTICE = "// Written by scripts/generate_special.py. Change that, not this."
SINGLE, DOUBLE = Format("f32", 24, 8), Format("f64", 53, 11)
NODES = 56
DIGAMMA_ROOT = mp.findroot(mp.digamma, 1.46)


@dataclass(frozen=True)
class Fit:
    """`function` on `span`, to a quarter of an epsilon of `scale`, or else of its least magnitude there."""

    name: str
    comment: str
    function: Callable[[mpf], mpf]
    span: tuple[float, float]
    scale: float = 0
    centred: bool = True  # If not, the powers are those of x itself, which suits terms of one sign.


def erfinv_ratio(w: mpf) -> mpf:
    """erfinv(y) / y, where w = -log(1 - y^2)."""
    y = sqrt(-mp.expm1(-w))
    return mp.findroot(lambda z: log(mp.erfc(z)) + w + log(1 + y), sqrt(w)) / y


def stirling_error(z: mpf) -> mpf:
    return mp.loggamma(z) - (z - 0.5) * log(z) + z - log(2 * pi) / 2


@cache
def hankel(order: mpf, x: mpf) -> mp.mpc:
    """P + i Q, where J + i Y = sqrt(2 / (pi x)) (P + i Q) exp(i (x - order pi / 2 - pi / 4))."""
    phase = mp.expj(order * pi / 2 + pi / 4 - x)
    return mp.mpc(mp.besselj(order, x), mp.bessely(order, x)) * phase * sqrt(pi * x / 2)


@cache
def fresnel_tail(z: mpf) -> mp.mpc:
    """pi x (g + i f), where z = pi x^2 / 2."""
    x = sqrt(2 * z / pi)
    return mp.mpc(0.5 - mp.fresnelc(x), 0.5 - mp.fresnels(x)) * mp.expj(-z) * pi * x


@cache
def temme_series(k: int) -> list[mpf]:
    """The Taylor coefficients of c_k(eta) in Temme's expansion of the incomplete gamma function (DLMF 8.12)."""
    if k > 0:
        earlier, first = temme_series(k - 1), temme_series(0)
        return [(n + 2) * earlier[n + 2] - earlier[1] * first[n] for n in range(len(earlier) - 2)]
    # mu = lambda - 1 solves mu mu' = eta (1 + mu), and c_0 = 1 / mu - 1 / eta.
    mu, inverse = [mpf(0), mpf(1)], [mpf(1)]
    for n in range(2, 44):
        mu.append(mu[n - 1] / (n + 1) - sum(mu[j] * mu[n + 1 - j] for j in range(2, n)) / 2)
        inverse.append(-sum(mu[j + 1] * inverse[n - 1 - j] for j in range(1, n)))
    return inverse[1:]


def temme_fit(k: int) -> Fit:
    return Fit(f"temme{k}", f"c_{k}(x) of Temme's expansion, for a >= 500",
               lambda x: mp.polyval(temme_series(k)[::-1], x), (-0.34, 0.34), 500.0**k, centred=False)  # fmt: skip


def of_root(function: Callable[[mpf], mpf]) -> Callable[[mpf], mpf]:
    return lambda x: function(sqrt(x))


def hankel_fits(name: str, order: mpf, start: float) -> Iterator[Fit]:
    span = (0, 1 / start**2)
    yield Fit(f"{name}_p", f"Hankel's P of order {mp.nstr(order, 3)} at z is P(x), where x = 1 / z^2",
              of_root(lambda u: hankel(order, 1 / u).real), span)  # fmt: skip
    yield Fit(f"{name}_q", "Its Q is P(x) / z", of_root(lambda u: hankel(order, 1 / u).imag / u), span, start)


def scaled_i(order: mpf) -> Callable[[mpf], mpf]:
    return lambda x: mp.besseli(order, 1 / x) * exp(-1 / x) / sqrt(x)


def scaled_k(order: mpf) -> Callable[[mpf], mpf]:
    return lambda x: mp.besselk(order, 1 / x) * exp(1 / x) / sqrt(x)


def airy_point(x: mpf) -> mpf:
    """The z at which zeta = 2/3 z^(3/2) is 1 / x."""
    return mp.cbrt(1.5 / x) ** 2


VECTOR_FITS = [
    Fit("erf", "erf(z) = z + z P(x), where x = z^2", of_root(lambda z: mp.erf(z) / z - 1), (0, 1), 0.8, False),
    Fit("erfinv_centre", "erfinv(y) = y P(x), where x = -log(1 - y^2)", erfinv_ratio, (0, 6.25)),
    Fit("erfinv_tail", "erfinv(y) = y sqrt(w) P(x), where w = -log(1 - y^2) and x = log(w)",
        lambda x: erfinv_ratio(exp(x)) / exp(x / 2), (1.83, 3.6)),
    Fit("erfinv_far_tail", "The same further out", lambda x: erfinv_ratio(exp(x)) / exp(x / 2), (3.6, 6.62)),
    Fit("sin_pi", "sin(pi r) / pi = r + r^3 P(x), where x = r^2",
        of_root(lambda r: (mp.sincpi(r) - 1) / r**2), (0, 0.25), 2, False),
    Fit("reciprocal_gamma", "1 / gamma(1 + x) = 1 + x P(x)",
        lambda x: (mp.rgamma(1 + x) - 1) / x, (-0.5, 0.5), 1, False),
    Fit("gammaln", "log(gamma(z)) = (z - 1) (z - 2) P(x), where x = log(z)",
        lambda x: mp.loggamma(exp(x)) / (exp(x) - 1) / (exp(x) - 2), (-0.7, 2.08), 0.4),
    Fit("stirling", "log(gamma(z)) = (z - 1/2) log(z) - z + log(2 pi) / 2 + P(x) / z, where x = 1 / z^2",
        of_root(lambda u: stirling_error(1 / u) / u), (0, 0.0205), 0.5, False),
    Fit("digamma", "digamma(z) = (z - root) P(x), where x = log(z)",
        lambda x: mp.digamma(exp(x)) / (exp(x) - DIGAMMA_ROOT), (-0.7, 2.08)),
    Fit("digamma_far", "digamma(z) = log(z) - 1 / (2 z) - x P(x), where x = 1 / z^2",
        of_root(lambda u: (-log(u) - u / 2 - mp.digamma(1 / u)) / u**2), (0, 0.0205), 50, False),
    Fit("j0", "j0(z) = 1 + x P(x), where x = z^2", of_root(lambda z: (mp.besselj(0, z) - 1) / z**2), (0, 25), 0.02),
    Fit("j1", "j1(z) = z P(x), where x = z^2", of_root(lambda z: mp.besselj(1, z) / z), (0, 25), 0.07),
    Fit("y0", "y0(z) = 2 / pi log(z) j0(z) + P(x), where x = z^2",
        of_root(lambda z: mp.bessely(0, z) - 2 / pi * log(z) * mp.besselj(0, z)), (0, 25), 0.35),
    Fit("y1", "y1(z) = 2 / pi (log(z) j1(z) - 1 / z) + z P(x), where x = z^2",
        of_root(lambda z: (mp.bessely(1, z) - 2 / pi * (log(z) * mp.besselj(1, z) - 1 / z)) / z), (0, 25), 0.07),
    *hankel_fits("hankel0", mpf(0), 5),
    *hankel_fits("hankel1", mpf(1), 5),
    Fit("i0", "i0(z) = 1 + x P(x), where x = z^2", of_root(lambda z: (mp.besseli(0, z) - 1) / z**2), (0, 64), 0, False),
    Fit("i1", "i1(z) = z P(x), where x = z^2", of_root(lambda z: mp.besseli(1, z) / z), (0, 64), 0, False),
    Fit("i0_far", "i0(z) = exp(z) sqrt(x) P(x), where x = 1 / z", scaled_i(mpf(0)), (0, 0.125)),
    Fit("i1_far", "i1(z) likewise", scaled_i(mpf(1)), (0, 0.125)),
    Fit("k0", "k0(z) = P(x) - log(z) i0(z), where x = z^2",
        of_root(lambda z: mp.besselk(0, z) + log(z) * mp.besseli(0, z)), (0, 1), 0.4, False),
    Fit("k1", "k1(z) = 1 / z + log(z) i1(z) + z P(x), where x = z^2",
        of_root(lambda z: (mp.besselk(1, z) - 1 / z - log(z) * mp.besseli(1, z)) / z), (0, 1), 0.6, False),
    Fit("k0_far", "k0(z) = exp(-z) sqrt(x) P(x), where x = 1 / z", scaled_k(mpf(0)), (0, 1)),
    Fit("k1_far", "k1(z) likewise", scaled_k(mpf(1)), (0, 1)),
]  # fmt: skip

ITERATIVE_FITS = [
    *map(temme_fit, range(5)),
    Fit("airy_ai", "Ai(z) = exp(-zeta) z^(-1/4) P(x), where x = 1 / zeta",
        lambda x: mp.airyai(airy_point(x)) * exp(1 / x) * airy_point(x) ** 0.25, (0, 1.5)),
    Fit("airy_bi", "Bi(z) = exp(zeta) z^(-1/4) P(x), where x = 1 / zeta",
        lambda x: mp.airybi(airy_point(x)) * exp(-1 / x) * airy_point(x) ** 0.25, (0, 0.056)),
    *hankel_fits("airy", mpf(1) / 3, 3.4),
    Fit("fresnel_s", "S(z) = z^3 P(x), where x = z^4", lambda x: mp.fresnels(x**0.25) / x**0.75, (0, 6.56)),
    Fit("fresnel_c", "C(z) = z P(x), where x = z^4", lambda x: mp.fresnelc(x**0.25) / x**0.25, (0, 6.56)),
    Fit("fresnel_f", "The auxiliary f(z) = P(x) / (pi z), where x = 1 / z^2",
        lambda x: fresnel_tail(pi / 2 / x).imag, (0, 0.391)),
    Fit("fresnel_g", "g(z) likewise", lambda x: fresnel_tail(pi / 2 / x).real, (0, 0.391), 1),
]  # fmt: skip


@cache
def chebyshev_series(fit: Fit) -> tuple[list[mpf], mpf]:
    """The coefficients of the interpolant, and the magnitude that its error is measured against."""
    low, high = map(mpf, fit.span)
    angles = [pi * (k + 0.5) / NODES for k in range(NODES)]
    values = [mp.re(fit.function((low + high + (high - low) * mp.cos(angle)) / 2)) for angle in angles]
    series = [2 * mp.fdot(values, [mp.cos(n * angle) for angle in angles]) / NODES for n in range(NODES)]
    return [series[0] / 2, *series[1:]], fit.scale or min(map(abs, values))


def powers(series: list[mpf], slope: mpf, shift: mpf) -> list[mpf]:
    """The sum of series[n] T_n(slope t + shift), in powers of t from the highest."""
    total = [mpf(0)] * len(series)
    previous, current = [shift, slope, *total], [mpf(1), mpf(0), *total]
    for coefficient in series:
        total = [sum_ + coefficient * term for sum_, term in zip(total, current, strict=False)]
        raised = [mpf(0), *current]
        previous, current = current, [2 * (slope * raised[i] + shift * c) - previous[i] for i, c in enumerate(current)]
    return total[::-1]


def polynomial(fit: Fit, real: Format) -> Iterator[str]:
    series, scale = chebyshev_series(fit)
    terms = next(n for n in range(2, NODES - 4) if sum(map(abs, series[n:])) < scale * real.epsilon / 4)
    low, high = map(mpf, fit.span)
    # A centre with few digits keeps the subtraction exact for most arguments.
    centre = next(split((low + high) / 2, 5)) if fit.centred else 0
    coefficients = powers(series[:terms], 2 / (high - low), (2 * centre - low - high) / (high - low))
    yield f"\n// {fit.comment}; x in [{fit.span[0]:.4g}, {fit.span[1]:.4g}]."
    yield f"FUNCTION {real.name} {fit.name}_polynomial({real.name} x) {{"
    if fit.centred:
        yield f"  const {real.name} t = x - {real.literal(centre)};"
    yield from evaluation("t" if fit.centred else "x", coefficients, real)


def constants(values: dict[str, mpf], real: Format) -> Iterator[str]:
    for name, value in values.items():
        yield f"CONSTANT {real.name} {name}_{real.name} = {real.literal(value)};"


def vector_lines(real: Format) -> Iterator[str]:
    values = {"pi": +pi, "inverse_sqrt_pi": 1 / sqrt(pi)}
    for name, value in (("log_sqrt_two_pi", log(2 * pi) / 2), ("digamma_root", DIGAMMA_ROOT)):
        values |= zip((name, f"{name}_low"), split(value, real.digits, real.digits), strict=True)
    yield from constants(values, real)
    for fit in VECTOR_FITS:
        yield from polynomial(fit, real)


def iterative_lines() -> Iterator[str]:
    yield from constants({"airy_value": mp.airyai(0), "airy_slope": mp.airyai(0, 1), "sqrt_three": sqrt(3)}, DOUBLE)
    numbers = ", ".join(DOUBLE.literal(mp.bernoulli(2 * k)) for k in range(1, 11))
    yield f"\n// The Bernoulli numbers B_2, B_4 and so on.\nCONSTANT f64 bernoulli_numbers[10] = {{{numbers}}};"
    for fit in ITERATIVE_FITS:
        yield from polynomial(fit, DOUBLE)


def write(name: str, tier: str, lines: list[str]) -> None:
    purpose = f"// The constants and polynomials P behind the {tier} functions."
    (FOLDER / "special" / name).write_text("\n".join([purpose, NOTICE, "", *lines, ""]))


def main() -> None:
    write("coefficients.h", "special", [*vector_lines(SINGLE), "", "#if HAS_F64", *vector_lines(DOUBLE), "#endif"])
    write("iterative_coefficients.h", "iterative", list(iterative_lines()))


if __name__ == "__main__":
    main()
