// The cutting that long tensors get, with pieces so short that small ones get it too.

#include "distributed/group.hpp"
#include "ranks.hpp"

namespace numcore::test {
namespace {

TEST_CASE_FIXTURE(Ranks, "MPI's messages in pieces") {
  const DeviceScope on_host("cpu");
  distributed::detail::MpiCollectives mpi(distributed::detail::CommunicatorAccess::group(world).channel(), 24);
  for (const auto& [length, dtype] : {std::pair{5, f32}, {6, f32}, {7, f32}, {18, i32}, {5, c128}}) {
    INFO(length, " of ", dtype);
    const Shape one{length};
    const Shape each{size, length};
    const Holdings held(size, one, dtype, length);
    const Holdings blocks(size, each, dtype, length);
    const auto result_of = [&, type = dtype](auto collective, const Holdings& from, const Shape& shape, auto... rest) {
      Tensor out = full(shape, 99, {.dtype = type});
      (mpi.*collective)(from.dense(rank), out, rest...);
      return out;
    };
    held.expect(result_of(&Collectives::all_reduce, held, one), one, held.reduced(Reduction::sum));
    held.expect(result_of(&Collectives::all_gather, held, each), each, held.gathered());
    blocks.expect(result_of(&Collectives::all_to_all, blocks, each), each, blocks.dealt(rank));
    blocks.expect(result_of(&Collectives::reduce_scatter, blocks, one), one,
                  blocks.block(blocks.reduced(Reduction::sum), rank));
    const Tensor on_root = result_of(&Collectives::reduce, held, one, size - 1);
    if (rank == size - 1) held.expect(on_root, one, held.reduced(Reduction::sum));

    const Tensor x = held.dense(rank);
    const Tensor arrived = zeros_like(x);
    mpi.exchange(Message{x, next}, Message{arrived, previous});
    held.expect(arrived, one, held.of(previous));
    mpi.broadcast(x, size - 1);
    held.expect(x, one, held.of(size - 1));
  }
}

}  // namespace
}  // namespace numcore::test
