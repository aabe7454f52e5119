// Launches for Fused: one generated kernel, or with no compiler at hand, a Map a step.

#include <vector>

#include "backend/gpu/gpu_backend.hpp"
#include "backend/gpu/program.hpp"

namespace numcore::gpu {
namespace {

/// A warp, whose loads of adjacent elements are one request.
constexpr std::int64_t row_lanes = 32;
/// Up to this many packs, a large GPU has a thread for each.
constexpr std::int64_t few_packs = std::int64_t{1} << 17;

class FusedLaunch {
 public:
  explicit FusedLaunch(const Fused& fused)
      : fused_(fused),
        tensors_(fused.tensors()),
        nest_(ProgramNest(fused.out.shape(), tensors_).sorted_by(0)),
        rows_(fused.out.size() / nest_.inner().extent),
        vector_(choose_vector()),
        row_packs_(ceil_div(nest_.inner().extent, vector_)),
        steps_(choose_steps()),
        // Shorter rows would leave too many lanes idle at their ends.
        lanes_(nest_.rank() > 1 && steps_ > 1 && row_packs_ >= 2 * row_lanes * steps_ ? row_lanes : 0) {}

  [[nodiscard]] Variant variant(const ProgramText& text) const {
    Variant variant = text.variant(kernels::fused, nest_.rank());
    variant.require("VECTOR", vector_).require("STEPS", steps_).require("ROW_LANES", lanes_);
    variant.require("OUT_DTYPE", fused_.out.dtype()).require("OUT_ACCESS", token_of(access(0)));
    return variant;
  }

  [[nodiscard]] const ProgramText& text() const {
    Accesses accesses{};
    for (std::size_t i = 0; i < fused_.inputs.size(); ++i) accesses[i] = access(i + 1);
    return ProgramText::of(fused_.steps, fused_.inputs, accesses);
  }

  void run(GpuBackend& backend) const {
    const ProgramText& program = text();
    const std::int64_t row_shares = lanes_ > 0 ? ceil_div(row_packs_, lanes_ * steps_) : row_packs_;
    const std::int64_t shares = rows_ * row_shares;
    const std::int64_t threads = lanes_ > 0 ? shares * lanes_ : ceil_div(shares, steps_);
    const auto operands = std::span(tensors_).first(fused_.inputs.size() + 1);

    ProgramParameters parameters;
    parameters.add(row_shares).add(shares).add_addresses(operands).add_loops(nest_, operands);
    program.add_constants(parameters, fused_.constants);
    backend.launch_block(backend.choose(variant(program), fused_.out.size()), ceil_div(threads, kernels::fused.threads),
                         parameters.bytes(), operands.subspan(1), operands.first(1));
  }

 private:
  [[nodiscard]] Access access(std::size_t operand) const {
    return access_of(*tensors_[operand], nest_, operand, vector_);
  }

  /// A pack of an input that is not aligned takes a load for each element, and each of those touches all the memory
  /// that the warp's packs span. Several such inputs, as a stencil has, are better read with no packs at all.
  [[nodiscard]] std::int64_t choose_vector() const {
    const std::int64_t vector = vector_length(tensors_, nest_);
    int unaligned = 0;
    for (std::size_t i = 1; i <= fused_.inputs.size() && vector > 1; ++i) {
      if (nest_.inner().strides[i] == 1 && !is_packable(*tensors_[i], nest_, i, vector)) ++unaligned;
    }
    return unaligned > 1 ? 1 : vector;
  }

  /// Enough loads in flight to fill the memory bus, in few enough registers to keep many threads resident.
  [[nodiscard]] std::int64_t choose_steps() const {
    if (rows_ * row_packs_ <= few_packs) return 1;
    if (vector_ > 1) return fused_.inputs.size() > 3 ? 1 : packs_per_thread(vector_);
    const std::int64_t most = nest_.rank() > 1 && row_packs_ >= 16 * row_lanes ? 8 : 4;
    return fetches_in(32, fused_.inputs, 1, most);
  }

  const Fused& fused_;
  Fused::Tensors tensors_;
  ProgramNest nest_;
  std::int64_t rows_;
  std::int64_t vector_;
  std::int64_t row_packs_;
  std::int64_t steps_;
  std::int64_t lanes_;  ///< ROW_LANES.
};

bool is_generated(const Driver& driver, const Fused& fused) { return fused.steps.size() > 1 && can_fuse(driver); }

void run_unfused(GpuBackend& backend, const Fused& fused) {
  std::vector<std::size_t> last_reader(fused.steps.size());
  for (std::size_t at = 0; at < fused.steps.size(); ++at) {
    for (const auto [source, index] : fused.steps[at].used_operands()) {
      if (source == Fused::Source::step) last_reader[index] = at;
    }
  }
  std::vector<Tensor> results(fused.steps.size());
  for (std::size_t at = 0; at < fused.steps.size(); ++at) {
    const Fused::Step& step = fused.steps[at];
    results[at] =
        at + 1 == results.size() ? fused.out : allocate(backend, "elementwise", fused.out.shape(), step.result);
    Map map{step.function, step.compute, {}, results[at]};
    auto* input = map.inputs.begin();
    for (const auto [source, index] : step.used_operands()) {
      *input++ = source == Fused::Source::constant ? MapInput(fused.constants[index])
                 : source == Fused::Source::input  ? MapInput(&fused.inputs[index])
                                                   : MapInput(&results[index]);
    }
    backend.run(map);
    for (const auto [source, index] : step.used_operands()) {
      if (source == Fused::Source::step && last_reader[index] == at) results[index] = Tensor();
    }
  }
}

}  // namespace

bool can_fuse(const Driver& driver) {
  static const bool is_embedded_only = kernel_route() == KernelRoute::embedded;
  return !is_embedded_only && driver.can_compile();
}

void GpuBackend::run(const Fused& fused) {
  require_unforked();
  is_generated(driver(), fused) ? FusedLaunch(fused).run(*this) : run_unfused(*this, fused);
}

std::string GpuBackend::source_of(const Fused& fused) {
  require_unforked();
  if (fused.out.size() == 0 || !is_generated(driver(), fused)) return {};
  const FusedLaunch launch(fused);
  return readable_source(launch.variant(launch.text()));
}

}  // namespace numcore::gpu
