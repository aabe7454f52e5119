#include "backend/cpu/cpu.hpp"

#include <algorithm>
#include <string>

#include "backend/cpu/kernels.hpp"
#include "backend/cpu/loops.hpp"
#include "backend/cpu/machine.hpp"
#include "backend/cpu/memory.hpp"
#include "backend/cpu/stream.hpp"
#include "backend/profile_log.hpp"

namespace numcore::cpu {
namespace {

void profile(const Visitor& operands, FunctionRef<void()> work) {
  std::int64_t bytes = 0;
  for (std::size_t i = 0; i < operands.tensors().size(); ++i) {
    bytes += bytes_in(operands.tensors()[i]) * (operands.uses()[i] == Visitor::Use::updated ? 2 : 1);
  }
  const auto start = ProfileClock::now();
  const std::string_view kernel = kernel_noted_by(work);
  profile_finished({Device(), kernel, {}, bytes}, start, ProfileClock::now());
}

template <class AnyPrimitive>
[[gnu::cold]] void execute_profiled(const AnyPrimitive& primitive) {
  Visitor operands;
  static_cast<void>(primitive.through(operands));
  profile(operands, [&] { execute(primitive); });
}

/// Every call is complete when it returns.
class CpuBackend final : public Backend {
 public:
#define NUMCORE_RUN(Type) \
  void run(const Type& primitive) override { is_profiling() ? execute_profiled(primitive) : execute(primitive); }
  NUMCORE_PRIMITIVES(NUMCORE_RUN)
#undef NUMCORE_RUN

  void upload(std::span<const std::byte> source, const Tensor& destination) override {
    // libstdc++ 12's ranges::copy would move a byte at a time.
    std::copy_n(source.data(), source.size(), pointer_to(address_of(destination)));
  }

  void download(const Tensor& source, std::span<std::byte> destination) override {
    std::copy_n(pointer_to(address_of(source)), destination.size(), destination.begin());
  }

  void synchronize() override {}

  [[nodiscard]] std::shared_ptr<StreamState> default_stream() override { return default_stream_; }
  [[nodiscard]] std::shared_ptr<StreamState> new_stream() override { return std::make_shared<CpuStream>(); }

  [[nodiscard]] Allocator& allocator() noexcept override { return allocator_; }
  [[nodiscard]] bool supports(DType) const noexcept override { return true; }

  [[nodiscard]] std::vector<diagnostics::KernelInfo> kernels() const override {
    std::vector<diagnostics::KernelInfo> found;
    found.reserve(all_kernels.size());
    for (const Kernel& kernel : all_kernels) found.push_back({std::string(kernel.name), kernel.primitive});
    return found;
  }

 private:
  std::shared_ptr<StreamState> default_stream_ = std::make_shared<CpuStream>();
  HostMemory memory_;
  Allocator allocator_{Device(), memory_, physical_memory_bytes() / 8};
};

}  // namespace

DeviceInfo describe() {
  const std::string threads = std::to_string(thread_count());
  const std::string instruction_set = loops().instruction_set;
  return {.name = processor_name(),
          .memory_bytes = physical_memory_bytes(),
          .properties = {{"threads", threads}, {"instruction set", instruction_set}}};
}

std::unique_ptr<Backend> open() {
  // A bad setting is an error now, not in the middle of some later operation.
  static_cast<void>(thread_count());
  static_cast<void>(loops());
  Scratch::prepare();
  return std::make_unique<CpuBackend>();
}

}  // namespace numcore::cpu
