// Running sums and products. A sum carries its rounding error along, so that its accuracy does not fall with length.

#include "backend/cpu/simd/target.hpp"

namespace numcore::cpu::NUMCORE_ISA {
namespace {

template <class T>
struct RunningProduct {
  /// Each term waits for the one before: a product of later terms alone could overflow.
  static constexpr int group = 1;

  static T combine(T a, T b) { return math::nc_multiply(a, b); }
  static T result(T total, T, T recent) { return combine(total, recent); }
  static void advance(T& total, T&, T recent) { total = combine(total, recent); }
};

template <class T>
struct RunningSum {
  /// So many terms are added up apart from the total. Groups do not wait for each other, and share its cost.
  static constexpr int group = std::is_integral_v<T> ? 1 : 8;

  static T combine(T a, T b) { return math::nc_add(a, b); }

  static T result(T total, T error, T recent) {
    return combine(total, std::is_integral_v<T> ? recent : combine(error, recent));
  }

  static void advance(T& total, T& error, T recent) {
    if constexpr (Complex<T>) {
      RunningSum<decltype(T::re)>::advance(total.re, error.re, recent.re);
      RunningSum<decltype(T::im)>::advance(total.im, error.im, recent.im);
    } else if constexpr (std::is_integral_v<T>) {
      total = combine(total, recent);
    } else {
      // Kahan's summation (1965), with an exact sum. Once the total is not finite, its error means nothing.
      const auto sum = math::exact_sum(total, error + recent);
      total = sum.high;
      error = math::is_nan(sum.low) ? T{0} : sum.low;
    }
  }
};

template <class Running, class T>
void scan_rows(const ScanBlock& block) {
  constexpr int group = Running::group;
  const Index length = block.length;
  for (Index line = 0; line < block.lines; ++line) {
    const T* source = static_cast<const T*>(block.source) + line * block.source_stride;
    T* out = static_cast<T*>(block.out) + line * block.out_stride;
    T total = block.continues ? static_cast<T*>(block.totals)[line] : source[0];
    T error = block.continues ? static_cast<T*>(block.errors)[line] : T{};
    const auto scan_group = [&](Index start, Index count) {
      T recent = source[start];
      out[start] = Running::result(total, error, recent);
      for (Index i = 1; i < count; ++i) {
        recent = Running::combine(recent, source[start + i]);
        out[start + i] = Running::result(total, error, recent);
      }
      Running::advance(total, error, recent);
    };

    Index done = 0;
    if (!block.continues) out[done++] = total;
    for (; done + group <= length; done += group) scan_group(done, group);
    if (done < length) scan_group(done, length - done);
    static_cast<T*>(block.totals)[line] = total;
    static_cast<T*>(block.errors)[line] = error;
  }
}

template <class Running, class T>
void scan_columns(const ScanBlock& block) {
  T* totals = static_cast<T*>(block.totals);
  T* errors = static_cast<T*>(block.errors);
  const Index lines = block.lines;
  for (Index i = 0; i < block.length; ++i) {
    const T* source = static_cast<const T*>(block.source) + i * block.source_stride;
    T* out = static_cast<T*>(block.out) + i * block.out_stride;
    if (i == 0 && !block.continues) {
      NUMCORE_INDEPENDENT
      for (Index j = 0; j < lines; ++j) {
        out[j] = totals[j] = source[j];
        errors[j] = T{};
      }
      continue;
    }
    NUMCORE_INDEPENDENT
    for (Index j = 0; j < lines; ++j) {
      Running::advance(totals[j], errors[j], source[j]);
      out[j] = totals[j];
    }
  }
}

template <template <class> class Running>
consteval ByDType<ScanLoops> loops_for() {
  return for_each_dtype<ScanLoops>([]<DType Compute>() -> ScanLoops {
    using T = Stored<Compute>;
    if constexpr (is_one_of<Compute, i64, f32, f64, c64, c128>) {
      return {scan_rows<Running<T>, T>, scan_columns<Running<T>, T>};
    }
    return {};
  });
}

}  // namespace

constinit const ByDType<ScanLoops> running_sum_loops = loops_for<RunningSum>();
constinit const ByDType<ScanLoops> running_product_loops = loops_for<RunningProduct>();

}  // namespace numcore::cpu::NUMCORE_ISA
