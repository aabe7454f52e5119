// What the collectives and messages compute.

#include <cmath>
#include <limits>
#include <random>

#include "ranks.hpp"

namespace numcore::test {
namespace {

std::vector<Reduction> reductions_of(DType dtype) {
  std::vector reductions{Reduction::sum, Reduction::prod};
  if (is_float(dtype) || is_complex(dtype)) reductions.push_back(Reduction::mean);
  if (!is_complex(dtype)) reductions.insert(reductions.end(), {Reduction::max, Reduction::min});
  return reductions;
}

struct Compared : Ranks {
  void check_copies(const Shape& shape, DType dtype, std::uint64_t seed) const {
    INFO("copies of ", dtype, shape, " with seed ", seed);
    const int root = static_cast<int>(seed % size);
    const Holdings held(size, shape, dtype, seed);
    const Tensor x = held.strided(rank);
    held.expect(world.broadcast(x, root), shape, held.of(root));
    held.expect(world.all_gather(x), stacked(size, shape), held.gathered());
    held.expect(world.send_receive(x, {.to = next, .from = previous}), shape, held.of(previous));
    held.expect(x, shape, held.of(rank));

    const Holdings blocks(size, stacked(size, shape), dtype, seed);
    blocks.expect(world.all_to_all(blocks.strided(rank)), stacked(size, shape), blocks.dealt(rank));
  }

