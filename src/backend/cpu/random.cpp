// Random: any Philox block can be computed on its own, so threads take runs of them.

#include <algorithm>

#include "backend/cpu/kernels.hpp"
#include "backend/cpu/matrix.hpp"
#include "backend/cpu/thread_pool.hpp"
#include "core/arithmetic.hpp"

namespace numcore::cpu {

void execute(const Random& random) {
  using RunBuffer = Buffer<8192>;
  constexpr Index block_bytes = 16;
  constexpr Index block_work = 16;
  note("random");
  const DType compute = random.compute();
  const RandomLoop loop = loops().random[static_cast<std::size_t>(random.distribution)][compute];
  const Index size = state_of(random.out).size;
  const Index per_block = random.elements_per_block();
  const Matrix all = Matrix::dense(elements_of(random.out), 1, size);

  parallel_for(ceil_div(size, per_block), block_work, [&](Index first, Index last) {
    RunBuffer buffer;
    for (Index block = first; block < last;) {
      const std::uint64_t low = random.counter.low + static_cast<std::uint64_t>(block);
      const Counter counter{low, random.counter.high + (low < random.counter.low ? 1 : 0)};
      const auto wanted = static_cast<std::uint64_t>(std::min(last - block, RunBuffer::bytes / block_bytes));
      const auto blocks = static_cast<Index>(std::min(wanted - 1, ~low) + 1);  // The low word must not wrap in a run.

      const Matrix out = all.some_columns(block * per_block, blocks * per_block);
      const bool direct = out.dtype() == compute && out.columns == blocks * per_block;
      loop(random.key, counter, random.parameters.data(), direct ? out.data() : buffer.data(), blocks);
      if (!direct) convert_matrix(Matrix::dense({buffer.data(), compute}, 1, out.columns), out);
      block += blocks;
    }
  });
}

}  // namespace numcore::cpu
