// Fourier transforms of as many pieces at once as a vector has lanes, so that no butterfly needs a shuffle.
//
// The pieces are read into a working space, with real and imaginary parts in separate vectors. A stage cuts each block
// there into `radix` blocks, in place (decimation in frequency), which leaves the terms in digit-reversed slots. A
// filter's second transform runs the same stages backward, which undoes that.

#include "backend/cpu/fourier_loops.hpp"
#include "backend/cpu/simd/target.hpp"

namespace numcore::cpu::NUMCORE_ISA {
namespace {

template <class real>
struct Butterflies {
  using i32 = std::int32_t;
  using Part [[gnu::vector_size(vector_bytes)]] = real;

  template <class Factor>
  FUNCTION Part multiply_add(Part a, Factor b, Part c) {
    return a * b + c;
  }

#include "math/butterflies.h"
};

/// Moves numbers between a strip and the lanes.
template <class T>
class Mover {
  using B = Butterflies<T>;
  using Point = typename B::Point;
  using Vector [[gnu::vector_size(vector_bytes)]] = T;
  using UnalignedVector [[gnu::vector_size(vector_bytes), gnu::aligned(alignof(T)), gnu::may_alias]] = T;
  static constexpr int lanes = vector_bytes / sizeof(T);
  using EachLane = std::make_integer_sequence<int, lanes>;
  /// How far ahead to ask for numbers that lie too far apart for the processor to foresee.
  static constexpr int lookahead = 16;

 public:
  Mover(const FourierStrip& strip, int pieces)
      : strip_(strip), pieces_(pieces), whole_(numbers_in(pieces - 1)), partial_(numbers_in(0)) {}

  /// Reads numbers `first` to `last` of each piece. Idle lanes get finite numbers, or copies of other lanes.
  void read(int first, int last, Point* points) const {
    const FourierStrip s = strip_;
    const int end = static_cast<int>(least<Index>(last, whole_));
    int j = first;
    if (s.has_imaginary && s.lane_stride == 0) {
      for (; j < end; ++j) *points++ = {*at(j) - Vector{}, at(j)[s.gap] - Vector{}};
    } else if (s.has_imaginary && s.lane_stride == 1 && pieces_ == lanes) {
      for (; j < end; ++j) *points++ = {load(at(j)), load(at(j) + s.gap)};
    } else if (s.gap == 1 && s.lane_stride == 2 && pieces_ == lanes) {
      for (; j < end; ++j) {
        prefetch<0>(j + lookahead);
        const Vector low = load(at(j));
        const Vector high = load(at(j) + lanes);
        *points++ = {unzip<0>(low, high, EachLane()), unzip<1>(low, high, EachLane())};
      }
    } else if (s.gap == 1 && s.stride == 2) {
      for (; j + lanes / 2 <= end; j += lanes / 2) {
        Vector rows[lanes];
        read_square(at(j), rows);
        UNROLL
        for (int i = 0; i < lanes; i += 2) *points++ = {rows[i], rows[i + 1]};
      }
    } else if (!s.has_imaginary && s.stride == 1) {
      for (; j + lanes <= end; j += lanes) {
        Vector rows[lanes];
        read_square(at(j), rows);
        UNROLL
        for (const Vector& row : rows) *points++ = {row, Vector{}};
      }
    }
    for (; j < last; ++j, ++points) {
      *points = Point();
      for (int lane = 0, count = lanes_with(j); lane < count; ++lane) {
        const T* number = at(j) + lane * s.lane_stride;
        points->re[lane] = *number;
        if (s.has_imaginary) points->im[lane] = number[s.gap];
      }
    }
  }

