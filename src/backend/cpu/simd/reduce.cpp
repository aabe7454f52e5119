// The reducers. Each says how a block becomes partial results, how two of those merge, and how one is finished.
// A block is in the cache, so those that need a second pass over it take one.

#include <limits>

#include "backend/cpu/simd/fold.hpp"

namespace numcore::cpu::NUMCORE_ISA {
namespace {

constexpr auto add = [](auto a, auto b) { return math::nc_add(a, b); };
constexpr auto multiply = [](auto a, auto b) { return math::nc_multiply(a, b); };
constexpr auto maximum = [](auto a, auto b) { return math::nc_maximum(a, b); };
constexpr auto minimum = [](auto a, auto b) { return math::nc_minimum(a, b); };
// Cheaper than those two, where the sign of a zero does not matter.
constexpr auto greater_or_nan = [](auto a, auto b) { return math::either(a > b, math::nc_isnan(a)) ? a : b; };
constexpr auto less_or_nan = [](auto a, auto b) { return math::either(a < b, math::nc_isnan(a)) ? a : b; };
constexpr auto itself = [](auto x, int, int) { return x; };

/// In f64, which holds a divisor that f32 would round.
template <class T>
T divided(T x, double divisor) {
  if constexpr (Complex<T>) {
    return {divided(x.re, divisor), divided(x.im, divisor)};
  } else if constexpr (std::is_floating_point_v<T>) {
    return static_cast<T>(x / divisor);
  } else {
    return x;
  }
}

template <DType Compute, const auto& Combine>
struct Plain {
  using T = Stored<Compute>;
  using Partial = T;
  static constexpr DType result = Compute;

  template <class Layout>
  static void reduce(const Layout& terms, const ReduceBlock&, Partial* out) {
    terms.fold(out, Combine, itself);
  }
  static Partial merge(Partial a, Partial b) { return Combine(a, b); }
  static T finish(Partial x, const ReduceEnding&) { return x; }
};

template <DType Compute>
struct Sum : Plain<Compute, add> {
  static Stored<Compute> finish(Stored<Compute> x, const ReduceEnding& ending) {
    return ending.divisor == 1 ? x : divided(x, ending.divisor);
  }
};

template <DType Compute>
struct WeightedSum : Plain<Compute, add> {
  using T = Stored<Compute>;

  template <class Layout>
  static void reduce(const Layout& terms, const ReduceBlock& block, T* out) {
    const T* weights = static_cast<const T*>(block.weights);
    terms.fold(out, add, [weights](T x, int, int i) { return multiply(x, weights[i]); });
  }
};

/// Finds the extreme value, and then the first term that equals it.
template <DType Compute, const auto& Extreme>
struct PositionOf {
  using T = Stored<Compute>;
  struct Partial {
    T value;
    Index position;
  };
  static constexpr DType result = i64;

  /// If there is a NaN then the extreme is one, so no number equals it.
  static bool matches(T x, T extreme) { return math::either(x == extreme, math::nc_isnan(x)); }

  template <class Layout>
  static void reduce(const Layout& terms, const ReduceBlock& block, Partial* out) {
    T extremes[Layout::most_outputs];
    int firsts[Layout::most_outputs];
    terms.fold(extremes, Extreme, itself);
    terms.fold(firsts, minimum, [&](T x, int output, int i) {
      return matches(x, extremes[output]) ? i : std::numeric_limits<int>::max();
    });
    for (int j = 0; j < terms.outputs; ++j) out[j] = {extremes[j], block.position + firsts[j] * block.position_step};
  }

  static Partial merge(Partial a, Partial b) {
    const T extreme = Extreme(a.value, b.value);
    return matches(a.value, extreme) && (!matches(b.value, extreme) || a.position < b.position) ? a : b;
  }

  static Index finish(Partial x, const ReduceEnding&) { return x.position; }
};

template <DType Compute>
struct Nonzeros {
  using T = Stored<Compute>;
  using Partial = Index;
  static constexpr DType result = i64;

  template <class Layout>
  static void reduce(const Layout& terms, const ReduceBlock&, Partial* out) {
    int counts[Layout::most_outputs];
    terms.fold(counts, add, [](T x, int, int) { return math::is_nonzero(x) ? 1 : 0; });
    for (int j = 0; j < terms.outputs; ++j) out[j] = counts[j];
  }
  static Partial merge(Partial a, Partial b) { return a + b; }
  static Index finish(Partial count, const ReduceEnding&) { return count; }
};

template <DType Compute>
struct All : Nonzeros<Compute> {
  static Index finish(Index count, const ReduceEnding& ending) { return count == ending.terms ? 1 : 0; }
};

/// Two passes in a block, and the update of Chan, Golub and LeVeque (1983) between blocks. The mean is kept as an
/// offset from the first term, so that its rounding error scales with the spread and not with the mean.
template <DType Compute>
struct Variance {
  using T = Stored<Compute>;
  struct Partial {
    T pivot;
    T offset;
    T squares;
    T count;
  };
  static constexpr DType result = Compute;

  template <class Layout>
  static void reduce(const Layout& terms, const ReduceBlock&, Partial* out) {
    const T* pivots = terms.data;
    const auto count = static_cast<T>(terms.length);
    T offsets[Layout::most_outputs];
    T squares[Layout::most_outputs];
    terms.fold(offsets, add, [pivots](T x, int output, int) { return x - pivots[output]; });
    for (int j = 0; j < terms.outputs; ++j) offsets[j] /= count;
    terms.fold(squares, add,
               [&](T x, int output, int) { return math::nc_square(x - pivots[output] - offsets[output]); });
    for (int j = 0; j < terms.outputs; ++j) out[j] = {pivots[j], offsets[j], squares[j], count};
  }

