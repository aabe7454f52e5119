// Ranks that disagree, pass bad arguments, or stop.

#include <csignal>
#include <cstdlib>

#include "ranks.hpp"

namespace numcore::test {
namespace {

using distributed::average_gradients;

TEST_CASE_FIXTURE(Ranks, "ranks that disagree all get the error, and can go on") {
  if (size == 1) {
    MESSAGE("skipped: one rank cannot disagree");
    return;
  }
  const bool is_odd = rank == size - 1;
  const std::string last = " on rank " + std::to_string(size - 1);
  const Tensor x = ones({size, 6});
  const Tensor reshaped = is_odd ? reshape(x, {size, 2, 3}) : x;
  const Tensor retyped = is_odd ? astype(x, i32) : x;

  const std::string shapes = to_string(x.shape()) + " on rank 0 and " + to_string(Shape{size, 2, 3}) + last;
  CHECK_ERROR(shape, "all_reduce: the ranks differ in shape: " + shapes, world.all_reduce(reshaped));
  CHECK_ERROR(shape, shapes, world.reduce(reshaped, 0));
  CHECK_ERROR(shape, shapes, world.broadcast(reshaped, 0));
  CHECK_ERROR(shape, shapes, world.all_gather(reshaped));
  CHECK_ERROR(shape, shapes, world.reduce_scatter(reshaped));
  CHECK_ERROR(shape, shapes, world.all_to_all(reshaped));
  CHECK_ERROR(shape, "differ in shape", world.all_to_all(is_odd ? ones({}) : x));
  CHECK_ERROR(dtype, "f32 on rank 0 and i32" + last, world.all_reduce(retyped, {.reduction = Reduction::mean}));
  CHECK_ERROR(value, "undefined" + last, world.all_gather(is_odd ? Tensor() : x));
  CHECK_ERROR(value, "broadcast with root 99" + last, world.broadcast(x, is_odd ? 99 : 0));
  CHECK_ERROR(value, "all_reduce by max" + last,
              world.all_reduce(x, {.reduction = is_odd ? Reduction::max : Reduction::sum}));
  CHECK_ERROR(value, "all_gather on rank 0 and barrier" + last,
              is_odd ? world.barrier() : static_cast<void>(world.all_gather(x)));
  CHECK_ERROR(shape, "tensor 1's shape: " + shapes, average_gradients(world, {x, reshaped}));
  CHECK_ERROR(value, "of 1 tensors", average_gradients(world, is_odd ? Tensors{x} : Tensors{x, x}));
  const auto either = [&](const Tensor& y) {
    return sum(std::array{world.all_reduce(y), world.all_reduce(y)}.at(is_odd ? 1 : 0));
  };
  CHECK_ERROR(value, "a backward pass through call", grad(either)(x));
  if (current_device() != Device()) CHECK_ERROR(device, "cpu" + last, world.all_reduce(is_odd ? x.to(Device()) : x));

  CHECK(world.all_reduce(x).to_vector<int>() == std::vector(6 * size, size));
  CHECK(world.without_checks().all_reduce(reshaped).to_vector<int>() == std::vector(6 * size, size));
}

TEST_CASE_FIXTURE(Ranks, "bad arguments") {
  const Tensor x = ones({size + 1});
  for (const Communicator& group : {world, world.without_checks()}) {
    CHECK_ERROR(value, "all_reduce: a tensor is undefined", group.all_reduce({}));
    CHECK_ERROR(value, "broadcast: there is no rank -1", group.broadcast(x, -1));
    CHECK_ERROR(value, "reduce: there is no rank", group.reduce(x, size));
    CHECK_ERROR(value, "no reduction number 9", group.all_reduce(x, {.reduction = static_cast<Reduction>(9)}));
    CHECK_ERROR(dtype, "a mean needs floats", group.all_reduce(arange(3), {.reduction = Reduction::mean}));
    CHECK_ERROR(dtype, "no order", group.all_reduce(astype(x, c64), {.reduction = Reduction::min}));
    CHECK_ERROR(shape, "an entry for each", group.reduce_scatter(x));
    CHECK_ERROR(shape, "an entry for each", group.all_to_all(x(0)));
    CHECK_ERROR(shape, "16", group.all_gather(ones(Shape::filled(max_rank, 1))));
    CHECK_ERROR(dtype, "a mean needs floats", average_gradients(group, {x, arange(3)}));
    CHECK_ERROR(value, "must not be negative", average_gradients(group, {x}, {.bucket_bytes = -1}));
  }
  CHECK_ERROR(value, "send: there is no rank", world.send(x, std::int64_t{1} << 32));
  CHECK_ERROR(value, "receive: there is no rank", world.receive(-1));
  CHECK_ERROR(value, "would wait for itself", world.send(x, rank));
  CHECK_ERROR(value, "would wait for itself", world.receive(rank));
  CHECK_ERROR(value, "undefined", world.send_receive({}, {.to = next, .from = previous}));
  CHECK_ERROR(unsupported, "all_reduce: ", compile([&](const Tensor& y) { return world.all_reduce(y); })(x));
  CHECK_ERROR(unsupported, "send_receive: ", compile([&](const Tensor& y) {
                return world.send_receive(y, {.to = next, .from = previous});
              })(x));
}

TEST_CASE_FIXTURE(Ranks, "a rank that drops a group does not leave the others waiting") {
  if (size == 1) {
    MESSAGE("skipped: there are no others");
    return;
  }
  {
    const Communicator group = world.split(0);
    if (rank != 1) {
      CHECK_ERROR(device, "all_reduce: rank 1 has ended or dropped", group.all_reduce(ones({2})));
      CHECK_ERROR(device, "barrier: rank 1 has ended or dropped", group.barrier());
    }
  }
  CHECK(world.split(0).all_reduce(ones({}, {.device = Device()})).item<int>() == size);
}

// A job needs processes of its own, so it runs only when it is asked for by name.

TEST_CASE_FIXTURE(Ranks, "job: a rank ends early" * doctest::skip()) {
  if (rank != 1) CHECK_ERROR(device, "rank 1 has ended", world.all_reduce(ones({2})));
}

TEST_CASE_FIXTURE(Ranks, "job: a rank is killed" * doctest::skip()) {
  if (rank == 1) std::raise(SIGKILL);
  world.barrier();
}

TEST_CASE_FIXTURE(Ranks, "job: a rank exits with an error" * doctest::skip()) {
  if (rank == 1) std::exit(37);  // NOLINT(concurrency-mt-unsafe): no other thread exits
  static_cast<void>(world.receive(1));
}

}  // namespace
}  // namespace numcore::test
