// Launches for Scan.

#include "backend/gpu/gpu_backend.hpp"
#include "backend/gpu/lines.hpp"

namespace numcore::gpu {

void GpuBackend::run(const Scan& scan) {
  const Tensor& out = scan.out;
  const Tensor& source = scan.source;
  LoopNest<2> lines;
  for (int axis = 0; axis < out.rank(); ++axis) {
    if (axis != scan.axis) lines.add_inner(out.shape()[axis], {out.strides()[axis], source.strides()[axis]});
  }
  const std::array strides{out.strides()[scan.axis], source.strides()[scan.axis]};
  LinePlan plan{lines.size(), out.shape()[scan.axis], runs_along_rows(strides[0], lines, 0)};
  plan.choose_lanes(SCAN_ITEMS, 32);
  plan.chunk = plan.lanes * SCAN_ITEMS;

  const std::int64_t widest = std::max(element_bytes(out.dtype()), element_bytes(source.dtype()));
  const std::int64_t vector = strides[0] == 1 ? std::min<std::int64_t>(pack_bytes / widest, SCAN_ITEMS) : 1;
  const auto access = [&](const Tensor& x, std::size_t operand) {
    return token_of(
        packed_if(strides[operand] == 1 && starts_aligned(x, vector) && stays_aligned(lines.loops(), operand, vector)));
  };
  const bool multiplies = scan.reducer == Reducer::prod;
  Variant variant(kernels::scan);
  variant.require("COMPUTE", scan.compute).hint("MULTIPLIES", multiplies).hint("VECTOR", vector).loops(lines.rank());
  variant.hint("OUT_DTYPE", out.dtype()).hint("OUT_ACCESS", access(out, 0));
  variant.hint("A_DTYPE", source.dtype()).hint("A_ACCESS", access(source, 1));
  const Choice choice = choose(variant, out.size());

  block::ScanParameters parameters{};
  parameters.target = bits(address_of(out));
  parameters.source = bits(address_of(source));
  parameters.out_stride = strides[0] * element_bytes(out.dtype());
  parameters.source_stride = strides[1] * element_bytes(source.dtype());
  parameters.split = plan.split();
  parameters.out_dtype = code_of(out.dtype());
  parameters.source_dtype = code_of(source.dtype());
  parameters.multiplies = multiplies ? 1 : 0;
  parameters.rank = write_loops(parameters.loops, lines, {&out, &source});
  if (plan.parts() == 1) return launch(choice, plan.groups(), parameters, {&source}, {&out});

  const Tensor totals = allocate(*this, "scan", {plan.lines, plan.parts()}, scan.compute);
  parameters.totals = bits(address_of(totals));
  parameters.totals_only = 1;
  launch(choice, plan.groups(), parameters, {&source}, {&totals});

  const Tensor running_totals = allocate(*this, "scan", totals.shape(), scan.compute);
  run(Scan{scan.reducer, scan.compute, totals, 1, running_totals});
  parameters.totals = bits(address_of(running_totals));
  parameters.totals_only = 0;
  launch(choice, plan.groups(), parameters, {&source, &running_totals}, {&out});
}

}  // namespace numcore::gpu
