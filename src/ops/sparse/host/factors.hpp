// Factoring a matrix whose entries are finite. Each function gives the equations of a solve, or nothing if it meets a
// pivot that it cannot use.
#pragma once

#include <optional>

#include "ops/sparse/host/equations.hpp"

namespace numcore::sparse {

/// The diagonal entry is the pivot if it is at least `threshold` times the largest in its column, and else that one.
/// The matrix has full structural rank, and its largest entries are near 1. It also gives nothing if the elimination
/// makes a term above `most_growth`.
template <class T>
[[nodiscard]] std::optional<Equations<T>> lu_factors(const HostRows<T>& a, const Indices& order, double threshold,
                                                     double most_growth);

template <class T>
[[nodiscard]] std::optional<Equations<T>> cholesky_factors(const HostRows<T>& a, const Indices& order);

/// Of a matrix that is no wider than high, with the largest magnitude in each column near 1.
template <class T>
[[nodiscard]] std::optional<Equations<T>> qr_factors(const HostRows<T>& a, const Indices& order);

/// ILU(level). It reports a bad pivot itself, as a `linalg` error.
template <class T>
[[nodiscard]] Equations<T> incomplete_lu_factors(const HostRows<T>& a, Index level);

/// IC(0) of the lower triangle, whose diagonal is positive and is first multiplied by `1 + shift`.
template <class T>
[[nodiscard]] std::optional<Equations<T>> incomplete_cholesky_factors(const HostRows<T>& a, double shift);

}  // namespace numcore::sparse
