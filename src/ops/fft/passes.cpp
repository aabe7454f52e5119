#include "ops/fft/passes.hpp"

#include <algorithm>
#include <bit>
#include <limits>

#include "backend/fourier_primitives.hpp"
#include "backend/loop_nest.hpp"
#include "core/arithmetic.hpp"
#include "numcore/elementwise.hpp"
#include "numcore/shape.hpp"
#include "ops/apply.hpp"
#include "ops/dtypes.hpp"
#include "ops/fft/tables.hpp"

namespace numcore::fft {
namespace {

static_assert(2 * longest_transform <= Fourier::longest_line);

/// Whether `n` has only the prime factors that a pass takes.
bool is_smooth(std::int64_t n) {
  for (const std::int64_t prime : {2, 3, 5, 7, 11, 13}) {
    while (n % prime == 0) n /= prime;
  }
  return n == 1;
}

/// The least length from `n` that is nearly a power of two, which is at most a sixth longer.
std::int64_t quick_length_from(std::int64_t n) {
  std::int64_t least = std::numeric_limits<std::int64_t>::max();
  for (const std::int64_t odd : {1, 3, 5, 7, 9}) {
    least =
        std::min(least, odd * static_cast<std::int64_t>(std::bit_ceil(static_cast<std::uint64_t>(ceil_div(n, odd)))));
  }
  return least;
}

/// The length of each pass's pieces, for lines of a smooth length that are laid out like those of `out`.
Dims pieces_of(std::int64_t length, const Tensor& out, int axis) {
  const std::int64_t lines = out.size() / out.shape()[axis];
  if (out.device().kind() == DeviceKind::cpu) {
    // Each SIMD lane takes a piece, so a few lines are cut into many.
    const bool fills_lanes = lines >= 8 || length <= 256;
    return even_factors(length,
                        fills_lanes ? Fourier::longest_cpu_piece : std::min(Fourier::longest_cpu_piece, length - 1));
  }
  // Pieces that are strided in memory go at least four to a workgroup, so that their accesses fill a sector.
  constexpr std::int64_t longest_strided = 1024;
  const bool is_dense = out.strides()[axis] == 1;
  const bool fits = length * element_bytes(complex_type(out.dtype())) <= Fourier::gpu_piece_bytes;
  return even_factors(length, is_dense && fits ? length : longest_strided);
}

struct Lines {
  Tensor source;
  Tensor out;
};

/// Both tensors with the two batch axes that a `Fourier` has. A source whose others do not merge into two is copied.
Lines lines_of(const Tensor& source, const Tensor& out, int axis) {
  LoopNest<2> batch;
  for (int i = 0; i < out.rank(); ++i) {
    if (i != axis) batch.add_inner(out.shape()[i], {source.strides()[i], out.strides()[i]});
  }
  if (batch.rank() > 2) return lines_of(source.clone(), out, axis);
  const auto outer = batch.rank() == 2 ? batch.loops()[0] : LoopNest<2>::Loop{1, {}};
  const auto view = [&](const Tensor& x, std::size_t operand) {
    return strided_view(x, {outer.extent, batch.inner().extent, x.shape()[axis]},
                        {outer.strides[operand], batch.inner().strides[operand], x.strides()[axis]});
  };
  return {view(source, 0), view(out, 1)};
}

/// What a transform has beside its passes.
struct Extras {
  Tensor chirp = {};
  Tensor filter = {};
  Tensor folds = {};
};

/// Transforms lines of a smooth `length`. With a filter it does so twice, and the two share a pass.
void run_passes(const Passes& whole, std::int64_t length, const Extras& extras) {
  const DType dtype = complex_type(whole.out.dtype());
  const Tables tables(dtype, whole.out.device());
  const Dims pieces = pieces_of(length, whole.out, whole.axis);
  const Tensor twiddles = pieces.size() > 1 ? tables.twiddles(length) : Tensor();
  const int count = extras.filter.defined() ? 2 * pieces.size() - 1 : pieces.size();
  Shape between = whole.out.shape();
  between[whole.axis] = length;

  Tensor source = whole.source;
  std::int64_t done = 1;
  for (int pass = 0; pass < count; ++pass) {
    const bool is_first = pass == 0;
    const bool is_last = pass == count - 1;
    const bool filters = extras.filter.defined() && pass == pieces.size() - 1;
    if (filters) done = 1;
    const Tensor roots = tables.roots(pieces[pass % pieces.size()]);
    const Tensor out = is_last ? whole.out : new_tensor(whole.operation, between, dtype, whole.out.device());
    const Lines lines = lines_of(source, out, whole.axis);
    // An inverse is the conjugate of the transform of the conjugate, and a filter has left one conjugate more.
    apply(Fourier{.source = lines.source,
                  .out = lines.out,
                  .roots = roots,
                  .length = length,
                  .done = done,
                  .twiddles = is_last ? nullptr : &twiddles,
                  .in_pairs = whole.in_pairs,
                  .conjugates_source = is_first && whole.is_inverse,
                  .before = is_first ? or_null(extras.chirp) : nullptr,
                  .filter = filters ? &extras.filter : nullptr,
                  .after = is_last ? or_null(extras.chirp) : nullptr,
                  .scale = is_last ? whole.scale : 1,
                  .conjugates_out = is_last && whole.is_inverse != extras.filter.defined(),
                  .folds = or_null(extras.folds)});
    done *= roots.size();
    source = out;
  }
}

/// Bluestein's algorithm (1970): as 2jk = j^2 + k^2 - (k - j)^2, a transform is a convolution with a chirp, between two
/// products with one. The convolution can be padded to any length.
void run_bluestein(const Passes& whole) {
  const std::int64_t n = whole.length;
  const std::int64_t padded = quick_length_from(2 * n - 1);
  const Tables tables(complex_type(whole.out.dtype()), whole.out.device());
  const Tensor chirp = tables.chirp(n);
  const Tensor filter = tables.filter(n, [&] {
    const Tensor wrapped = new_filled(whole.operation, {padded}, 0, chirp.dtype(), chirp.device());
    const Tensor taps = conj(chirp);
    apply(Copy{taps, narrow(wrapped, 0, 0, n)});
    apply(Copy{flip(narrow(taps, 0, 1, n - 1)), narrow(wrapped, 0, padded - n + 1, n - 1)});
    Tensor terms = new_tensor(whole.operation, {padded}, chirp.dtype(), chirp.device());
    Passes{whole.operation, wrapped, terms, 0, padded, false, 1 / static_cast<double>(padded)}.run();
    return terms;
  });
  run_passes(whole, padded, {.chirp = chirp, .filter = filter});
}

}  // namespace

bool Passes::is_single() const { return is_smooth(length) && pieces_of(length, out, axis).size() == 1; }

void Passes::run() const { is_smooth(length) ? run_passes(*this, length, {}) : run_bluestein(*this); }

void Passes::run_folded() const {
  run_passes(*this, length, {.folds = Tables(complex_type(out.dtype()), out.device()).folds(length)});
}

}  // namespace numcore::fft
