// Random and Sample: a stream can be entered at any block, so threads take ranges of blocks, a run at a time.

#include <algorithm>

#include "backend/cpu/kernels.hpp"
#include "backend/cpu/matrix.hpp"
#include "backend/cpu/samplers.hpp"
#include "backend/cpu/thread_pool.hpp"
#include "core/arithmetic.hpp"

namespace numcore::cpu {
namespace {

using random::Engine;

/// Holds what a run gives, or a parameter for each of its elements.
using RunBuffer = Buffer<16 * BlockRun::capacity>;

class BlockReader {
 public:
  BlockReader(const RandomStream& stream, Counter first) : stream_(stream), next_(first) {
    if (has_state(stream.engine)) state_ = state_at(stream, first);
  }

  const BlockRun& read(int count) {
    run_.count = count;
    switch (stream_.engine) {
      case Engine::philox: loops().random.philox(stream_.seed, next_, run_); break;
      case Engine::threefry: loops().random.threefry(stream_.seed, next_, run_); break;
      case Engine::pcg64: step<true>(); break;
      case Engine::xoshiro256: step<false>(); break;
    }
    next_ = next_ + static_cast<std::uint64_t>(count);
    return run_;
  }

 private:
  template <bool IsPcg>
  void step() {
    for (int i = 0; i < run_.count; ++i) math::set_block(run_, i, math::next_block(state_, IsPcg));
  }

  BlockRun run_{};
  RandomStream stream_;
  Counter next_;
  math::EngineWords state_{};
};

/// Calls `draw(run, first_element, results)` for every run. `work` is that of one block.
template <class AnyDraw, class Draw>
void for_each_run(const AnyDraw& primitive, DType compute, Index work, const Draw& draw) {
  const Index size = state_of(primitive.out).size;
  const Index per_block = primitive.elements_per_block();
  const Matrix all = Matrix::dense(elements_of(primitive.out), 1, size);
  parallel_for(ceil_div(size, per_block), work, [&](Index first, Index last) {
    BlockReader reader(primitive.stream, primitive.counter + static_cast<std::uint64_t>(first));
    RunBuffer buffer;
    for (Index block = first; block < last; block += BlockRun::capacity) {
      const Index blocks = std::min<Index>(last - block, BlockRun::capacity);
      const Matrix out = all.some_columns(block * per_block, blocks * per_block);
      const bool direct = out.dtype() == compute && out.columns == blocks * per_block;
      draw(reader.read(static_cast<int>(blocks)), block * per_block, direct ? out.data() : buffer.data());
      if (!direct) convert_matrix(Matrix::dense({buffer.data(), compute}, 1, out.columns), out);
    }
  });
}

/// A parameter's values for `count` elements from `first` on.
template <class T>
void spell_out(const Sample::Parameter& parameter, Index first, Index count, T* out) {
  if (parameter.tensor == nullptr) {
    std::fill_n(out, count, static_cast<T>(parameter.number));
    return;
  }
  const auto* values = data_of<const T>(*parameter.tensor);
  const Index period = parameter.tensor->size();
  for (Index i = 0, at = first % period; i < count; ++i, at = at + 1 == period ? 0 : at + 1) out[i] = values[at];
}

// Counts branch too much to vectorise.

void poisson_loop(const BlockRun& run, const void* means, const void* /*second*/, void* out) {
  for (int i = 0; i < run.count; ++i) {
    static_cast<double*>(out)[i] = math::poisson_draw(math::block_of(run, i), static_cast<const double*>(means)[i]);
  }
}

void binomial_loop(const BlockRun& run, const void* trials, const void* chances, void* out) {
  for (int i = 0; i < run.count; ++i) {
    static_cast<double*>(out)[i] = math::binomial_draw(math::block_of(run, i), static_cast<const double*>(trials)[i],
                                                       static_cast<const double*>(chances)[i]);
  }
}

template <class T>
void sample_in(const Sample& sample) {
  constexpr Index block_work = 64;
  const std::array by_sampler{loops().random.gamma[sample.compute], loops().random.log_gamma[sample.compute],
                              &poisson_loop, &binomial_loop};
  const SampleLoop loop = by_sampler[static_cast<std::size_t>(sample.sampler)];
  for_each_run(sample, sample.compute, block_work, [&](const BlockRun& run, Index element, std::byte* out) {
    std::array<T, 2 * BlockRun::capacity> first;
    std::array<T, 2 * BlockRun::capacity> second;
    spell_out(sample.first, element, run.count * sample.elements_per_block(), first.data());
    spell_out(sample.second, element, run.count, second.data());
    loop(run, first.data(), second.data(), out);
  });
}

}  // namespace

void execute(const Random& random) {
  constexpr Index block_work = 16;
  note("random");
  const DrawLoop loop = loops().random.draw[static_cast<std::size_t>(random.distribution)][random.compute()];
  for_each_run(random, random.compute(), block_work, [&](const BlockRun& run, Index /*element*/, std::byte* out) {
    loop(run, random.parameters.data(), out);
  });
}

void execute(const Sample& sample) {
  note("sample");
  sample.compute == f64 ? sample_in<double>(sample) : sample_in<float>(sample);
}

}  // namespace numcore::cpu
