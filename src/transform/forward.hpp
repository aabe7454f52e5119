// Forward mode: each step's tangent is computed with its value, and nothing is kept.
#pragma once

#include <cstdint>
#include <exception>
#include <memory>
#include <unordered_map>

#include "ops/gradients/level.hpp"
#include "ops/gradients/shadow.hpp"

namespace numcore {

class ForwardLevel final : public EnteredLevel {
 public:
  /// The elements of `x` as a new variable with this tangent.
  [[nodiscard]] Tensor watch(const Tensor& x, const Tensor& tangent);
  /// Undefined if it is zero.
  [[nodiscard]] Tensor tangent_of(const Tensor& x);

  [[nodiscard]] bool follows(const Tensor& x) const override;
  void record(std::span<const Tensor> inputs, std::span<const Tensor> outputs,
              const std::shared_ptr<const Rule>& rule) override;
  [[nodiscard]] bool is_forward() const noexcept override { return true; }

 private:
  struct Variable {
    std::weak_ptr<const Storage> storage;
    std::int64_t bytes = 0;
    std::uint64_t version = 0;
    Shadow tangent;
    /// A step with no rule is an error only if a result turns out to need it.
    std::exception_ptr failure;
  };

  [[nodiscard]] Variable* find(const Tensor& x);
  void store(const Tensor& x, const Tensor& tangent, const std::exception_ptr& failure);
  void forget_the_dead();

  std::unordered_map<std::uint64_t, Variable> by_serial_;
  std::int64_t weight_ = 0;
  std::int64_t weight_when_last_swept_ = 0;
};

}  // namespace numcore
