// Convolution: depthwise, or as a product of the weights with a matrix of windows, which exists only as the packed
// blocks that the product asks for.

#include "backend/cpu/depthwise.hpp"
#include "backend/cpu/epilogue.hpp"
#include "backend/cpu/gemm.hpp"
#include "backend/cpu/kernels.hpp"
#include "backend/cpu/temporary.hpp"
#include "backend/phases.hpp"

namespace numcore::cpu {
namespace {

/// With this many filters to a channel a product is faster, and with more taps it is more accurate.
constexpr Index most_depthwise_filters = 15;
constexpr Index most_depthwise_taps = product_run;

/// `source` has the compute type, and the other two are row-major.
void multiply_windows(const Convolution& phase, const Tensor& source, const Tensor& weights, const Tensor& out) {
  const DType compute = source.dtype();
  const Index groups = out.shape()[1];
  const Index filters = out.shape()[2];
  const Index pixels = out.shape()[3] * out.shape()[4];
  const Index depth = weights.size() / (groups * filters);
  Products products{compute,
                    Matrix::dense(elements_of(weights), filters, depth),
                    Matrix{elements_of(source), depth, pixels, 0, 0},
                    Matrix::dense(elements_of(out), filters, pixels),
                    {}};
  products.batch.add_inner(out.shape()[0], {0, 0, groups * filters * pixels});
  products.batch.add_inner(groups, {filters * depth, 0, filters * pixels});

  const WindowAxis down = window_axis(phase, source, 0);
  const WindowAxis across = window_axis(phase, source, 1);
  const Strides& strides = source.strides();
  const auto pack = [&](Corner corner, Index rows, Index columns, std::byte* panels) {
    const Elements first =
        elements_of(source) + (corner.matrix / groups * strides[0] + corner.matrix % groups * strides[1]);
    loops().layers.convolution[compute].pack_windows({first.data, strides[2], down, across, corner.row, rows,
                                                      corner.column, columns, loops().product[compute].panel_width},
                                                     panels);
  };
  if (phase.bias == nullptr) return run_gemm(products, {.pack = pack});

  const MatrixEpilogue epilogue{.bias = Matrix{elements_of(*phase.bias), groups * filters, pixels, 1, 0}};
  const auto finish = [&](Corner corner, const Matrix& sums) {
    epilogue.apply(corner.matrix % groups * filters + corner.row, corner.column, sums);
  };
  run_gemm(products, {.pack = pack, .finish = finish});
}

void run_product(const Convolution& phase, const Tensor& source) {
  const Tensor weights = dense_in(phase.weights, source.dtype());
  if (phase.out.is_contiguous()) return multiply_windows(phase, source, weights, phase.out);
  const Tensor out = new_temporary(phase.out.shape(), phase.out.dtype());
  multiply_windows(phase, source, weights, out);
  execute(Copy{out, phase.out});
}

}  // namespace

void execute(const Convolution& convolution) {
  const auto fill = [](const Map& map) { execute(map); };
  const Shape& filters = convolution.weights.shape();
  if (filters[2] == 1 && filters[1] <= most_depthwise_filters && filters[3] * filters[4] <= most_depthwise_taps) {
    note("depthwise");
    return for_each_phase(
        convolution, [](const Convolution& phase) { run_depthwise(phase); }, fill);
  }

  note("convolution");
  // Each element is read once for each tap, and in whole vectors only if the channels are dense.
  const Tensor source = dense_in(convolution.source, compute_type(convolution.source.dtype()));
  for_each_phase(
      convolution, [&](const Convolution& phase) { run_product(phase, source); }, fill);
}

}  // namespace numcore::cpu
