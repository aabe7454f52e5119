// The inner loops of convolutions and attention, but for their products, which are gemm.cpp's.

#include <limits>

#include "backend/cpu/layer_loops.hpp"
#include "backend/cpu/simd/fold.hpp"
#include "backend/cpu/simd/rows.hpp"
#include "backend/cpu/simd/target.hpp"

namespace numcore::cpu::NUMCORE_ISA {
namespace {

template <class T>
struct Convolutions {
  static constexpr int lanes = vector_bytes / sizeof(T);
  using Bits = std::conditional_t<sizeof(T) == 4, std::int32_t, std::int64_t>;
  using Vector [[gnu::vector_size(vector_bytes), gnu::aligned(alignof(T)), gnu::may_alias]] = Bits;

  /// The first taps of a vector of pixels.
  struct Windows {
    Index y[lanes];
    Index x[lanes];
    Index offsets[lanes];
    Bits exists[lanes];
    bool are_adjacent;  ///< Whether they follow each other, in a channel that has no gaps.
  };

  static void find_windows(const WindowBlock& block, Index column, Windows& windows) {
    const auto &down = block.down, &across = block.across;
    Index y = (block.first_column + column) / across.outputs;
    Index x = (block.first_column + column) % across.outputs;
    windows.are_adjacent = across.source_stride == 1 && (down.source_stride == across.extent || down.extent == 1);
    for (int j = 0; j < lanes; ++j) {
      const bool exists = column + j < block.columns;
      windows.y[j] = y * down.stride - down.padding;
      windows.x[j] = x * across.stride - across.padding;
      windows.offsets[j] = windows.y[j] * down.source_stride + windows.x[j] * across.source_stride;
      windows.exists[j] = exists ? -1 : 0;
      windows.are_adjacent &= !exists || windows.offsets[j] == windows.offsets[0] + j;
      if (++x == across.outputs) {
        x = 0;
        ++y;
      }
    }
  }

  static void pack_tap(const WindowBlock& block, const Windows& windows, Index tap_down, Index tap_across,
                       const Bits* channel, Index channels, Bits* out) {
    const auto &down = block.down, &across = block.across;
    const Index y = tap_down * down.dilation;
    const Index x = tap_across * across.dilation;
    const Index reach = y * down.source_stride + x * across.source_stride;
    const Index channel_stride = block.channel_stride;
    const Index out_stride = down.taps * across.taps * block.panel_width;
    const auto is_within = [](Index position, Index extent) {
      return static_cast<std::uint64_t>(position) < static_cast<std::uint64_t>(extent) ? Bits{-1} : Bits{0};
    };
    Bits inside[lanes];
    NUMCORE_INDEPENDENT
    for (int j = 0; j < lanes; ++j) {
      inside[j] =
          windows.exists[j] & is_within(windows.y[j] + y, down.extent) & is_within(windows.x[j] + x, across.extent);
    }

    const Index first = windows.offsets[0] + reach;
    if (windows.are_adjacent && first >= 0 && first + lanes <= down.extent * across.extent) {
      const Vector mask = *reinterpret_cast<const Vector*>(inside);
      for (Index i = 0; i < channels; ++i) {
        *reinterpret_cast<Vector*>(out + i * out_stride) =
            *reinterpret_cast<const Vector*>(channel + i * channel_stride + first) & mask;
      }
      return;
    }
    Index offsets[lanes];
    for (int j = 0; j < lanes; ++j) offsets[j] = inside[j] != 0 ? windows.offsets[j] + reach : 0;
    for (Index i = 0; i < channels; ++i) {
      const T* from = reinterpret_cast<const T*>(channel) + i * channel_stride;
      T* to = reinterpret_cast<T*>(out) + i * out_stride;
      UNROLL
      for (int j = 0; j < lanes; ++j)
        to[j] = __builtin_bit_cast(T, __builtin_bit_cast(Bits, from[offsets[j]]) & inside[j]);
    }
  }

  /// Where a vector of pixels finds a tap is worked out once for all the channels.
  static void pack_windows(const WindowBlock& block, void* panels) {
    const Index width = block.panel_width;
    const Index taps = block.down.taps * block.across.taps;
    const Index first_channel = block.first_row / taps;
    const Index first_down = block.first_row % taps / block.across.taps;
    const Index first_across = block.first_row % block.across.taps;
    const Index whole_channels = block.rows / taps;
    const Index further_taps = block.rows % taps;
    for (Index column = 0; column < block.columns; column += lanes) {
      Windows windows;
      find_windows(block, column, windows);
      Bits* out = static_cast<Bits*>(panels) + column / width * width * block.rows + column % width;
      const Bits* channel = static_cast<const Bits*>(block.source) + first_channel * block.channel_stride;
      Index down = first_down;
      Index across = first_across;
      for (Index row = 0; row < least(taps, block.rows); ++row) {
        pack_tap(block, windows, down, across, channel, whole_channels + (row < further_taps ? 1 : 0),
                 out + row * width);
        if (++across < block.across.taps) continue;
        across = 0;
        if (++down < block.down.taps) continue;
        down = 0;
        channel += block.channel_stride;
      }
    }
  }

