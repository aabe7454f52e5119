// Every call of a real Vulkan driver fails in turn. Each case runs in a process of its own, and opens the device only
// in its children.

#include "faulty_vulkan.hpp"

#include "child.hpp"
#include "numcore/stream.hpp"
#include "sweep.hpp"

namespace numcore::test {
namespace {

const Device gpu0(DeviceKind::vulkan);

using Values = std::vector<std::int32_t>;

/// Opens the device, and uses all of it but kernels.
void transfer() {
  const Timer timer(default_stream(gpu0));
  const Tensor x = tensor(Values{1, 2, 3}, {3}, {.device = gpu0});
  static_cast<void>(default_stream(gpu0).record().is_done());
  expect_right(x.to_vector<std::int32_t>() == Values{1, 2, 3});
  static_cast<void>(timer.elapsed());
}

bool has_device() {
  const bool found = holds_in_child([] { return error_of(transfer) == "no error"; });
  if (!found) MESSAGE("vulkan:0 is not available");
  return found;
}

std::string leaks() {
  empty_memory_cache(gpu0);
  // What a queue keeps: four batches with a buffer each, and a buffer to read back through.
  for (const auto& [type, count] : std::map<std::string, int>{{"Device", 1},
                                                              {"Buffer", 5},
                                                              {"Memory", 5},
                                                              {"CommandPool", 4},
                                                              {"Semaphore", 1},
                                                              {"PipelineLayout", 1},
                                                              {"ShaderModule", 0},
                                                              {"PipelineCache", 0}}) {
    if (faulty_vulkan().alive[type] != count) return type + " leaks";
  }
  return "";
}

/// Makes a call of `work` run out of memory, and then repeats the work.
std::optional<std::string> run_out(int number, const std::function<void()>& work) {
  faulty_vulkan().failing_call = faulty_vulkan().calls + number;
  const std::string error = error_of(work);
  const std::string& function = faulty_vulkan().failed_function;
  if (function.empty() && error == "no error") return std::nullopt;
  const std::string next = error_of(work);
  // Commands that could not be recorded are gone, so no later result can be trusted.
  if (function == "vkEndCommandBuffer") return contains(error, "lost") && contains(next, "lost") ? "" : next;
  if (error != "no error" && !error.starts_with("memory: ")) return function + " gave " + error;
  return next != "no error" ? "after " + function + ": " + next : "";
}

}  // namespace

TEST_CASE("opening a device and copying may run out of memory at any call") {
  if (!has_device()) return;
  CHECK(sweep([](int number) {
          const auto problem = run_out(number, transfer);
          return problem == "" && faulty_vulkan().failed_function != "vkEndCommandBuffer" ? leaks() : problem;
        }) > 50);
}

TEST_CASE("queued work survives running out of memory at any later call") {
  if (!has_device()) return;
  CHECK(sweep([](int number) {
          const Tensor x = tensor(Values{1, 2, 3}, {3}, {.device = gpu0});
          return run_out(number, [&] { expect_right((x + x).to_vector<std::int32_t>() == Values{2, 4, 6}); });
        }) > 5);
}

TEST_CASE("the device may be lost at any call") {
  if (!has_device()) return;
  CHECK(sweep([](int number) -> std::optional<std::string> {
          const DeviceScope open(gpu0);
          faulty_vulkan().loses_device = true;
          faulty_vulkan().failing_call = faulty_vulkan().calls + number;
          const std::string first = error_of(transfer);
          if (faulty_vulkan().failed_function.empty()) return std::nullopt;
          for (const std::string& error : {first, error_of(transfer)}) {
            if (!error.starts_with("device: ") || !contains(error, "until the process restarts")) return error;
          }
          empty_memory_cache(gpu0);
          return memory_stats(gpu0).bytes_in_use == 0 && sum(ones({3}, {.device = "cpu"})).item<int>() == 3 ? ""
                                                                                                            : "a leak";
        }) > 10);
}

}  // namespace numcore::test