  void check_reductions(const Shape& shape, DType dtype, Reduction reduction, std::uint64_t seed) const {
    INFO("reduction ", static_cast<int>(reduction), " of ", dtype, shape, " with seed ", seed);
    const int root = static_cast<int>(seed % size);
    const bool is_mean = reduction == Reduction::mean;
    const Holdings held(size, shape, dtype, seed);
    const Tensor x = held.strided(rank);
    held.expect(world.all_reduce(x, {.reduction = reduction}), shape, held.reduced(reduction), is_mean);
    const Tensor on_root = world.reduce(x, root, {.reduction = reduction});
    CHECK(on_root.defined() == (rank == root));
    if (rank == root) held.expect(on_root, shape, held.reduced(reduction), is_mean);
    held.expect(x, shape, held.of(rank));

    const Holdings blocks(size, stacked(size, shape), dtype, seed);
    blocks.expect(world.reduce_scatter(blocks.strided(rank), {.reduction = reduction}), shape,
                  blocks.block(blocks.reduced(reduction), rank), is_mean);
  }
};

TEST_CASE_FIXTURE(Compared, "every dtype, with every reduction") {
  std::uint64_t seed = 0;
  for (const DType dtype : supported_dtypes()) {
    check_copies({5, 7}, dtype, ++seed);
    for (const Reduction reduction : reductions_of(dtype)) check_reductions({5, 7}, dtype, reduction, ++seed);
  }
}

TEST_CASE_FIXTURE(Compared, "random shapes, a scalar, an empty tensor and a long one") {
  std::mt19937 engine(7);
  std::vector<Shape> shapes{Shape{}, Shape{3, 0}, Shape{1}, Shape{20'011}};
  while (shapes.size() < 10) {
    Shape& shape = shapes.emplace_back(Shape::filled(static_cast<int>(1 + engine() % 4), 0));
    for (std::int64_t& extent : shape) extent = static_cast<std::int64_t>(1 + engine() % 6);
  }
  for (const Shape& shape : shapes) {
    check_copies(shape, f32, engine());
    for (const Reduction reduction : {Reduction::sum, Reduction::max})
      check_reductions(shape, f32, reduction, engine());
  }
}

TEST_CASE_FIXTURE(Ranks, "a broadcast view is sent in full, and a result is new memory") {
  const Tensor x = full({}, rank + 1.0);
  CHECK(world.all_reduce(broadcast_to(x, {2, 3})).to_vector<int>() == std::vector(6, size * (size + 1) / 2));
  CHECK_FALSE(world.broadcast(x, 0).shares_storage(x));
  CHECK_FALSE(world.all_reduce(x).shares_storage(x));
}

TEST_CASE_FIXTURE(Ranks, "a NaN on any rank reaches the maximum and the minimum") {
  std::vector<float> values(size, 1);
  values[rank] = std::numeric_limits<float>::quiet_NaN();
  for (const Reduction reduction : {Reduction::max, Reduction::min}) {
    for (const float x : world.all_reduce(tensor(values), {.reduction = reduction}).to_vector<float>()) {
      CHECK(std::isnan(x));
    }
  }
}

TEST_CASE_FIXTURE(Ranks, "integers wrap, and unsigned ones compare as such") {
  const auto total_of = [&]<class T>(T value) { return world.all_reduce(tensor(std::vector(200, value))); };
  CHECK(total_of(std::uint8_t{200}).to_vector<int>() == std::vector(200, 200 * size % 256));
  CHECK(total_of(std::int16_t{30'000}).to_vector<int>() ==
        std::vector<int>(200, static_cast<std::int16_t>(30'000 * size)));
  const std::uint64_t huge = (std::uint64_t{1} << 63) + 1;
  CHECK(total_of(huge).to_vector<std::uint64_t>() == std::vector(200, huge * size));
  const Tensor x = tensor(std::vector{rank == 0 ? huge : 5});
  CHECK(world.all_reduce(x, {.reduction = Reduction::max}).item<std::uint64_t>() == huge);
}

TEST_CASE_FIXTURE(Ranks, "narrow floats are rounded once") {
  // Above 256, bf16 has only even numbers, so adding the ones singly would lose them.
  const std::array totals{256, 256, 258, 260};
  CHECK(world.all_reduce(full({}, rank == 0 ? 256 : 1, {.dtype = bf16})).item<int>() == totals.at(size - 1));
  // The sum is past the range of f16, and the mean is not.
  CHECK(world.all_reduce(full({}, 60'000, {.dtype = f16}), {.reduction = Reduction::mean}).item<int>() == 60'000);
}

TEST_CASE_FIXTURE(Ranks, "messages bring their shape and dtype, in order") {
  if (rank != 0) {
    world.send(counting({rank, 2}, i16), 0);
    world.send(empty({0, rank}), 0);
    world.send(full({}, rank + 0.5), 0);
    return;
  }
  for (int from = size - 1; from > 0; --from) {
    const Tensor first = world.receive(from);
    CHECK(first.device() == current_device());
    CHECK(content(first) == content(counting({from, 2}, i16)));
    CHECK(world.receive(from).shape() == Shape{0, from});
    const Tensor last = world.receive(from, {.device = Device()});
    CHECK(last.device() == Device());
    CHECK(last.item<double>() == from + 0.5);
  }
}

TEST_CASE_FIXTURE(Ranks, "a shift along a line of ranks, in tensors of different sizes") {
  distributed::SendReceiveOptions peers;
  if (rank + 1 < size) peers.to = rank + 1;
  if (rank > 0) peers.from = rank - 1;
  const Tensor arrived = world.send_receive(full({100'000 * (rank + 1)}, rank, {.dtype = i32}), peers);
  CHECK(arrived.defined() == (rank > 0));
  if (rank > 0) CHECK(arrived.to_vector<int>() == std::vector(100'000 * rank, rank - 1));
}

TEST_CASE_FIXTURE(Ranks, "a rank that sends nothing needs no tensor") {
  distributed::SendReceiveOptions peers;
  if (rank + 1 < size) peers.to = rank + 1;
  if (rank > 0) peers.from = rank - 1;
  const Tensor arrived = world.send_receive(peers.to ? full({}, rank) : Tensor(), peers);
  REQUIRE(arrived.defined() == (rank > 0));
  if (rank == 0) return;
  CHECK(arrived.device() == current_device());
  CHECK(arrived.item<int>() == rank - 1);
}

TEST_CASE_FIXTURE(Ranks, "a collective is ordered with the work of other streams") {
  const Stream writer;
  const Stream carrier;
  const Tensor x = zeros({1 << 18});
  for (int round = 1; round <= 3; ++round) {
    {
      const StreamScope scope(writer);
      for (int i = 0; i < 10; ++i) x += 1;
    }
    const Tensor total = [&] {
      const StreamScope scope(carrier);
      return world.all_reduce(x);
    }();
    x += 5;
    CHECK(total.to_vector<int>() == std::vector(1 << 18, (15 * round - 5) * size));
  }
}

}  // namespace
}  // namespace numcore::test
