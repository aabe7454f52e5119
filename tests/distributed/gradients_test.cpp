// Gradients through collectives, against those of one process that holds every rank's tensor.

#include <functional>

#include "ranks.hpp"

namespace numcore::test {
namespace {

using Function = std::function<Tensor(const Tensor&)>;

struct Differentiated : Ranks {
  /// Each rank's argument, which has a block for each rank. Small integers keep the derivatives exact, and make ties.
  const Tensor all = astype(random::integers(random::Generator(3), {size, size, 5}, -2, 3), f32);

  static void check_close(const Tensor& found, const Tensor& wanted) {
    CHECK(found.shape() == wanted.shape());
    // Only a division, by the ranks or by the ties, rounds.
    CHECK(max(abs(found - wanted)).item<double>() <= 1e-6 * max(abs(wanted)).item<double>());
  }

  /// `alone` gives the stack of the results that `collective` gives on the ranks.
  void check(const Function& collective, const Function& alone) const {
    const Tensor weights = counting(alone(all).shape()) + 1;
    const Tensor direction = counting(all.shape()) + 1;
    const auto own_loss = [&](const Tensor& x) { return sum(square(collective(x)) * weights(rank)); };
    const auto whole_loss = [&](const Tensor& x) { return sum(square(alone(x)) * weights); };
    const Tensor own = all(rank);
    check_close(world.all_gather(grad(own_loss)(own)), grad(whole_loss)(all));
    check_close(world.all_gather(grad(checkpoint(own_loss))(own)), grad(whole_loss)(all));
    check_close(world.all_gather(hvp(own_loss, own, direction(rank))), hvp(whole_loss, all, direction));
    check_close(world.all_gather(jvp(collective, own, direction(rank)).tangent), jvp(alone, all, direction).tangent);
  }

  [[nodiscard]] Tensor everywhere(const Tensor& x) const { return broadcast_to(x, stacked(size, x.shape())); }
};

TEST_CASE_FIXTURE(Differentiated, "the gradients of reductions") {
  const std::vector<std::pair<Reduction, Function>> cases{
      {Reduction::sum, [](const Tensor& x) { return sum(x, {.axis = 0}); }},
      {Reduction::mean, [](const Tensor& x) { return mean(x, {.axis = 0}); }},
      {Reduction::prod, [](const Tensor& x) { return prod(x, {.axis = 0}); }},
      {Reduction::max, [](const Tensor& x) { return max(x, {.axis = 0}); }}};
  for (const auto& one : cases) {
    INFO("reduction ", static_cast<int>(one.first));
    check([&](const Tensor& x) { return world.all_reduce(x(0), {.reduction = one.first}); },
          [&](const Tensor& x) { return everywhere(one.second(x)(0)); });
    check([&](const Tensor& x) { return world.reduce_scatter(x, {.reduction = one.first}); }, one.second);
  }
}

TEST_CASE_FIXTURE(Differentiated, "the gradients of copies") {
  check([&](const Tensor& x) { return world.all_gather(x); }, [&](const Tensor& x) { return everywhere(x); });
  check([&](const Tensor& x) { return world.all_to_all(x); }, [](const Tensor& x) { return swapaxes(x, 0, 1); });
  check([&](const Tensor& x) { return world.broadcast(x, size - 1); },
        [&](const Tensor& x) { return everywhere(x(size - 1)); });
}

TEST_CASE_FIXTURE(Ranks, "a result may be written in place, since nothing is saved") {
  const auto loss = [&](const Tensor& x) { return sum(world.all_reduce(x) += 1); };
  CHECK(grad(loss)(ones({2})).to_vector<int>() == std::vector{size, size});
}

TEST_CASE_FIXTURE(Ranks, "what has no gradient says so") {
  const auto through_ring = [&](const Tensor& x) { return world.send_receive(x, {.to = next, .from = previous}); };
  CHECK_ERROR(unsupported, "stop_gradient", grad(through_ring)(ones({})));

  Tape tape;
  const Tensor x = tape.watch(ones({}));
  const Tensor largest = world.reduce(x, 0, {.reduction = Reduction::max});
  if (rank == 0) CHECK_ERROR(unsupported, "reduce", tape.gradient(largest, x));
}

}  // namespace
}  // namespace numcore::test
