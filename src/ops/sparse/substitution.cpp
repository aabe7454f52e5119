#include "ops/sparse/substitution.hpp"

#include <algorithm>
#include <bit>
#include <numeric>

#include "ops/apply.hpp"
#include "ops/gather.hpp"

namespace numcore::sparse {
namespace {

/// A level of more batches repays a launch of its own.
constexpr Index most_narrow_batches = 3;
/// A workgroup that takes batches in turn stops after about so many rounds of its loops, which every driver allows.
constexpr Index most_rounds = 16384;

/// The order in which equations are solved, and how a `Substitute` shares them out.
class Schedule {
 public:
  template <class T>
  explicit Schedule(const HostRows<T>& terms) : pointers_(terms.pointers), order_(terms.height()) {
    Indices levels(terms.height());
    Indices ends;
    for (Index row = 0; row < terms.height(); ++row) {
      for (const Entry<T>& term : terms[row]) levels[row] = std::max(levels[row], levels[term.column] + 1);
      if (levels[row] == std::ssize(ends)) ends.push_back(0);
      ++ends[levels[row]];
    }
    std::exclusive_scan(ends.begin(), ends.end(), ends.begin(), Index{0});
    for (Index row = 0; row < terms.height(); ++row) order_[ends[levels[row]]++] = row;

    Index first = 0;
    for (const Index end : ends) add_level(std::exchange(first, end), end);
    batches_.insert(batches_.end(), {terms.height(), 0});
  }

  [[nodiscard]] const Indices& order() const { return order_; }
  [[nodiscard]] const Indices& batches() const { return batches_; }
  [[nodiscard]] const std::vector<Substitute::Stage>& stages() const { return stages_; }

 private:
  [[nodiscard]] Index loads_of(Index row) const {
    return ceil_div(pointers_[row + 1] - pointers_[row], Substitute::entries_per_round);
  }

  /// The logarithm of the threads with which a row takes one round, or else of all.
  [[nodiscard]] Index lane_bits_of(Index row) const {
    const Index lanes = std::clamp<Index>(loads_of(row), 1, Substitute::threads);
    return std::countr_zero(std::bit_ceil(static_cast<std::uint64_t>(lanes)));
  }

  /// Long rows come first, so a batch has rows that need about as many threads as its first.
  void add_level(Index first, Index end) {
    const std::span rows = std::span(order_).subspan(first, end - first);
    const auto lane_bits = [this](Index row) { return lane_bits_of(row); };
    if (!std::ranges::is_sorted(rows, std::greater(), lane_bits)) {
      std::ranges::stable_sort(rows, std::greater(), lane_bits);
    }

    const Index first_batch = std::ssize(batches_) / 2;
    Index rounds = 0;
    for (Index position = first; position < end; position += Substitute::threads >> batches_.back()) {
      const Index row = order_[position];
      batches_.insert(batches_.end(), {position, lane_bits_of(row)});
      rounds += 4 + lane_bits_of(row) + (2 + Substitute::entries_per_round) * (1 + loads_of(row) / Substitute::threads);
    }
    const Index count = std::ssize(batches_) / 2 - first_batch;

    if (count > most_narrow_batches || rounds > most_rounds) {
      stages_.push_back({first_batch, count, 1});
      rounds_left_ = 0;
      return;
    }
    if (rounds > rounds_left_) {
      stages_.push_back({first_batch, 0, 0});
      rounds_left_ = most_rounds;
    }
    stages_.back().batches += count;
    stages_.back().in_turn += count;
    rounds_left_ -= rounds;
  }

  const Indices& pointers_;
  Indices order_;
  Indices batches_;
  std::vector<Substitute::Stage> stages_;
  Index rounds_left_ = 0;  ///< In the last stage.
};

template <class T>
Equations<T> reordered(const Equations<T>& equations, const Indices& order) {
  const Indices positions = positions_in(order);
  Equations<T> sorted;
  sorted.terms.items.reserve(equations.terms.items.size());
  for (const Index row : order) {
    for (const auto& [column, value] : equations.terms[row]) sorted.subtract(value, positions[column]);
    sorted.close(equations.divisors[row], equations.sources[row]);
  }
  for (const Index result : equations.results) sorted.results.push_back(positions[result]);
  return sorted;
}

}  // namespace

template <class T>
Substitution::Substitution(const Equations<T>& equations, DType dtype, Device device) {
  const Schedule schedule(equations.terms);
  const Equations<T> sorted = reordered(equations, schedule.order());
  terms_ = rows_on(device, dtype, sorted.terms);
  divisors_ = vector_on(device, dtype, sorted.divisors);
  const DType index_type = terms_.pattern->index_type();
  sources_ = vector_on(device, index_type, sorted.sources);
  results_ = vector_on(device, index_type, sorted.results);
  batches_ = vector_on(device, index_type, schedule.batches());
  stages_ = schedule.stages();
}

template Substitution::Substitution(const Equations<double>&, DType, Device);
template Substitution::Substitution(const Equations<Complex>&, DType, Device);

Tensor Substitution::operator()(const Tensor& b) const {
  constexpr const char* operation = "sparse.solve";
  const Pattern& pattern = *terms_.pattern;
  Shape shape = b.shape();
  shape[0] = pattern.height();
  const Tensor unknowns = new_tensor(operation, shape, b.dtype(), b.device());
  const Tensor factors = in_dtype(operation, terms_.values, b.dtype());
  apply(Substitute{{pattern.pointers(), pattern.columns(), factors, pattern.longest()},
                   stages_,
                   batches_,
                   sources_,
                   in_dtype(operation, divisors_, b.dtype()),
                   b,
                   unknowns});
  return take_as(operation, unknowns, results_, 0);
}

Substitution Substitution::adjoint() const {
  return with_host_type(dtype(), [&]<class T>() {
    const Equations<T> equations{host_rows<T>(terms_), elements_of<T>(divisors_), elements_of<Index>(sources_),
                                 elements_of<Index>(results_)};
    return Substitution(equations.adjoint(), dtype(), device());
  });
}

}  // namespace numcore::sparse
