// What only the Vulkan backend has. Each case runs in a process of its own.

#include <algorithm>
#include <numeric>
#include <random>
#include <thread>

#include "backend/vulkan/glsl.hpp"
#include "backend/vulkan/heap.hpp"
#include "child.hpp"
#include "listed.hpp"
#include "numcore/diagnostics.hpp"
#include "support/support.hpp"

namespace numcore::test {
namespace {

/// The first operand of each instruction with this opcode.
std::vector<std::uint32_t> first_operands(const std::vector<std::uint32_t>& words, std::uint32_t opcode) {
  std::vector<std::uint32_t> found;
  for (std::size_t at = 5; at < words.size(); at += words[at] >> 16) {
    if ((words[at] & 0xFFFF) == opcode) found.push_back(words[at + 1]);
  }
  return found;
}

bool has_capability(const vulkan::Spirv& spirv, std::uint32_t capability) {
  return std::ranges::count(first_operands(spirv.words, 17), capability) == 1;
}

vulkan::Spirv spirv_of(const gpu::ProgramRequest& request, bool has_f64) {
  return vulkan::finish_module(vulkan::compile_glsl(request.key, vulkan::source_of(request, has_f64, true)), {});
}

}  // namespace

TEST_CASE("kernels without f64 build for a device that lacks it") {
  constexpr std::uint32_t float64 = 10;
  for (const auto& request : listed_requests("portable/")) {
    if (contains(request.key, "F64") || contains(request.key, "C128") || contains(request.key, "EXACT")) continue;
    CHECK_MESSAGE(!has_capability(spirv_of(request, false), float64), request.key);
  }
}

TEST_CASE("cooperative matrices get their component types") {
  constexpr std::uint32_t bfloat16_matrices = 5118;
  for (const auto& request : listed_requests("vulkan/")) {
    const vulkan::Spirv spirv = spirv_of(request, true);
    CHECK(spirv.uses_cooperative_matrices);
    CHECK(first_operands(spirv.words, 4456).size() == 3);
    CHECK(has_capability(spirv, bfloat16_matrices) == contains(request.key, "BF16"));
  }
}

TEST_CASE("a compile error names the file and line") {
  const std::string source =
      "#version 460\n#extension GL_GOOGLE_cpp_style_line_directive : require\n#line 7 \"mine.h\"\nvoid main() { "
      "nonsense; }";
  CHECK_ERROR(compile, "mine.h:7", vulkan::compile_glsl("bad", source));
}

TEST_CASE("the heap never overlaps blocks and gives every chunk back") {
  const vulkan::LogicalDevice device(vulkan::adapters().front());
  vulkan::Heap heap(device);
  std::mt19937 random(1);
  std::vector<Block> held;
  int chunks_returned = 0;
  for (int step = 0; step < 5000 || !held.empty(); ++step) {
    if (step < 5000 && (held.empty() || random() % 5 < 3)) {
      const std::size_t size = block_alignment * (1 + random() % 1000);
      const Block block{heap.acquire(size).value(), size};
      REQUIRE(bits(block.address) % block_alignment == 0);
      REQUIRE(std::ranges::none_of(held, [&](const Block& other) {
        return bits(block.address) < bits(other.address) + other.size &&
               bits(other.address) < bits(block.address) + size;
      }));
      held.push_back(block);
    } else {
      std::swap(held[random() % held.size()], held.back());
      chunks_returned += heap.release(held.back()) && step >= 5000 ? 1 : 0;
      held.pop_back();
    }
  }
  // About a thousand blocks of 128 KB were left, which fit two or three chunks.
  CHECK(chunks_returned >= 2);
  CHECK(chunks_returned <= 4);
  CHECK_ERROR(memory, "split the tensor", heap.acquire(device.adapter.largest_allocation));
}

TEST_CASE("transfers larger than the staging buffers arrive whole") {
  std::vector<std::int32_t> values((20 << 20) / 4 + 3);
  std::iota(values.begin(), values.end(), 0);
  CHECK(tensor(values).to_vector<std::int32_t>() == values);
}

TEST_CASE("a launch of more groups than one row reaches every element") {
  const diagnostics::SpecializeScope general(diagnostics::Specialize::never);
  const std::int64_t size = 256 * (32768 + 5) + 1;
  const auto values = full({size}, 7, {.dtype = u8}).to_vector<std::uint8_t>();
  CHECK(std::ranges::count(values, 7) == size);
}

TEST_CASE("dependent launches keep their order across batches and threads") {
  std::vector<std::thread> threads;
  threads.reserve(4);
  for (int thread = 0; thread < 4; ++thread) {
    threads.emplace_back([thread] {
      Tensor x = full({300}, thread);
      for (int step = 0; step < 700; ++step) x = flip(x) + 1;
      CHECK(sum(x).item<std::int64_t>() == 300 * (thread + 700));
    });
  }
  for (std::thread& thread : threads) thread.join();
}

TEST_CASE("general and exact kernels give the same bits") {
  const random::Generator generator(5);
  const Tensor a = random::normal(generator, {70, 4100});
  const auto results = [&](diagnostics::Specialize policy) {
    const diagnostics::SpecializeScope scope(policy);
    std::vector<std::vector<float>> all;
    for (const Tensor& result : {sum(a), sum(a, {.axis = 0}), var(a, {.axis = 1}), cumsum(a), tanh(a),
                                 matmul(a, transpose(a)), matmul(a, a(0))}) {
      all.push_back(result.to_vector<float>());
    }
    return all;
  };
  CHECK((results(diagnostics::Specialize::never) == results(diagnostics::Specialize::always)));
}

TEST_CASE("a case that keeps coming up gets its exact kernel") {
  const Tensor x = ones({5}, {.dtype = i16});
  const diagnostics::LaunchLog log;
  for (int i = 0; i < 200; ++i) static_cast<void>(-x);
  CHECK_FALSE(contains(log.launches().front().variant, "EXACT=1"));
  CHECK(contains(log.launches().back().variant, "EXACT=1"));
}

TEST_CASE("a forked child gets an error and keeps the CPU") {
  const Tensor inherited = ones({3});
  CHECK(holds_in_child([&] {
    return contains(error_of([&] { static_cast<void>(inherited + 1); }), "after fork") &&
           attempt([] { return sum(ones({3}, {.device = "cpu"})).item<float>(); }).value_or(0) == 3;
  }));
}

TEST_CASE("static tensors and unfinished work survive the exit") {
  static const Tensor global = random::normal(random::Generator(1), {1 << 22});
  thread_local const Tensor local = tanh(global);
  CHECK(local.size() == 1 << 22);
}

}  // namespace numcore::test
