#include "ops/sparse/host/equations.hpp"

#include <algorithm>
#include <cmath>
#include <random>

namespace numcore::sparse {

template <class T>
Index Equations<T>::inputs() const {
  return size() - std::ranges::count(sources, none);
}

template <class T>
Index Equations<T>::close(T divisor, Index source) {
  terms.end_row();
  divisors.push_back(divisor);
  sources.push_back(source);
  return terms.width++;
}

template <class T>
Indices Equations<T>::substitute(const HostRows<T>& a, Triangle triangle, RightSides right) {
  const bool is_lower = triangle == Triangle::lower || triangle == Triangle::unit_lower;
  const bool has_diagonal = triangle == Triangle::lower || triangle == Triangle::upper;
  Indices unknowns(a.height());
  for (Index step = 0; step < a.height(); ++step) {
    const Index row = is_lower ? step : a.height() - 1 - step;
    if (!right.are_inputs) subtract(-1, right.numbers[row]);
    T divisor = 1;
    for (const auto& [column, value] : a[row]) {
      if (column == row && has_diagonal) divisor = value;
      if (is_lower ? column < row : column > row) subtract(value, unknowns[column]);
    }
    unknowns[row] = close(divisor, right.are_inputs ? right.numbers[row] : none);
  }
  return unknowns;
}

template <class T>
void Equations<T>::scale(const std::vector<double>& before, const std::vector<double>& after) {
  std::vector<double> units(size(), 1);
  for (std::size_t i = 0; i < results.size(); ++i) units[results[i]] = after[i];
  for (Index i = 0; i < size(); ++i) {
    const double weight = sources[i] != none ? before[sources[i]] : 1;
    for (auto& [column, value] : terms[i]) value = value / weight / units[column];
    divisors[i] = divisors[i] / weight / units[i];
  }
}

/// The same graph with each edge turned round, so results and inputs change places.
template <class T>
Equations<T> Equations<T>::adjoint() const {
  const Index last = size() - 1;
  Indices fed_by(size(), none);
  for (Index i = 0; i < std::ssize(results); ++i) fed_by[results[i]] = i;
  const HostRows<T> readers = adjoint_of(terms);
  Equations reversed;
  reversed.results.resize(inputs());
  for (Index i = last; i >= 0; --i) {
    for (const auto& [reader, value] : readers[i]) reversed.subtract(value, last - reader);
    const Index unknown = reversed.close(conjugate(divisors[i]), fed_by[i]);
    if (sources[i] != none) reversed.results[sources[i]] = unknown;
  }
  return reversed;
}

template <class T>
Probe Equations<T>::probe() const {
  std::minstd_rand engine;
  std::uniform_real_distribution<double> noise(-1, 1);
  std::vector<T> forward(size());
  for (Index i = 0; i < size(); ++i) {
    T rest = sources[i] != none ? noise(engine) : 0;
    for (const auto& [column, value] : terms[i]) rest -= value * forward[column];
    forward[i] = rest / divisors[i];
  }

  std::vector<T> backward(size());
  Probe probe{.image = {}, .echo = std::vector<double>(inputs())};
  for (const Index result : results) {
    backward[result] = forward[result];
    probe.image.push_back(std::abs(forward[result]));
  }
  for (Index i = size() - 1; i >= 0; --i) {
    const T solved = backward[i] / conjugate(divisors[i]);
    for (const auto& [column, value] : terms[i]) backward[column] -= conjugate(value) * solved;
    if (sources[i] != none) probe.echo[sources[i]] = std::abs(solved);
  }
  return probe;
}

template struct Equations<double>;
template struct Equations<Complex>;

}  // namespace numcore::sparse
