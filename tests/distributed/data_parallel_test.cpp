// Averaging gradients, and sharing out a random stream.

#include <set>

#include "ranks.hpp"

namespace numcore::test {
namespace {

using distributed::average_gradients;
using distributed::local_generator;

TEST_CASE_FIXTURE(Ranks, "gradients are averaged alike in buckets of any size") {
  const std::vector<std::pair<Shape, DType>> forms{{{3, 4}, f32}, {{5}, bf16}, {{}, f32},      {{0, 2}, f32},
                                                   {{90}, f32},   {{2}, c64},  {{2, 3}, bf16}, {{4}, f32}};
  std::vector<Holdings> held;
  Tensors gradients;
  for (const auto& [shape, dtype] : forms) {
    gradients.push_back(held.emplace_back(size, shape, dtype, gradients.size()).strided(rank));
  }
  for (const int bucket_bytes : {0, 100, 1 << 20}) {
    const Tensors means = average_gradients(world, gradients, {.bucket_bytes = bucket_bytes});
    REQUIRE(means.size() == forms.size());
    for (std::size_t i = 0; i < means.size(); ++i) {
      held[i].expect(means[i], forms[i].first, held[i].reduced(Reduction::mean), true);
    }
    CHECK(means[0].shares_storage(means[7]) == (bucket_bytes >= 100));
    CHECK(means[0].shares_storage(means[4]) == (bucket_bytes > 100));
  }
  CHECK(average_gradients(world, {}).empty());
}

TEST_CASE_FIXTURE(Ranks, "the ranks' parts join into the draw of one process") {
  const random::Generator shared(5);
  const random::Generator alone(5);
  const Tensor own = random::bits(local_generator(world, shared, {.blocks = 6}), {24});
  CHECK(content(world.all_gather(own)) == content(random::bits(alone, {size, 24})));
  CHECK(shared.offset() == alone.offset());
  CHECK_ERROR(value, "at least one block", local_generator(world, shared, {.blocks = 0}));
}

TEST_CASE_FIXTURE(Ranks, "parts overlap neither each other nor what follows them") {
  const DeviceScope on_host("cpu");
  for (const auto engine : {random::Engine::philox, random::Engine::pcg64, random::Engine::xoshiro256}) {
    const random::Generator shared(5, {.engine = engine});
    const Tensor first = world.all_gather(random::bits(local_generator(world, shared), {50}));
    const Tensor second = world.all_gather(random::bits(local_generator(world, shared), {50}));
    const auto words = concat({first, second, random::bits(shared, {1, 50})}).to_vector<std::uint32_t>();
    CHECK(std::set(words.begin(), words.end()).size() == words.size());
  }
}

}  // namespace
}  // namespace numcore::test