  void write(int first, int last, const Point* points) const {
    const FourierStrip s = strip_;
    const int end = static_cast<int>(least<Index>(last, whole_));
    int j = first;
    if (s.has_imaginary && s.lane_stride == 1 && pieces_ == lanes) {
      for (; j < end; ++j, ++points) {
        store(at(j), points->re);
        store(at(j) + s.gap, points->im);
      }
    } else if (s.gap == 1 && s.lane_stride == 2 && pieces_ == lanes) {
      for (; j < end; ++j, ++points) {
        prefetch<1>(j + lookahead);
        store(at(j), zip<0>(points->re, points->im, EachLane()));
        store(at(j) + lanes, zip<1>(points->re, points->im, EachLane()));
      }
    } else if (s.gap == 1 && s.stride == 2) {
      for (; j + lanes / 2 <= end; j += lanes / 2) {
        Vector rows[lanes];
        UNROLL
        for (int i = 0; i < lanes; i += 2, ++points) {
          rows[i] = points->re;
          rows[i + 1] = points->im;
        }
        transpose(rows);
        T* const corner = at(j);
        UNROLL
        for (int lane = 0; lane < lanes; ++lane) {
          if (lane < pieces_) store(corner + lane * s.lane_stride, rows[lane]);
        }
      }
    }
    for (; j < last; ++j, ++points) {
      for (int lane = 0, count = lanes_with(j); lane < count; ++lane) {
        T* number = at(j) + lane * s.lane_stride;
        *number = points->re[lane];
        if (s.has_imaginary) number[s.gap] = points->im[lane];
      }
    }
  }

  /// The numbers from this one on are in no lane.
  [[nodiscard]] Index end() const { return partial_; }

 private:
  [[nodiscard]] Index numbers_in(int lane) const {
    const Index room = strip_.room - lane * strip_.lane_step;
    return room > 0 ? (room + strip_.step - 1) / strip_.step : 0;
  }

  [[nodiscard]] int lanes_with(int j) const {
    if (j < whole_) return pieces_;
    if (j >= partial_) return 0;
    return static_cast<int>((strip_.room - j * strip_.step + strip_.lane_step - 1) / strip_.lane_step);
  }

  [[nodiscard]] T* at(int j) const { return static_cast<T*>(strip_.data) + (strip_.first + j * strip_.stride); }

  template <int ForWriting>
  void prefetch(int j) const {
    if (j >= whole_) return;
    const auto* bytes = reinterpret_cast<const char*>(at(j));
    UNROLL
    for (int line = 0; line < 2 * vector_bytes; line += 64) __builtin_prefetch(bytes + line, ForWriting, 2);
  }

  FUNCTION Vector load(const T* from) { return *reinterpret_cast<const UnalignedVector*>(from); }
  FUNCTION void store(T* to, Vector value) { *reinterpret_cast<UnalignedVector*>(to) = value; }

  /// The lanes of one half of `a` and `b`, in turn.
  template <int Half, int... Lane>
  FUNCTION Vector zip(Vector a, Vector b, std::integer_sequence<int, Lane...> /*lanes*/) {
    return __builtin_shufflevector(a, b, (Half * lanes / 2 + Lane / 2 + Lane % 2 * lanes)...);
  }

  /// The even or the odd lanes of `a`, and then of `b`.
  template <int Parity, int... Lane>
  FUNCTION Vector unzip(Vector a, Vector b, std::integer_sequence<int, Lane...> /*lanes*/) {
    return __builtin_shufflevector(a, b, (2 * Lane + Parity)...);
  }

  FUNCTION void transpose(Vector (&rows)[lanes]) {
    UNROLL
    for (int round = 1; round < lanes; round *= 2) {
      Vector zipped[lanes];
      UNROLL
      for (int i = 0; i < lanes / 2; ++i) {
        zipped[2 * i] = zip<0>(rows[i], rows[i + lanes / 2], EachLane());
        zipped[2 * i + 1] = zip<1>(rows[i], rows[i + lanes / 2], EachLane());
      }
      UNROLL
      for (int i = 0; i < lanes; ++i) rows[i] = zipped[i];
    }
  }

  /// A vector from each piece, transposed.
  [[gnu::always_inline]] void read_square(const T* corner, Vector (&rows)[lanes]) const {
    UNROLL
    for (int lane = 0; lane < lanes; ++lane) rows[lane] = load(corner + least(lane, pieces_ - 1) * strip_.lane_stride);
    transpose(rows);
  }

  const FourierStrip& strip_;
  int pieces_;
  Index whole_;    ///< How many numbers all of the pieces have,
  Index partial_;  ///< and how many the first has.
};

/// The transform of one tile.
template <class T>
class Transform {
  using B = Butterflies<T>;
  using Point = typename B::Point;
  using Vector [[gnu::vector_size(vector_bytes)]] = T;
  /// How many numbers pass through the tables and the conversions together.
  static constexpr int chunk = 32;

