// Launches for Reduce, and for the matrix products that are reductions.

#include "backend/gpu/reduce.hpp"

#include "backend/gpu/products.hpp"

namespace numcore::gpu {
namespace {

/// The most that one thread merges in a row. It bounds the rounding error, and the loops that lavapipe cuts short.
constexpr std::int64_t longest_run = 32;
/// A thread's fixed costs are small beside this many batches.
constexpr std::int64_t efficient_run = 4;
/// Fewer workgroups than the first leave a large GPU idle; lines are then cut to give about the second.
constexpr std::int64_t too_few_groups = 512;
constexpr std::int64_t ample_groups = 2048;

/// What portable/reduce.h is to compute.
struct Task {
  const Kernel& kernel;
  const char* reducer;
  bool option;
  DType compute;
  std::uint64_t divisor;
  std::array<const Tensor*, 2> operands;  ///< The second is null but for a dot product.
  const Tensor& out;
  Epilogue epilogue = {};
  LoopNest<2> kept = {};
  LoopNest<2> reduced = {};
};

void cut_into_parts(LinePlan& plan, std::int64_t batch, std::int64_t wanted_parts) {
  const std::int64_t steps = ceil_div(plan.length, plan.lanes * batch);
  const std::int64_t parts = std::max(ceil_div(steps, longest_run), std::min(wanted_parts, steps / efficient_run));
  plan.chunk = ceil_div(steps, parts) * plan.lanes * batch;
}

LinePlan plan_elements(const LoopNest<2>& kept, const LoopNest<2>& reduced) {
  LinePlan plan{kept.size(), reduced.size(), runs_along_rows(reduced.inner().strides[0], kept, 0)};
  plan.choose_lanes(REDUCE_BATCH, 64);
  if (plan.along_rows && plan.lines >= ample_groups && plan.lanes > 32) {
    plan.choose_lanes(REDUCE_BATCH * efficient_run, 1);
    plan.lanes = std::max<std::int64_t>(plan.lanes, 32);
  }
  cut_into_parts(plan, REDUCE_BATCH,
                 plan.line_blocks() < too_few_groups ? ceil_div(ample_groups, plan.line_blocks()) : 1);
  return plan;
}

LinePlan plan_merge(const LinePlan& earlier) {
  LinePlan plan{earlier.lines, earlier.parts(), true};
  plan.choose_lanes(efficient_run, 1);
  cut_into_parts(plan, 1, 1);
  return plan;
}

/// How many adjacent elements go to one thread. A pack never straddles two runs of the innermost loop.
std::int64_t pack_length(std::int64_t widest_bytes, const LoopNest<2>& reduced, const LinePlan& plan) {
  const std::int64_t pack = std::min<std::int64_t>(REDUCE_BATCH, pack_bytes / widest_bytes);
  const bool whole = reduced.rank() == 1 || reduced.inner().extent % pack == 0;
  return plan.along_rows && reduced.inner().strides[0] == 1 && whole ? pack : 1;
}

void launch_task(GpuBackend& backend, const Task& task) {
  const LinePlan plan = plan_elements(task.kept, task.reduced);
  std::int64_t widest = 1;
  for (const Tensor* operand : task.operands) {
    if (operand != nullptr) widest = std::max(widest, element_bytes(operand->dtype()));
  }
  const std::int64_t pack = pack_length(widest, task.reduced, plan);

  block::ReduceParameters parameters{};
  parameters.divisor = task.divisor;
  parameters.out_dtype = code_of(task.out.dtype());
  parameters.pack = static_cast<std::int32_t>(pack);
  parameters.option = task.option ? 1 : 0;
  parameters.kept_rank = write_loops(parameters.loops, task.kept, task.operands);
  parameters.reduced_rank = write_loops(parameters.loops + parameters.kept_rank, task.reduced, task.operands);

  Variant variant(task.kernel);
  variant.require("REDUCER", task.reducer).require("COMPUTE", task.compute);
  variant.hint("OPTION", task.option).hint("OUT_DTYPE", task.out.dtype()).hint("VECTOR", pack);
  variant.hint("KEPT_RANK", parameters.kept_rank).loops(task.kept.rank() + task.reduced.rank());
  for (std::size_t i = 0; i < task.operands.size() && task.operands[i] != nullptr; ++i) {
    const Tensor& operand = *task.operands[i];
    const bool packed =
        pack > 1 && is_packable(operand, task.reduced, i, pack) && stays_aligned(task.kept.loops(), i, pack);
    variant.hint(i == 0 ? "A_DTYPE" : "B_DTYPE", operand.dtype())
        .hint(i == 0 ? "A_ACCESS" : "B_ACCESS", token_of(packed_if(packed)));
    parameters.address[i] = bits(address_of(operand));
    parameters.dtype[i] = code_of(operand.dtype());
  }
  parameters.epilogue = add_epilogue(variant, task.epilogue, task.out);
  const Choice choice = backend.choose(variant, plan.lines * plan.length);

  for_each_pass(backend, task.kernel.name, plan, task.out, [&](const ReducePass& pass) {
    parameters.target = bits(address_of(pass.target));
    parameters.split = pass.plan.split();
    if (pass.partials != nullptr) {
      parameters.address[0] = bits(address_of(*pass.partials));
      parameters.merging = 1;
    }
    const Tensor* source = pass.partials != nullptr ? pass.partials : task.operands[0];
    backend.launch(choice, pass.plan.groups(), parameters,
                   {source, task.operands[1], task.epilogue.bias, task.epilogue.residual}, {&pass.target});
  });
}

const char* kernel_reducer(Reducer reducer) {
  switch (reducer) {
    case Reducer::sum: return "REDUCER_SUM";
    case Reducer::prod: return "REDUCER_PROD";
    case Reducer::max:
    case Reducer::min: return "REDUCER_EXTREMUM";
    case Reducer::argmax:
    case Reducer::argmin: return "REDUCER_POSITION";
    case Reducer::nonzeros:
    case Reducer::all: return "REDUCER_COUNT";
    case Reducer::variance: return "REDUCER_VARIANCE";
    case Reducer::logsumexp: break;
  }
  return "REDUCER_LOGSUMEXP";
}

/// The loops over the axes that are kept, and over those that are reduced.
std::pair<LoopNest<2>, LoopNest<2>> split_axes(const Shape& shape, const Strides& strides, AxisSet axes) {
  std::pair<LoopNest<2>, LoopNest<2>> nests;
  for (int axis = 0; axis < shape.size(); ++axis) {
    (contains(axes, axis) ? nests.second : nests.first).add_inner(shape[axis], {strides[axis], 0});
  }
  return nests;
}

}  // namespace

ReducerSettings settings_of(Reducer reducer, DType compute, std::int64_t terms, double divisor, bool square_root) {
  ReducerSettings settings{kernel_reducer(reducer),
                           reducer == Reducer::min || reducer == Reducer::argmin || square_root, 0};
  if (reducer == Reducer::all) settings.divisor = static_cast<std::uint64_t>(terms);
  if (reducer == Reducer::sum || reducer == Reducer::variance) {
    settings.divisor = encode("reduce", divisor, part_type(compute)).words[0];
  }
  return settings;
}

ReduceOrder order_of_row_major(const Shape& shape, DType dtype, AxisSet axes) {
  const auto [kept, reduced] = split_axes(shape, row_major_strides(shape), axes);
  const LinePlan plan = plan_elements(kept, reduced);
  return {plan, pack_length(element_bytes(dtype), reduced, plan)};
}

void for_each_pass(GpuBackend& backend, std::string_view operation, LinePlan plan, const Tensor& out,
                   FunctionRef<void(const ReducePass&)> launch) {
  for (Tensor partials;; plan = plan_merge(plan)) {
    const bool is_last = plan.parts() == 1;
    Tensor target = is_last ? out : allocate(backend, operation, {plan.lines, plan.parts(), REDUCE_STATE_BYTES}, u8);
    launch({plan, partials.defined() ? &partials : nullptr, target});
    if (is_last) return;
    partials = std::move(target);
  }
}

void GpuBackend::run(const Reduce& reduce) {
  auto [kept, reduced] = split_axes(reduce.source.shape(), reduce.source.strides(), reduce.axes);
  // Only a position depends on the order in which the elements are visited.
  if (reduce.reducer != Reducer::argmax && reduce.reducer != Reducer::argmin) reduced = reduced.sorted_by(0);
  const auto [reducer, option, divisor] =
      settings_of(reduce.reducer, reduce.compute, reduced.size(), reduce.divisor, reduce.square_root);
  launch_task(*this, {kernels::reduce,
                      reducer,
                      option,
                      reduce.compute,
                      divisor,
                      {&reduce.source, nullptr},
                      reduce.out,
                      {},
                      kept,
                      reduced});
}

void launch_dots(GpuBackend& backend, const Matmul& matmul) {
  const Tensor& a = matmul.a;
  const Tensor& b = matmul.b;
  // The kernel's access pattern follows its first operand, so that is the larger one.
  const bool a_first = a.shape()[-2] > b.shape()[-1];
  const auto ordered = [&](auto of_a, auto of_b) { return a_first ? std::array{of_a, of_b} : std::array{of_b, of_a}; };

  Task task{kernels::dot, "REDUCER_DOT", false, matmul.compute, 0, ordered(&a, &b), matmul.out, matmul.epilogue};
  for (int axis = 0; axis + 2 < a.rank(); ++axis) {
    task.kept.add_inner(a.shape()[axis], ordered(a.strides()[axis], b.strides()[axis]));
  }
  task.kept.add_inner(a.shape()[-2], ordered(a.strides()[-2], std::int64_t{0}));
  task.kept.add_inner(b.shape()[-1], ordered(std::int64_t{0}, b.strides()[-1]));
  task.reduced.add_inner(a.shape()[-1], ordered(a.strides()[-1], b.strides()[-2]));
  launch_task(backend, task);
}

void launch_split_sums(GpuBackend& backend, const Tensor& sums, const Matmul& matmul) {
  const DType compute = is_integer(matmul.compute) ? i64 : matmul.compute;
  const std::uint64_t one = encode("matmul", 1, part_type(compute)).words[0];
  Task task{kernels::reduce, "REDUCER_SUM", false, compute, one, {&sums, nullptr}, matmul.out, matmul.epilogue};
  for (int axis = 0; axis < sums.rank(); ++axis) {
    (axis == 1 ? task.reduced : task.kept).add_inner(sums.shape()[axis], {sums.strides()[axis], 0});
  }
  launch_task(backend, task);
}

}  // namespace numcore::gpu
