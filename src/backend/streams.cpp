#include "backend/streams.hpp"

#include <utility>

namespace numcore {
namespace {

thread_local const StreamScope* innermost = nullptr;

}  // namespace

StreamScope::StreamScope(const Stream& stream)
    : stream_(stream), device_(stream.device()), outer_(std::exchange(innermost, this)) {}

StreamScope::~StreamScope() { innermost = outer_; }

const Stream* StreamAccess::scoped(Device device) noexcept {
  for (const StreamScope* scope = innermost; scope != nullptr; scope = scope->outer_) {
    if (state(scope->stream_).device() == device) return &scope->stream_;
  }
  return nullptr;
}

}  // namespace numcore