 public:
  static void run(const FourierPlan& plan, const FourierTile& tile, void* space) {
    const Transform transform(plan, tile, static_cast<Point*>(space));
    transform.read_source();
    if (plan.source_folds != nullptr) transform.fold_source();
    transform.run_stages<false>();
    if (tile.filter.data != nullptr) {
      transform.apply_filter();
      transform.run_stages<true>();
    }
    if (plan.out_folds != nullptr) transform.fold_out();
    transform.write_out(tile.filter.data != nullptr ? plan.number_slots : plan.term_slots);
  }

 private:
  Transform(const FourierPlan& plan, const FourierTile& tile, Point* space) : plan_(plan), tile_(tile), space_(space) {}

  FUNCTION Point entry_of(const void* table, Index index) {
    const T* parts = static_cast<const T*>(table) + 2 * index;
    return {parts[0] - Vector{}, parts[1] - Vector{}};
  }

  /// The butterflies of consecutive blocks of `Radix * span` numbers.
  struct Stage {
    Point* points;
    int blocks;
    int span;
    int distance;  ///< Between the slots of a butterfly's points.
    const void* roots;
    int root_step;
  };

  template <int Radix, bool Back>
  static void run_stage(const Stage& shared) {
    const Stage stage = shared;
    for (int block = 0; block < stage.blocks; ++block) {
      for (int j = 0; j < stage.span; ++j) {
        Point* const points = stage.points + block * Radix * stage.span + j;
        typename B::Points v{};
        const auto twist = [&] {
          UNROLL
          for (int r = 1; r < Radix; ++r) v.at[r] = B::times(v.at[r], entry_of(stage.roots, r * j * stage.root_step));
        };
        UNROLL
        for (int r = 0; r < Radix; ++r) v.at[r] = points[r * stage.distance];
        if (Back && j > 0) twist();
        B::butterfly(v, Radix);
        if (!Back && j > 0) twist();
        UNROLL
        for (int r = 0; r < Radix; ++r) points[r * stage.distance] = v.at[r];
      }
    }
  }

  template <bool Back, int... Less>
  static void run_stage(int radix, const Stage& stage, std::integer_sequence<int, Less...> /*radices*/) {
    static constexpr void (*by_radix[])(const Stage&){run_stage<Less + 1, Back>...};
    by_radix[radix - 1](stage);
  }

  /// Each part that the first stage leaves goes through all the others at once, while it is in the nearest cache.
  template <bool Back>
  void run_stages() const {
    constexpr auto each_radix = std::make_integer_sequence<int, Fourier::largest_radix>();
    const int parts = plan_.radices[0];
    const int part_length = plan_.length / parts;
    const Stage first{space_, 1, part_length, part_length + plan_.padding, plan_.roots, 1};
    Stage later[FourierPlan::most_stages];
    for (int stage = 1, blocks = 1; stage < plan_.stages; blocks *= plan_.radices[stage++]) {
      const int span = part_length / (blocks * plan_.radices[stage]);
      later[stage] = {nullptr, blocks, span, span, plan_.roots, parts * blocks};
    }
    if (!Back) run_stage<Back>(parts, first, each_radix);
    for (int part = 0; part < parts; ++part) {
      for (int step = 1; step < plan_.stages; ++step) {
        const int stage = Back ? plan_.stages - step : step;
        later[stage].points = space_ + part * first.distance;
        run_stage<Back>(plan_.radices[stage], later[stage], each_radix);
      }
    }
    if (Back) run_stage<Back>(parts, first, each_radix);
  }

  void read_source() const {
    const Mover<T> source(tile_.source, tile_.pieces);
    const Mover<T> before(tile_.before, tile_.pieces);
    const int length = plan_.length + (plan_.source_folds != nullptr ? 1 : 0);
    // Padding comes only after whole chunks, so the slots of one are consecutive.
    for (int first = 0; first < length; first += chunk) {
      const int count = least(chunk, length - first);
      Point* const points = space_ + plan_.number_slots[first];
      source.read(first, first + count, points);
      if (first >= source.end()) continue;
      if (plan_.conjugates_source) {
        for (int j = 0; j < count; ++j) points[j].im = -points[j].im;
      }
      if (tile_.before.data == nullptr) continue;
      Point factors[chunk];
      before.read(first, first + count, factors);
      for (int j = 0; j < count; ++j) points[j] = B::times(points[j], factors[j]);
    }
  }

  void fold(const std::uint16_t* slots, const void* factors) const {
    for (int k = 0; 2 * k <= plan_.length; ++k) {
      Point low = space_[slots[k]];
      Point high = space_[slots[plan_.length - k]];
      B::fold_terms(low, high, entry_of(factors, k));
      space_[slots[plan_.length - k]] = high;
      space_[slots[k]] = low;
    }
  }

