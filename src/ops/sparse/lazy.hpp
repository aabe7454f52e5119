// A constant that is worked out at its first use.
#pragma once

#include <atomic>
#include <memory>

#include "ops/transforms.hpp"

namespace numcore::sparse {

/// Threads that meet at the first use each work it out, and one result is kept. So none waits, and `fork` is safe.
template <class T>
class Lazy {
 public:
  Lazy() = default;
  ~Lazy() { delete value_.load(); }
  Lazy(const Lazy&) = delete;
  Lazy& operator=(const Lazy&) = delete;

  /// No transform sees `make`.
  template <class Make>
  const T& get(const Make& make) const {
    const T* known = value_.load();
    if (known != nullptr) return *known;
    const Untraced constant;
    auto made = std::make_unique<const T>(make());
    return value_.compare_exchange_strong(known, made.get()) ? *made.release() : *known;
  }

 private:
  mutable std::atomic<const T*> value_ = nullptr;
};

}  // namespace numcore::sparse
