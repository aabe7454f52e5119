// A step of an iterative solver. The vectors pass in blocks, so one that is used again comes from the first cache.

#include <cmath>
#include <numeric>

#include "backend/cpu/sparse_rows.hpp"
#include "backend/cpu/thread_pool.hpp"

namespace numcore::cpu {
namespace {

template <class T>
T conjugate(T x) {
  if constexpr (std::is_floating_point_v<T>) {
    return x;
  } else {
    return std::conj(x);
  }
}

template <class T>
T pairwise_sum(const T* terms, Index count) {
  if (count <= 8) return std::accumulate(terms, terms + count, T{});
  return pairwise_sum(terms, count / 2) + pairwise_sum(terms + count / 2, count - count / 2);
}

template <class T>
class Recurrence {
 public:
  explicit Recurrence(const Recur& recur)
      : recur_(recur), before_(data_of<T>(recur.before)), after_(data_of<T>(recur.out)) {
    std::ranges::transform(recur.vectors, vectors_.begin(), [](const Tensor* x) { return data_of<T>(x); });
  }

  void run() const {
    std::copy_n(before_, Recur::registers, after_);
    for (const Recur::Step& step : recur_.steps) {
      if (is_halted()) return;
      const T result = result_of(step);
      const bool is_finite = std::isfinite(std::real(result)) && std::isfinite(std::imag(result));
      after_[is_finite ? step.target : Recur::halted] = is_finite ? result : T{1};
    }
    if (is_halted() || recur_.vectors[0] == nullptr) return;

    const Index size = recur_.vectors[0]->size();
    const Index share = round_up(ceil_div(size, recur_.parts), lanes);
    parallel_for(recur_.parts, share * std::ssize(recur_.terms) + share, [&](Index first, Index last) {
      for (Index part = first; part < last; ++part) sweep(part, part * share, std::min((part + 1) * share, size));
    });
  }

 private:
  static constexpr Index block = 4096 / sizeof(T);
  static constexpr Index lanes = 64 / sizeof(T);

  [[nodiscard]] bool is_halted() const { return after_[Recur::halted] != T{}; }
  [[nodiscard]] Index parts_of(Index product) const { return Index{Recur::registers} + product * recur_.parts; }

  [[nodiscard]] T result_of(const Recur::Step& step) const {
    using enum Recur::Operation;
    const T a = after_[step.a];
    const T b = after_[step.b];
    switch (step.operation) {
      case total: return pairwise_sum(before_ + parts_of(step.a), recur_.parts);
      case copy: break;
      case add: return a + b;
      case subtract: return a - b;
      case multiply: return times(a, b);
      case divide: return a / b;
      case conj: return conjugate(a);
      case real: return std::real(a);
      case abs: return std::abs(a);
      case root: return std::sqrt(std::real(a));
      case at_most: return std::real(a) <= std::real(b) ? T{1} : T{};
    }
    return a;
  }

  void sweep(Index part, Index first, Index end) const {
    std::array<T, Recur::most_products> sums{};
    for (; first < end; first += block) {
      const Index count = std::min(block, end - first);
      combine(first, count);
      for (std::size_t k = 0; k < recur_.products.size(); ++k) {
        sums[k] +=
            inner_product(vectors_[recur_.products[k].left] + first, vectors_[recur_.products[k].right] + first, count);
      }
    }
    for (Index k = 0; k < std::ssize(recur_.products); ++k) after_[parts_of(k) + part] = sums[k];
  }

  /// Two terms go in one loop. The second of them may be the sum so far.
  void combine(Index first, Index count) const {
    Buffer<block * sizeof(T)> room;
    const T* earlier = nullptr;
    T earlier_factor{};
    for (const Recur::Term& term : recur_.terms) {
      const T* source = vectors_[term.vector] + first;
      const T factor = term.is_negated ? -after_[term.factor] : after_[term.factor];
      const bool is_last = term.target != Recur::Term::none;
      T* const target = is_last ? vectors_[term.target] + first : reinterpret_cast<T*>(room.data());
      if (earlier != nullptr) {
        for (Index i = 0; i < count; ++i) target[i] = times(earlier_factor, earlier[i]) + times(factor, source[i]);
        earlier = is_last ? nullptr : target;
        earlier_factor = T{1};
      } else if (is_last) {
        for (Index i = 0; i < count; ++i) target[i] = times(factor, source[i]);
      } else {
        earlier = source;
        earlier_factor = factor;
      }
    }
  }

  static T inner_product(const T* left, const T* right, Index count) {
    std::array<T, lanes> sums{};
    Index i = 0;
    for (; i + lanes <= count; i += lanes) {
      for (Index lane = 0; lane < lanes; ++lane) sums[lane] += times(conjugate(left[i + lane]), right[i + lane]);
    }
    T rest{};
    for (; i < count; ++i) rest += times(conjugate(left[i]), right[i]);
    return std::accumulate(sums.begin(), sums.end(), rest);
  }

  const Recur& recur_;
  const T* before_;
  T* after_;
  std::array<T*, Recur::most_vectors> vectors_{};
};

}  // namespace

void execute(const Recur& recur) {
  note("recur");
  with_value_type(recur.out, [&]<class T>() { Recurrence<T>(recur).run(); });
}

}  // namespace numcore::cpu