  void fold_source() const {
    space_[0].im = space_[plan_.number_slots[plan_.length]].im = Vector{};
    fold(plan_.number_slots, plan_.source_folds);
  }

  void fold_out() const {
    space_[plan_.term_slots[plan_.length]] = space_[0];
    fold(plan_.term_slots, plan_.out_folds);
  }

  void apply_filter() const {
    const Mover<T> filter(tile_.filter, tile_.pieces);
    for (int first = 0; first < plan_.length; first += chunk) {
      const int count = least(chunk, plan_.length - first);
      Point factors[chunk];
      filter.read(first, first + count, factors);
      for (int k = 0; k < count; ++k) {
        Point& term = space_[plan_.term_slots[first + k]];
        term = B::conjugate(B::times(term, factors[k]));
      }
    }
  }

  /// The twiddle of term `k` in each lane.
  [[nodiscard]] Point twiddle_of(int k) const {
    const T* fine = static_cast<const T*>(plan_.twiddles);
    const Index fine_count = Index{1} << plan_.fine_bits;
    Point low{};
    Point high{};
    if (tile_.exponent_step == 0) {
      low = entry_of(fine, k * tile_.exponent & (fine_count - 1));
      high = entry_of(fine, fine_count + (k * tile_.exponent >> plan_.fine_bits));
    }
    for (int lane = 0; tile_.exponent_step != 0 && lane < tile_.pieces; ++lane) {
      const Index exponent = k * (tile_.exponent + lane * tile_.exponent_step);
      const T* low_entry = fine + 2 * (exponent & (fine_count - 1));
      const T* high_entry = fine + 2 * (fine_count + (exponent >> plan_.fine_bits));
      low.re[lane] = low_entry[0];
      low.im[lane] = low_entry[1];
      high.re[lane] = high_entry[0];
      high.im[lane] = high_entry[1];
    }
    return B::plus(high, B::times(high, low));
  }

  void write_out(const std::uint16_t* slots) const {
    const Mover<T> out(tile_.out, tile_.pieces);
    const Mover<T> after(tile_.after, tile_.pieces);
    const int length = static_cast<int>(least<Index>(plan_.length + (plan_.out_folds != nullptr ? 1 : 0), out.end()));
    const T scale = static_cast<T>(plan_.scale);
    const T imaginary_scale = plan_.conjugates_out ? -scale : scale;

    // Looking a twiddle up takes a load for each lane, so most are products of a few.
    Point twiddles[chunk];
    if (plan_.twiddles != nullptr) {
      twiddles[0] = twiddle_of(0);
      for (int high = 1; high < least(chunk, length); high *= 2) {
        twiddles[high] = twiddle_of(high);
        for (int k = 1; k < high; ++k) twiddles[high + k] = B::times(twiddles[k], twiddles[high]);
      }
    }

    for (int first = 0; first < length; first += chunk) {
      const int count = least(chunk, length - first);
      Point terms[chunk];
      for (int k = 0; k < count; ++k) {
        const Point& term = space_[slots[first + k]];
        terms[k] = {term.re * scale, term.im * imaginary_scale};
      }
      // The conjugate is already taken, so it applies to the factors too.
      if (plan_.twiddles != nullptr) {
        const Point base = twiddle_of(first);
        for (int k = 0; k < count; ++k) terms[k] = B::times(terms[k], oriented(B::times(base, twiddles[k])));
      }
      if (tile_.after.data != nullptr) {
        Point factors[chunk];
        after.read(first, first + count, factors);
        for (int k = 0; k < count; ++k) terms[k] = B::times(terms[k], oriented(B::conjugate(factors[k])));
      }
      out.write(first, first + count, terms);
    }
  }

  [[nodiscard]] Point oriented(Point z) const { return plan_.conjugates_out ? B::conjugate(z) : z; }

  const FourierPlan& plan_;
  const FourierTile& tile_;
  Point* space_;
};

}  // namespace

constinit const FourierLoops fourier_loops{for_each_dtype<FourierLoop>([]<DType Part>() -> FourierLoop {
  if constexpr (is_one_of<Part, f32, f64>) return {Transform<Stored<Part>>::run, vector_bytes / sizeof(Stored<Part>)};
  return {};
})};

}  // namespace numcore::cpu::NUMCORE_ISA
