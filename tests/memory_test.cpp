// The caching allocator, and how much an operation allocates.

#include "support/support.hpp"

namespace numcore::test {
namespace {

constexpr std::size_t mebibyte = 1 << 20;

Tensor block_of(std::size_t bytes) { return empty({bytes}, {.dtype = u8}); }

/// The most that `call` holds at once, beyond what was in use before it.
std::size_t peak_of(const std::function<Tensor()>& call) {
  synchronize();
  reset_peak_memory();
  const std::size_t before = memory_stats().bytes_in_use;
  static_cast<void>(call());
  synchronize();
  return memory_stats().peak_bytes_in_use - before;
}

TEST_CASE("the statistics follow a tensor's life") {
  empty_memory_cache();
  const MemoryStats before = memory_stats();
  CHECK(before.bytes_cached == 0);
  {
    const Tensor view = block_of(mebibyte)(slice(0, 1));
    CHECK(memory_stats().bytes_in_use == before.bytes_in_use + mebibyte);
    CHECK(memory_stats().allocations == before.allocations + 1);
  }
  CHECK(memory_stats().bytes_in_use == before.bytes_in_use);
  CHECK(memory_stats().bytes_cached == mebibyte);

  const Tensor again = block_of(mebibyte);
  CHECK(memory_stats().system_allocations == before.system_allocations + 1);
  CHECK(memory_stats().bytes_cached == 0);
}

TEST_CASE("a block is rounded up by at most an eighth") {
  for (const std::size_t bytes : {4097, 100001, 1048577, 3000001}) {
    const std::size_t taken = peak_of([&] { return block_of(bytes); });
    CHECK(taken >= bytes);
    CHECK(taken <= bytes + bytes / 8);
  }
}

TEST_CASE("the cache stays under its limit") {
  const std::size_t limit = memory_stats().cache_limit;
  static_cast<void>(block_of(8 * mebibyte));
  set_memory_cache_limit(3 * mebibyte);
  CHECK(memory_stats().bytes_cached <= 3 * mebibyte);
  static_cast<void>(std::vector{block_of(2 * mebibyte), block_of(2 * mebibyte), block_of(4 * mebibyte)});
  CHECK(memory_stats().bytes_cached <= 3 * mebibyte);
  set_memory_cache_limit(limit);
}

TEST_CASE("after running out of memory the next call works") {
  const std::size_t before = memory_stats().bytes_in_use;
  const Tensor huge = broadcast_to(ones({}), {1000000, 1000000, 1000});
  CHECK_ERROR(memory, "PiB", huge + 1);
  CHECK_ERROR(memory, "", huge.to_vector<float>());
  CHECK(sum(counting({4})).item<int>() == 6);
  CHECK(memory_stats().bytes_in_use < before + mebibyte);
}

TEST_CASE("broadcasting, promotion and views make no full-size temporary") {
  constexpr std::size_t result = 4 * mebibyte;
  constexpr std::size_t small = mebibyte / 4;
  const Tensor matrix = ones({1024, 1024});
  const Tensor narrow = astype(matrix, i8);
  const Tensor mask = matrix > 0;
  const Tensor row = ones({1024}, {.dtype = f16});
  CHECK(peak_of([&] { return matrix + row; }) < result + small);
  CHECK(peak_of([&] { return narrow * transpose(matrix); }) < result + small);
  CHECK(peak_of([&] { return sqrt(flip(narrow)); }) < result + small);
  CHECK(peak_of([&] { return where(mask, row, matrix); }) < result + small);
  CHECK(peak_of([&] { return concat({narrow(slice(0, 512)), matrix(slice(512, {}))}); }) < result + small);
  CHECK(peak_of([&] { return matrix += narrow; }) < small);
  CHECK(peak_of([&] { return mean(narrow); }) < small);
  CHECK(peak_of([&] { return var(transpose(matrix)); }) < small);
}

}  // namespace
}  // namespace numcore::test