  static Partial merge(Partial a, Partial b) {
    const T gap = (b.pivot - a.pivot) + (b.offset - a.offset);
    const T count = a.count + b.count;
    const T shift = gap * (b.count / count);
    return {a.pivot, a.offset + shift, a.squares + b.squares + gap * shift * a.count, count};
  }

  static T finish(Partial x, const ReduceEnding& ending) {
    const double variance = x.squares / ending.divisor;
    return static_cast<T>(ending.square_root ? math::nc_sqrt(variance) : variance);
  }
};

template <DType Compute>
struct LogSumExp {
  using T = Stored<Compute>;
  struct Partial {
    T peak;
    T rest;  ///< The sum of `weight(term, peak)`, less the 1 of the peak itself, beside which small terms would be
             ///< lost.
  };
  static constexpr DType result = Compute;

  /// Two equal infinities have no difference.
  [[gnu::always_inline]] static T weight(T x, T peak) { return math::nc_exp(x == peak ? T{0} : x - peak); }

  template <class Layout>
  static void reduce(const Layout& terms, const ReduceBlock&, Partial* out) {
    T peaks[Layout::most_outputs];
    T sums[Layout::most_outputs];
    terms.fold(peaks, maximum, itself);
    T ties[Layout::most_outputs];
    terms.fold(sums, add, [&](T x, int output, int) { return x == peaks[output] ? T{0} : weight(x, peaks[output]); });
    terms.fold(ties, add, [&](T x, int output, int) { return x == peaks[output] ? T{1} : T{0}; });
    for (int j = 0; j < terms.outputs; ++j) out[j] = {peaks[j], sums[j] + (ties[j] - 1)};
  }

  static Partial merge(Partial a, Partial b) {
    const Partial& high = b.peak > a.peak ? b : a;
    const Partial& low = b.peak > a.peak ? a : b;
    return {maximum(a.peak, b.peak), high.rest + (low.rest + 1) * weight(low.peak, high.peak)};
  }

  static T finish(Partial x, const ReduceEnding&) { return x.peak + math::nc_log1p(x.rest); }
};

template <class Method>
struct LoopsOf {
  using T = typename Method::T;
  using Partial = typename Method::Partial;

  [[gnu::flatten]] static void rows(const ReduceBlock& block, void* partials) {
    for (int j = 0; j < block.outputs; ++j) {
      const Row<T> row{static_cast<const T*>(block.data) + j * block.stride, block.length};
      Method::reduce(row, block, static_cast<Partial*>(partials) + j);
    }
  }

  [[gnu::flatten]] static void columns(const ReduceBlock& block, void* partials) {
    const Columns<T> terms{static_cast<const T*>(block.data), block.stride, block.outputs, block.length};
    Method::reduce(terms, block, static_cast<Partial*>(partials));
  }

  static void merge(void* partials, const void* later, Index count) {
    auto* out = static_cast<Partial*>(partials);
    NUMCORE_INDEPENDENT
    for (Index j = 0; j < count; ++j) out[j] = Method::merge(out[j], static_cast<const Partial*>(later)[j]);
  }

  static void finish(const void* partials, const ReduceEnding& shared_ending, void* results, Index count) {
    const ReduceEnding ending = shared_ending;
    auto* out = static_cast<Stored<Method::result>*>(results);
    NUMCORE_INDEPENDENT
    for (Index j = 0; j < count; ++j) out[j] = Method::finish(static_cast<const Partial*>(partials)[j], ending);
  }

  static constexpr ReduceLoops loops{rows, columns, merge, finish, sizeof(Partial), Method::result};
};

template <template <DType> class Method, DType... Types>
consteval ByDType<ReduceLoops> loops_for() {
  return for_each_dtype<ReduceLoops>([]<DType Compute>() -> ReduceLoops {
    if constexpr (is_one_of<Compute, Types...>) return LoopsOf<Method<Compute>>::loops;
    return {};
  });
}

template <DType Compute>
using Product = Plain<Compute, multiply>;
template <DType Compute>
using Maximum = Plain<Compute, maximum>;
template <DType Compute>
using Minimum = Plain<Compute, minimum>;
template <DType Compute>
using ArgMax = PositionOf<Compute, greater_or_nan>;
template <DType Compute>
using ArgMin = PositionOf<Compute, less_or_nan>;

}  // namespace

// In the order of `Reducer`.
constinit const ReduceTable reduce_loops{
    loops_for<Sum, i64, f32, f64, c64, c128>(),
    loops_for<Product, i64, f32, f64, c64, c128>(),
    loops_for<Maximum, i32, u32, i64, u64, f32, f64>(),
    loops_for<Minimum, i32, u32, i64, u64, f32, f64>(),
    loops_for<ArgMax, i32, u32, i64, u64, f32, f64>(),
    loops_for<ArgMin, i32, u32, i64, u64, f32, f64>(),
    loops_for<Nonzeros, i32, u32, i64, u64, f32, f64, c64, c128>(),
    loops_for<All, i32, u32, i64, u64, f32, f64, c64, c128>(),
    loops_for<Variance, f32, f64>(),
    loops_for<LogSumExp, f32, f64>(),
};

constinit const ByDType<ReduceLoops> weighted_sum_loops = loops_for<WeightedSum, i32, i64, f32, f64, c64, c128>();

}  // namespace numcore::cpu::NUMCORE_ISA
