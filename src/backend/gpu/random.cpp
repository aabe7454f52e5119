// Launches for Random, Sample and Sequence.

#include <algorithm>
#include <bit>

#include "backend/engines.hpp"
#include "backend/gpu/gpu_backend.hpp"
#include "backend/gpu/planning.hpp"

namespace numcore::gpu {

namespace block {
#include "portable/random_parameters.h"
}  // namespace block

namespace {

using kernels::describe;

constexpr Kernel draw_kernel = describe<block::DrawParameters>("random", Primitive::random, "portable/random.h");
constexpr Kernel sample_kernel = describe<block::SampleParameters>("sample", Primitive::random, "portable/sample.h");
constexpr Kernel engine_kernel = describe<block::EngineParameters>("engine", Primitive::random, "portable/engine.h");
constexpr Kernel sequence_kernel =
    describe<block::SequenceParameters>("sequence", Primitive::random, "portable/sequence.h");

constexpr std::array random_kernels{&draw_kernel, &sample_kernel, &engine_kernel, &sequence_kernel};
const KernelFamily random_family(random_kernels);

/// The blocks of one draw. Philox needs no memory; any other engine writes them to a temporary first.
class Blocks {
 public:
  Blocks(GpuBackend& backend, const RandomStream& stream, Counter counter, std::int64_t count)
      : source_{0, stream.seed, counter.low, counter.high}, count_(count) {
    if (stream.engine == random::Engine::philox) return;
    stored_ = allocate(backend, "random", {count, 4}, u32);
    source_.stored = bits(address_of(stored_));
    write(backend, stream, counter);
  }

  [[nodiscard]] const block::BlockSource& source() const noexcept { return source_; }
  [[nodiscard]] const Tensor* stored() const noexcept { return source_.stored != 0 ? &stored_ : nullptr; }
  [[nodiscard]] std::int64_t groups(const Kernel& kernel) const {
    return ceil_div(count_, std::int64_t{kernel.threads} * DRAW_STEPS);
  }

 private:
  void write(GpuBackend& backend, const RandomStream& stream, Counter counter) const {
    block::EngineParameters parameters{.target = source_.stored,
                                       .blocks = count_,
                                       .start = {stream.seed, counter.low, counter.high, 0},
                                       .jumps = {},
                                       .engine = static_cast<std::int32_t>(stream.engine),
                                       .run = 1};
    if (has_state(stream.engine)) {
      // Jumps are dear, so runs grow as soon as there are threads enough to fill a GPU, up to a bound on their loops.
      const auto wanted = static_cast<std::uint64_t>(std::max(std::clamp<std::int64_t>(count_ >> 16, 16, 4096),
                                                              ceil_div(count_, std::int64_t{1} << ENGINE_JUMPS)));
      const auto run_bits = static_cast<int>(std::bit_width(wanted - 1));
      parameters.run = 1 << run_bits;
      std::ranges::copy(state_at(stream, counter).word, parameters.start);
      auto* next = std::begin(parameters.jumps);
      for (int bit = 0; bit < ENGINE_JUMPS; ++bit)
        next = std::ranges::copy(jump_over(stream.engine, run_bits + bit).word, next).out;
    }
    backend.launch(backend.choose(Variant(engine_kernel), count_),
                   ceil_div(count_, std::int64_t{parameters.run} * engine_kernel.threads), parameters, {}, {&stored_});
  }

  block::BlockSource source_;
  std::int64_t count_;
  Tensor stored_;
};

}  // namespace

void GpuBackend::run(const Random& random) {
  const Tensor& out = random.out;
  const Blocks blocks(*this, random.stream, random.counter, ceil_div(out.size(), random.elements_per_block()));
  const auto& [first, second, third] = random.parameters;
  const block::DrawParameters parameters{.target = bits(address_of(out)),
                                         .count = out.size(),
                                         .source = blocks.source(),
                                         .parameter = {first.words[0], second.words[0], third.words[0]},
                                         .distribution = static_cast<std::int32_t>(random.distribution),
                                         .out_dtype = code_of(out.dtype())};
  Variant variant(draw_kernel);
  variant.require("COMPUTE", random.compute()).require("VECTOR", random.elements_per_block());
  variant.hint("DISTRIBUTION", parameters.distribution).hint("OUT_DTYPE", out.dtype());
  variant.hint("IS_STORED", blocks.stored() != nullptr);
  launch(choose(variant, out.size()), blocks.groups(draw_kernel), parameters, {blocks.stored()}, {&out});
}

void GpuBackend::run(const Sample& sample) {
  const Tensor& out = sample.out;
  const Blocks blocks(*this, sample.stream, sample.counter, ceil_div(out.size(), sample.elements_per_block()));
  const auto value = [&](const Sample::Parameter& one) {
    return one.tensor != nullptr ? bits(address_of(*one.tensor))
                                 : encode("random", one.number, sample.compute).words[0];
  };
  const auto period = [](const Sample::Parameter& one) {
    return static_cast<std::uint64_t>(one.tensor != nullptr ? one.tensor->size() : 0);
  };
  const block::SampleParameters parameters{.target = bits(address_of(out)),
                                           .count = out.size(),
                                           .source = blocks.source(),
                                           .parameter = {value(sample.first), value(sample.second)},
                                           .period = {period(sample.first), period(sample.second)},
                                           .method = static_cast<std::int32_t>(sample.sampler),
                                           .out_dtype = code_of(out.dtype())};
  Variant variant(sample_kernel);
  variant.require("COMPUTE", sample.compute).require("VECTOR", sample.elements_per_block());
  variant.hint("SAMPLER", parameters.method).hint("OUT_DTYPE", out.dtype());
  variant.hint("IS_STORED", blocks.stored() != nullptr);
  variant.hint("HAS_VECTORS", sample.first.tensor != nullptr || sample.second.tensor != nullptr);
  launch(choose(variant, out.size()), blocks.groups(sample_kernel), parameters,
         {blocks.stored(), sample.first.tensor, sample.second.tensor}, {&out});
}

void GpuBackend::run(const Sequence& sequence) {
  const Tensor& out = sequence.out;
  const DType compute = compute_type(out.dtype());
  const block::SequenceParameters parameters{.target = bits(address_of(out)),
                                             .table = bits(address_of(sequence.table)),
                                             .count = static_cast<std::uint64_t>(out.size()),
                                             .dimensions = static_cast<std::uint64_t>(out.shape()[1]),
                                             .highest = encode("random", sequence.highest, compute).words[0],
                                             .skip = sequence.skip,
                                             .is_sobol = sequence.sequence == SequenceKind::sobol ? 1 : 0,
                                             .out_dtype = code_of(out.dtype()),
                                             .unused = 0};
  Variant variant(sequence_kernel);
  variant.require("COMPUTE", compute);
  launch(choose(variant, out.size()), ceil_div(out.size(), std::int64_t{sequence_kernel.threads}), parameters,
         {&sequence.table}, {&out});
}

}  // namespace numcore::gpu