  static void sum_taps(const TapSums& job) {
    using Reals [[gnu::vector_size(vector_bytes), gnu::aligned(alignof(T)), gnu::may_alias]] = T;
    constexpr int vectors = least(tap_run / lanes, Index{8});
    const auto [source, offsets, weights, taps, bias, out, count] = job;
    for (Index start = 0; start < count; start += vectors * lanes) {
      Reals sums[vectors] = {};
      for (Index tap = 0; tap < taps; ++tap) {
        const auto* values = reinterpret_cast<const Reals*>(static_cast<const T*>(source) + offsets[tap] + start);
        UNROLL
        for (int j = 0; j < vectors; ++j) sums[j] += static_cast<const T*>(weights)[tap] * values[j];
      }
      UNROLL
      for (int j = 0; j < vectors; ++j) {
        reinterpret_cast<Reals*>(static_cast<T*>(out) + start)[j] = sums[j] + *static_cast<const T*>(bias);
      }
    }
  }

  static void dot_planes(const PlaneDot& dot, void* sum) {
    const auto add = [](T x, T y) { return x + y; };
    alignas(vector_bytes) T sums[widest_plane_dot];
    const auto sum_columns = [&](auto step) {
      fold_down(sums, dot.rows, dot.columns, add,
                [step, a = static_cast<const T*>(dot.a), b = static_cast<const T*>(dot.b), a_stride = dot.a_stride,
                 b_stride = dot.b_stride](int i, int j) { return a[i * a_stride + j] * b[i * b_stride + j * step]; });
    };
    dot.b_step == 1 ? sum_columns(std::integral_constant<Index, 1>()) : sum_columns(dot.b_step);
    Row<T>{sums, dot.columns}.fold(static_cast<T*>(sum), add, [](T value, int, int) { return value; });
  }
};

/// A maximum may drop a NaN, which reaches the result through its own weight.
template <class T>
struct Attentions {
  static constexpr T no_score = -std::numeric_limits<T>::infinity();

  /// While all scores are masked they must not be measured from their maximum, or their weights would be NaN.
  [[gnu::always_inline]] static T base_of(T peak) { return peak == no_score ? 0 : peak; }

  static T* row_of(const PartialAttention& partial, Index row) {
    return static_cast<T*>(partial.data) + row * partial.stride;
  }
  static T* peaks_of(const PartialAttention& partial) { return row_of(partial, partial.value_width); }
  static T* totals_of(const PartialAttention& partial) { return row_of(partial, partial.value_width + 1); }

  /// Calls `body(offset, query)` for each element of `rows` rows, along whichever axis is contiguous.
  template <class Body>
  [[gnu::always_inline]] static void for_each(Index rows, Index stride, Index queries, Body body) {
    if (stride == 1) {
      NUMCORE_INDEPENDENT
      for (Index i = 0; i < rows; ++i) body(i, 0);
      return;
    }
    for (Index i = 0; i < rows; ++i) {
      NUMCORE_INDEPENDENT
      for (Index j = 0; j < queries; ++j) body(i * stride + j, j);
    }
  }

  /// Combines each query's column of a block into `out`.
  template <class Combine>
  [[gnu::always_inline]] static void fold(const ScoreBlock& block, Index queries, T* out, Combine combine) {
    const auto* scores = static_cast<const T*>(block.scores);
    const auto keys = static_cast<int>(block.keys);
    const auto term = [](T score, int, int) { return score; };
    if (block.stride == 1) return Row<T>{scores, keys}.fold(out, combine, term);
    Columns<T>{scores, block.stride, static_cast<int>(queries), keys}.fold(out, combine, term);
  }

  static void start(const PartialAttention& partial) {
    T* sums = row_of(partial, 0);
    for (Index i = 0; i < (partial.value_width + 2) * partial.stride; ++i) sums[i] = 0;
    for (Index j = 0; j < partial.stride; ++j) peaks_of(partial)[j] = no_score;
  }

  static void scale_and_mask(const ScoreBlock& block, Index queries) {
    T* scores = static_cast<T*>(block.scores);
    const T* mask = static_cast<const T*>(block.mask);
    const auto scale = static_cast<T>(block.scale);
    const auto each = [&](auto body) { for_each(block.keys, block.stride, queries, body); };
    if (mask == nullptr) {
      each([=](Index at, Index) { scores[at] *= scale; });
    } else if (block.mask_hides) {
      each([=](Index at, Index) {
        const T scaled = scores[at] * scale;
        scores[at] = mask[at] != 0 ? scaled : no_score;
      });
    } else {
      each([=](Index at, Index) { scores[at] = scores[at] * scale + mask[at]; });
    }
    for (Index key = block.diagonal < 0 ? 0 : block.diagonal + 1; key < block.keys; ++key) {
      for (Index j = 0; j < least(key - block.diagonal, queries); ++j) scores[key * block.stride + j] = no_score;
    }
  }

