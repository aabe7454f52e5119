#include "backend/instruments.hpp"

#include <algorithm>
#include <utility>
#include <vector>

#include "core/format.hpp"

namespace numcore {
namespace {

using diagnostics::MemoryGuard;
using diagnostics::Specialize;

constexpr std::size_t guard_size = block_alignment;
constexpr std::byte guard_byte{0xA5};
constexpr std::byte poison_byte{0xFF};

thread_local std::vector<diagnostics::Launch>* current_log = nullptr;
thread_local std::string_view* first_kernel = nullptr;
thread_local MemoryGuard::State* current_guard = nullptr;
thread_local Specialize current_policy = Specialize::when_it_pays;

Tensor bytes_at(const Allocation& allocation, std::int64_t offset, std::size_t size) {
  return make_tensor(allocation.storage, allocation.data + offset, u8, {size}, {1});
}

bool is_intact(Backend& backend, const Allocation& allocation, std::int64_t offset) {
  std::array<std::byte, guard_size> bytes{};
  backend.download(bytes_at(allocation, offset, guard_size), bytes);
  return std::ranges::count(bytes, guard_byte) == guard_size;
}

}  // namespace

struct MemoryGuard::State {
  struct Guarded {
    Backend* backend;
    Allocation allocation;
    std::size_t size;
  };

  State* outer;
  std::vector<Guarded> guarded;
};

void note_launch(std::string_view kernel, std::string_view variant) {
  if (current_log != nullptr) current_log->push_back({std::string(kernel), std::string(variant)});
  if (first_kernel != nullptr) *std::exchange(first_kernel, nullptr) = kernel;
}

bool is_logging_launches() noexcept { return current_log != nullptr; }

std::string_view kernel_noted_by(FunctionRef<void()> work) {
  struct Listener {
    Listener() noexcept { first_kernel = &kernel; }
    ~Listener() { first_kernel = nullptr; }

    std::string_view kernel;
  } listener;
  work();
  return listener.kernel;
}

Specialize specialize_policy() noexcept { return current_policy; }

Allocation allocate_storage(Backend& backend, std::size_t size) {
  const std::size_t margin = current_guard != nullptr ? guard_size : 0;
  auto storage = std::make_shared<Storage>(backend.allocator(), size + 2 * margin);
  const Address start = storage->block().address;
  Allocation allocation{std::move(storage), start + static_cast<std::int64_t>(margin)};
  if (current_guard != nullptr) {
    std::vector<std::byte> pattern(size + 2 * margin, guard_byte);
    std::fill_n(pattern.begin() + guard_size, size, poison_byte);
    backend.upload(pattern, bytes_at(allocation, -static_cast<std::int64_t>(margin), pattern.size()));
    current_guard->guarded.push_back({&backend, allocation, size});
  }
  return allocation;
}

namespace diagnostics {

std::string_view to_string(Primitive primitive) noexcept {
  constexpr std::array names{"map",       "copy",    "gather",    "reduce", "scan",     "matmul",    "random",
                             "scatter",   "sort",    "compact",   "search", "distance", "normalize", "convolution",
                             "attention", "fourier", "factorize", "sparse", "lowbit"};
  return names[static_cast<std::size_t>(primitive)];
}

LaunchLog::LaunchLog() : outer_(std::exchange(current_log, &launches_)) {}
LaunchLog::~LaunchLog() { current_log = outer_; }

SpecializeScope::SpecializeScope(Specialize policy) : outer_(std::exchange(current_policy, policy)) {}
SpecializeScope::~SpecializeScope() { current_policy = outer_; }

MemoryGuard::MemoryGuard() : state_(std::make_unique<State>(State{current_guard, {}})) { current_guard = state_.get(); }
MemoryGuard::~MemoryGuard() { current_guard = state_->outer; }

std::vector<std::string> MemoryGuard::check() {
  std::vector<std::string> faults;
  for (const auto& [backend, allocation, size] : std::exchange(state_->guarded, {})) {
    if (!is_intact(*backend, allocation, -static_cast<std::int64_t>(guard_size))) {
      faults.push_back(format("a write before the start of a {}-byte allocation", size));
    }
    if (!is_intact(*backend, allocation, static_cast<std::int64_t>(size))) {
      faults.push_back(format("a write past the end of a {}-byte allocation", size));
    }
  }
  return faults;
}

}  // namespace diagnostics
}  // namespace numcore
