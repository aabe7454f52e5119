// A primitive's tensors and settings, for code that treats all primitives alike.
#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>
#include <string>
#include <type_traits>
#include <vector>

#include "core/format.hpp"
#include "numcore/tensor.hpp"

namespace numcore {

/// Every primitive has a member `through(Visitor&)`, which passes each of its members through one of the functions
/// below and returns the primitive made of their results. That copy refers only to what the visitor keeps, so it can
/// outlive the operation, and be pointed at other tensors.
class Visitor {
 public:
  enum class Use : std::uint8_t { read, written, updated };

  explicit Visitor(std::size_t most_tensors = 16) { tensors_.reserve(most_tensors); }
  Visitor(const Visitor&) = delete;
  Visitor& operator=(const Visitor&) = delete;
  ~Visitor() = default;

  const Tensor& reads(const Tensor& x) { return keep(x, Use::read); }
  const Tensor* reads(const Tensor* x) { return x != nullptr ? &reads(*x) : absent(); }
  std::span<const Tensor> reads(std::span<const Tensor> xs) {
    for (const Tensor& x : xs) keep(x, Use::read);
    return std::span(tensors_).last(xs.size());
  }
  /// Every element is written, and none is read first.
  const Tensor& writes(const Tensor& x) { return keep(x, Use::written); }
  const Tensor* writes(const Tensor* x) { return x != nullptr ? &writes(*x) : absent(); }
  const Tensor& updates(const Tensor& x) { return keep(x, Use::updated); }

  template <class T>
  T setting(const T& value) {
    static_assert(std::is_trivially_copyable_v<T>);
    settings_.append(reinterpret_cast<const char*>(&value), sizeof(T));
    return value;
  }
  template <class T>
  std::span<const T> settings(std::span<const T> values) {
    for (const T& value : values) setting(value);
    const auto copy = std::make_shared<const std::vector<T>>(values.begin(), values.end());
    lists_.push_back(copy);
    return *copy;
  }

  /// In the order of the primitive's members. Assigning to one rebinds the primitive.
  [[nodiscard]] std::span<Tensor> tensors() noexcept { return tensors_; }
  [[nodiscard]] std::span<const Tensor> tensors() const noexcept { return tensors_; }
  [[nodiscard]] std::span<const Use> uses() const noexcept { return uses_; }
  /// Primitives of one type that agree in these bytes compute the same function of their tensors.
  [[nodiscard]] const std::string& fingerprint() const noexcept { return settings_; }

 private:
  const Tensor& keep(const Tensor& x, Use use) {
    if (tensors_.size() == tensors_.capacity()) fail(ErrorKind::unsupported, "a primitive has too many tensors");
    uses_.push_back(use);
    settings_ += 't';
    return tensors_.emplace_back(x);
  }

  const Tensor* absent() {
    settings_ += '-';
    return nullptr;
  }

  std::vector<Tensor> tensors_;  ///< Never reallocated.
  std::vector<Use> uses_;
  std::string settings_;
  std::vector<std::shared_ptr<const void>> lists_;
};

}  // namespace numcore