  static void weigh(const ScoreBlock& block, const PartialAttention& partial) {
    const Index queries = partial.queries;
    T* scores = static_cast<T*>(block.scores);
    T* sums = row_of(partial, 0);
    T* peaks = peaks_of(partial);
    T* totals = totals_of(partial);
    scale_and_mask(block, queries);

    T bases[query_block];
    T decays[query_block];
    fold(block, queries, bases, [](T a, T b) { return a > b ? a : b; });
    NUMCORE_INDEPENDENT
    for (Index j = 0; j < queries; ++j) {
      const T peak = bases[j] > peaks[j] ? bases[j] : peaks[j];
      bases[j] = base_of(peak);
      decays[j] = weight_of(peaks[j] - bases[j]);
      peaks[j] = peak;
    }
    for_each(block.keys, block.stride, queries,
             [&](Index at, Index j) { scores[at] = weight_of(scores[at] - bases[j]); });
    for_each(partial.value_width, partial.stride, queries, [&](Index at, Index j) { sums[at] *= decays[j]; });

    T added[query_block];
    fold(block, queries, added, [](T a, T b) { return a + b; });
    for (Index j = 0; j < queries; ++j) totals[j] = totals[j] * decays[j] + added[j];
  }

  static void merge(const PartialAttention& partial, const void* later) {
    const T* later_sums = static_cast<const T*>(later);
    const T* later_peaks = later_sums + partial.value_width * partial.stride;
    T* sums = row_of(partial, 0);
    T* peaks = peaks_of(partial);
    T decays[query_block];
    T later_decays[query_block];
    for (Index j = 0; j < partial.queries; ++j) {
      const T peak = later_peaks[j] > peaks[j] ? later_peaks[j] : peaks[j];
      decays[j] = weight_of(peaks[j] - base_of(peak));
      later_decays[j] = weight_of(later_peaks[j] - base_of(peak));
      peaks[j] = peak;
      totals_of(partial)[j] = totals_of(partial)[j] * decays[j] + later_peaks[partial.stride + j] * later_decays[j];
    }
    for_each(partial.value_width, partial.stride, partial.queries,
             [&](Index at, Index j) { sums[at] = sums[at] * decays[j] + later_sums[at] * later_decays[j]; });
  }

  static void finish(const PartialAttention& partial) {
    T* sums = row_of(partial, 0);
    const T* totals = totals_of(partial);
    for_each(partial.value_width, partial.stride, partial.queries, [=](Index at, Index j) {
      const T mean = sums[at] / totals[j];
      sums[at] = totals[j] != 0 ? mean : 0;
    });
  }

  static void score(const DenseRows& keys, const void* query, void* scores) {
    const T* factors = static_cast<const T*>(query);
    for (Index i = 0; i < keys.rows; ++i) {
      const Row<T> key{static_cast<const T*>(keys.data) + i * keys.stride, static_cast<int>(keys.columns)};
      key.fold(
          static_cast<T*>(scores) + i, [](T a, T b) { return a + b; },
          [factors](T element, int, int at) { return element * factors[at]; });
    }
  }

  static void add_values(const DenseRows& values, const void* weights, void* terms, void* sums) {
    const T* factors = static_cast<const T*>(weights);
    const Columns<T> columns{static_cast<const T*>(values.data), values.stride, static_cast<int>(values.columns),
                             static_cast<int>(values.rows)};
    columns.fold(
        static_cast<T*>(terms), [](T a, T b) { return a + b; },
        [factors](T element, int, int at) { return element * factors[at]; });
    NUMCORE_INDEPENDENT
    for (Index j = 0; j < values.columns; ++j) static_cast<T*>(sums)[j] += static_cast<const T*>(terms)[j];
  }
};

constexpr auto convolution_loops = []<DType Compute>() -> ConvolutionLoops {
  if constexpr (is_one_of<Compute, f32, f64>) {
    using Of = Convolutions<Stored<Compute>>;
    return {Of::pack_windows, Of::sum_taps, Of::dot_planes};
  }
  return {};
};

constexpr auto attention_loops = []<DType Compute>() -> AttentionLoops {
  if constexpr (is_one_of<Compute, f32, f64>) {
    using Of = Attentions<Stored<Compute>>;
    return {Of::start, Of::weigh, Of::merge, Of::finish, Of::score, Of::add_values};
  }
  return {};
};

}  // namespace

constinit const LayerLoops layer_loops{for_each_dtype<ConvolutionLoops>(convolution_loops),
                                       for_each_dtype<AttentionLoops>(attention_loops), vector_bytes};

}  // namespace numcore::cpu::NUMCORE_ISA
