// Launches for Scatter. The general way sorts the indices, which makes the result independent of timing. Where the
// order of the writes cannot show, or hardly, each element goes straight to its place.

#include <bit>
#include <limits>

#include "backend/gpu/indexing_kernels.hpp"

namespace numcore::gpu {
namespace {

static_assert(static_cast<int>(Combine::replace) == COMBINE_REPLACE && static_cast<int>(Combine::sum) == COMBINE_SUM &&
              static_cast<int>(Combine::prod) == COMBINE_PROD && static_cast<int>(Combine::max) == COMBINE_MAX &&
              static_cast<int>(Combine::min) == COMBINE_MIN);

/// Whether one element serves all of an axis.
bool is_shared_along(const Tensor& x, int axis) { return x.shape()[axis] == 1 || x.strides()[axis] == 0; }

/// One launch of scatter.h.
struct Visit {
  Variant variant;
  const Shape& shape;
  const Tensor& indices;
  const Tensor* values;  ///< Null for keys.
  const Tensor& target;
  std::int64_t copies = 1;  ///< Of the target, one after the other.
};

void visit_each(GpuBackend& backend, const Scatter& scatter, Visit visit) {
  const Tensor& target = visit.target;
  // Keys go to their own places. For values, the kernel adds the step along the axis.
  const Tensor start = visit.values != nullptr ? narrow(target, 1, 0, 1) : target;
  const std::array tensors{&start, visit.values, &visit.indices};
  const LoopNest<3> nest(visit.shape, tensors);
  const DType dtype = (visit.values != nullptr ? *visit.values : target).dtype();
  const Tensor fault = backend.fault_record();

  block::ScatterParameters parameters{};
  parameters.target = bits(address_of(target));
  parameters.values = address_or_null(visit.values);
  parameters.indices = bits(address_of(visit.indices));
  parameters.fault = bits(address_of(fault));
  parameters.operation = std::bit_cast<std::uint64_t>(scatter.operation);
  parameters.count = static_cast<std::uint64_t>(nest.size());
  parameters.axis_extent = scatter.out.shape()[1];
  parameters.axis_stride = target.strides()[1] * element_bytes(target.dtype());
  parameters.copy_stride = target.size() * element_bytes(target.dtype());
  parameters.copies = static_cast<std::uint32_t>(visit.copies);
  parameters.dtype = code_of(dtype);
  parameters.index_dtype = code_of(visit.indices.dtype());
  parameters.keeps_greater = scatter.combine == Combine::max ? 1 : 0;
  parameters.rank = write_loops(parameters.loops, nest, tensors);

  visit.variant.hint("A_DTYPE", dtype).hint("INDEX_DTYPE", visit.indices.dtype()).loops(nest.rank());
  backend.launch(backend.choose(visit.variant, nest.size()), groups_for_indices(nest.size()), parameters,
                 {&visit.indices, visit.values}, {&target, &fault});
}

Variant moving_bits(const Kernel& kernel, const char* action) {
  return Variant(kernel).require("ACTION", action).require("COMPUTE", "DTYPE_BITS");
}

bool suits_atomics(const Scatter& scatter, const Capabilities& device) {
  // Below this, sorting costs little, and keeps the sum reproducible to the last bit.
  constexpr std::int64_t many_reals = 1 << 16;
  // Rows this long share the cost of sorting their indices.
  constexpr std::int64_t long_row = 16;
  const std::int64_t count = scatter.values.size();
  // The totals are wider copies of the whole output.
  if (scatter.combine != Combine::sum || scatter.out.size() / 4 > count) return false;
  if (is_integer(scatter.out.dtype())) return true;
  const bool has_long_rows = is_shared_along(scatter.indices, 2) && scatter.values.shape()[2] >= long_row;
  return scatter.out.dtype() == f32 && device.adds_f64_atomically() && count >= many_reals && !has_long_rows;
}

/// Integers wrap alike in any order. Reals are added in f64, where the order seldom reaches the bits of an f32.
void add_atomically(GpuBackend& backend, const Scatter& scatter) {
  // Atomics on one address wait for each other, so a small output is spread over copies.
  constexpr std::int64_t enough_addresses = 1 << 16;
  const Tensor& out = scatter.out;
  const std::int64_t useful = std::min(enough_addresses / out.size(), groups_for_indices(scatter.values.size()));
  const auto copies =
      static_cast<std::int64_t>(std::bit_floor(static_cast<std::uint64_t>(std::max<std::int64_t>(useful, 1))));
  const bool is_real = out.dtype() == f32;
  const DType wide = is_real ? f64 : i64;

  const Tensor totals = allocate(backend, scatter.operation, {copies, out.size()}, wide);
  const Tensor first = strided_view(totals, out.shape(), out.strides());
  backend.run(Map{Function::identity, wide, {&out}, first});
  if (copies > 1) {
    // Adding -0 changes nothing, not even a zero.
    const ElementBits nothing = encode(scatter.operation, -0.0, wide);
    backend.run(Map{Function::identity, wide, {nothing}, narrow(totals, 0, 1, copies - 1)});
  }

  Variant variant(kernels::scatter_add);
  variant.require("ACTION", "SCATTER_ADD").require("COMPUTE", is_real ? f32 : i64);
  if (is_real) variant.require("ADDS_F64", 1);
  visit_each(backend, scatter, {variant, scatter.values.shape(), scatter.indices, &scatter.values, first, copies});

  if (copies == 1) return backend.run(Map{Function::identity, wide, {&first}, out});
  // Not a `Reduce`, which would turn an untouched -0 into +0.
  const Tensor running = allocate(backend, scatter.operation, totals.shape(), out.dtype());
  backend.run(Scan{Reducer::sum, wide, totals, 0, running});
  backend.run(Copy{strided_view(running, out.shape(), out.strides(), (copies - 1) * out.size()), out});
}

/// The positions that the indices mean, each line along the axis sorted, and where in its line each was.
struct SortedLines {
  Tensor keys;
  Tensor order;
  std::array<std::int64_t, 2> line_strides;  ///< For the axes before and after.
};

SortedLines sort_indices(GpuBackend& backend, const Scatter& scatter) {
  Shape shape = scatter.values.shape();
  Tensor indices = scatter.indices;
  for (const int axis : {0, 2}) {
    if (!is_shared_along(indices, axis)) continue;
    shape[axis] = 1;
    indices = narrow(indices, axis, 0, 1);
  }
  const std::int64_t size = shape[1];
  const auto extent = static_cast<std::uint64_t>(scatter.out.shape()[1]);
  const auto lines_of = [&](DType dtype) {
    return allocate(backend, scatter.operation, {shape[0] * shape[2], size}, dtype);
  };
  const Tensor keys = lines_of(extent > std::numeric_limits<std::uint32_t>::max() ? u64 : u32);
  visit_each(backend, scatter,
             {moving_bits(kernels::scatter_keys, "SCATTER_KEY"), shape, indices, nullptr,
              strided_view(keys, shape, {shape[2] * size, 1, size})});

  SortedLines sorted{lines_of(keys.dtype()), lines_of(i64), {shape[0] > 1 ? shape[2] : 0, shape[2] > 1 ? 1 : 0}};
  sort_rows(backend, {keys, false, static_cast<int>(std::bit_width(extent)), &sorted.keys, &sorted.order});
  return sorted;
}

void fold_runs(GpuBackend& backend, const Scatter& scatter, const SortedLines& sorted) {
  const Tensor& values = scatter.values;
  const bool replaces = scatter.combine == Combine::replace;
  block::FoldParameters parameters{};
  parameters.target = bits(address_of(scatter.out));
  parameters.values = bits(address_of(values));
  parameters.keys = bits(address_of(sorted.keys));
  parameters.order = bits(address_of(sorted.order));
  parameters.outer = values.shape()[0];
  parameters.size = values.shape()[1];
  parameters.inner = values.shape()[2];
  parameters.extent = scatter.out.shape()[1];
  for (const int axis : {0, 1, 2})
    parameters.value_stride[axis] = values.strides()[axis] * element_bytes(values.dtype());
  std::ranges::copy(sorted.line_strides, parameters.line_stride);
  parameters.key_bytes = static_cast<std::int32_t>(size_of(sorted.keys.dtype()));
  parameters.dtype = code_of(values.dtype());
  parameters.combine = static_cast<std::int32_t>(scatter.combine);

  const auto results_at = [&](int level) {
    return parameters.outer * ceil_div(parameters.size, std::int64_t{1} << (FOLD_BITS * level)) * parameters.inner;
  };
  int levels = 1;
  std::int64_t partial_results = 0;
  while (!replaces && (parameters.size - 1) >> (FOLD_BITS * levels) > 0) partial_results += results_at(levels++);
  const Tensor partials =
      allocate(backend, scatter.operation, {std::max<std::int64_t>(partial_results, 1)}, scatter.out.dtype());
  parameters.partials = bits(address_of(partials));

  Variant variant(kernels::scatter_fold);
  variant.require("COMPUTE", replaces ? Token("DTYPE_BITS") : Token(scatter.out.dtype()));
  variant.hint("A_DTYPE", values.dtype()).hint("COMBINE", parameters.combine);
  const Choice choice = backend.choose(variant, values.size());
  const auto launch_level = [&](int level, const Tensor& written) {
    parameters.level = level;
    backend.launch(choice, ceil_div(results_at(level), INDEXING_THREADS), parameters,
                   {&values, &sorted.keys, &sorted.order, &partials}, {&written});
  };
  for (int level = 1; level < levels; ++level) launch_level(level, partials);
  launch_level(0, scatter.out);
}

}  // namespace

void GpuBackend::run(const Scatter& scatter) {
  const Tensor& values = scatter.values;
  if (scatter.combine == Combine::replace && is_shared_along(values, 1)) {
    // Duplicates would all store the same bits.
    return visit_each(
        *this, scatter,
        {moving_bits(kernels::scatter_store, "SCATTER_STORE"), values.shape(), scatter.indices, &values, scatter.out});
  }
  if ((scatter.combine == Combine::max || scatter.combine == Combine::min) && size_of(scatter.out.dtype()) == 4) {
    Variant variant(kernels::scatter_extreme);
    variant.require("ACTION", "SCATTER_EXTREME").require("COMPUTE", scatter.out.dtype());
    return visit_each(*this, scatter, {variant, values.shape(), scatter.indices, &values, scatter.out});
  }
  if (suits_atomics(scatter, capabilities())) return add_atomically(*this, scatter);
  fold_runs(*this, scatter, sort_indices(*this, scatter));
}

}  // namespace numcore::gpu
