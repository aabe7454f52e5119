// Launches for FusedReduce. The order of the arithmetic is taken from the reduction of the tensor that is not stored;
// only the way to each term follows the inputs.

#include "backend/gpu/program.hpp"
#include "backend/gpu/reduce.hpp"

namespace numcore::gpu {
namespace {

/// The kernel has a copy of the program for each term of a batch. A longer one would take seconds to compile, and
/// spends so long on arithmetic that storing its results costs little more.
constexpr std::size_t most_steps = 48;

class FusedReduceLaunch {
 public:
  explicit FusedReduceLaunch(const FusedReduce& fused)
      : fused_(fused),
        order_(order_of_row_major(fused.shape, fused.term_dtype(), fused.axes)),
        settings_(settings_of(fused.reducer, fused.compute, order_.plan.length, fused.divisor, fused.square_root)),
        vector_(order_.pack) {
    for (std::size_t i = 0; i < fused.inputs.size(); ++i) {
      tensors_[i + 1] = &fused.inputs[i];
      vector_ = std::min(vector_, pack_bytes / element_bytes(fused.inputs[i].dtype()));
    }
    for (int axis = 0; axis < fused.shape.size(); ++axis) {
      (contains(fused.axes, axis) ? reduced_ : kept_).add_inner(fused.shape[axis], strides_along(axis));
    }
    // A pack never straddles two runs of the innermost loop.
    while (reduced_.rank() > 1 && reduced_.inner().extent % vector_ != 0) vector_ /= 2;
  }

  [[nodiscard]] const ProgramText& text() const {
    Accesses accesses{};
    for (std::size_t i = 0; i < fused_.inputs.size(); ++i) {
      const Access access = access_of(fused_.inputs[i], reduced_, i + 1, vector_);
      accesses[i] = access == Access::packed ? packed_if(stays_aligned(kept_.loops(), i + 1, vector_)) : access;
    }
    return ProgramText::of(fused_.steps, fused_.inputs, accesses);
  }

  [[nodiscard]] Variant variant(const ProgramText& text) const {
    Variant variant =
        text.variant(kernels::fused_reduce, kept_.rank() + reduced_.rank(), {fused_.compute, fused_.out.dtype()});
    variant.require("REDUCER", settings_.reducer).require("OPTION", settings_.option);
    variant.require("REDUCE_COMPUTE", fused_.compute).require("TERM_DTYPE", fused_.term_dtype());
    variant.require("OUT_DTYPE", fused_.out.dtype()).require("KEPT_RANK", std::ssize(kept_.loops()));
    variant.require("PACK", order_.pack).require("VECTOR", vector_);
    variant.require("STEPS", fetches_in(48, fused_.inputs, vector_, REDUCE_BATCH / vector_));
    return variant;
  }

  void run(GpuBackend& backend) const {
    const ProgramText& program = text();
    const Choice choice = backend.choose(variant(program), order_.plan.lines * order_.plan.length);
    for_each_pass(backend, "reduce", order_.plan, fused_.out, [&](const ReducePass& pass) {
      Fused::Tensors tensors = tensors_;
      tensors[0] = pass.partials;
      const auto operands = std::span(tensors).first(fused_.inputs.size() + 1);
      const bool merges = pass.partials != nullptr;

      ProgramParameters parameters;
      parameters.add(address_of(pass.target)).add(settings_.divisor).add(pass.plan.split());
      parameters.add(std::uint64_t{merges ? 1U : 0U}).add_addresses(operands);
      parameters.add_loops(kept_, operands).add_loops(reduced_, operands);
      program.add_constants(parameters, fused_.constants);
      backend.launch_block(choice, pass.plan.groups(), parameters.bytes(),
                           merges ? operands.first(1) : operands.subspan(1), std::array{&pass.target});
    });
  }

 private:
  [[nodiscard]] ProgramNest::Offsets strides_along(int axis) const {
    const int back = fused_.shape.size() - axis;
    ProgramNest::Offsets strides{};
    for (std::size_t i = 0; i < fused_.inputs.size(); ++i) {
      const auto& input = state_of(fused_.inputs[i]);
      if (back <= input.shape.size() && input.shape[-back] != 1) strides[i + 1] = input.strides[-back];
    }
    return strides;
  }

  const FusedReduce& fused_;
  ReduceOrder order_;
  ReducerSettings settings_;
  std::int64_t vector_;
  Fused::Tensors tensors_{};  ///< A null, and then the inputs.
  ProgramNest kept_;
  ProgramNest reduced_;
};

bool is_generated(const Driver& driver, const FusedReduce& fused) {
  return fused.steps.size() <= most_steps && can_fuse(driver);
}

}  // namespace

void GpuBackend::run(const FusedReduce& fused) {
  require_unforked();
  if (is_generated(driver(), fused)) return FusedReduceLaunch(fused).run(*this);
  const Tensor terms = allocate(*this, "reduce", fused.shape, fused.term_dtype());
  run(fused.first_half(terms));
  run(fused.second_half(terms));
}

std::string GpuBackend::source_of(const FusedReduce& fused) {
  require_unforked();
  if (fused.out.size() == 0 || !is_generated(driver(), fused)) return {};
  const FusedReduceLaunch launch(fused);
  return readable_source(launch.variant(launch.text()));
}

}  // namespace numcore::gpu
