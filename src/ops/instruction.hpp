// A primitive that owns its operands, as the transforms see it.
#pragma once

#include <memory>
#include <span>
#include <string_view>

#include "backend/backend.hpp"
#include "backend/operands.hpp"

namespace numcore {

class Instruction {
 public:
  virtual ~Instruction() = default;

  /// The operation to name in a message.
  [[nodiscard]] virtual std::string_view name() const = 0;
  virtual void run(Backend& backend) const = 0;
  [[nodiscard]] virtual std::unique_ptr<Instruction> clone() const = 0;
  /// Its place in a random stream; null if it draws nothing.
  [[nodiscard]] virtual Counter* counter() noexcept { return nullptr; }

  /// Whether it matters even if nothing reads what it writes, as a check of indices does.
  [[nodiscard]] virtual bool has_effects() const noexcept = 0;
  [[nodiscard]] virtual Device device() const { return tensors().front().device(); }

  /// Null if it is another primitive.
  template <class AnyPrimitive>
  [[nodiscard]] const AnyPrimitive* as() const noexcept;

  [[nodiscard]] std::span<Tensor> tensors() noexcept { return operands_.tensors(); }
  [[nodiscard]] std::span<const Tensor> tensors() const noexcept { return operands_.tensors(); }
  [[nodiscard]] std::span<const Visitor::Use> uses() const noexcept { return operands_.uses(); }
  [[nodiscard]] const std::string& fingerprint() const noexcept { return operands_.fingerprint(); }

 protected:
  Instruction() = default;
  explicit Instruction(std::size_t most_tensors) : operands_(most_tensors) {}

  [[nodiscard]] Visitor& operands() noexcept { return operands_; }

 private:
  Visitor operands_;
};

template <class AnyPrimitive>
class Held final : public Instruction {
 public:
  explicit Held(const AnyPrimitive& primitive) : primitive_(primitive.through(operands())) {}

  [[nodiscard]] const AnyPrimitive& primitive() const noexcept { return primitive_; }

  [[nodiscard]] std::string_view name() const override {
    if constexpr (requires { primitive_.operation; }) {
      return primitive_.operation;
    } else {
      return to_string(AnyPrimitive::kind);
    }
  }

  void run(Backend& backend) const override { backend.run(primitive_); }
  [[nodiscard]] std::unique_ptr<Instruction> clone() const override { return std::make_unique<Held>(primitive_); }

  [[nodiscard]] bool has_effects() const noexcept override {
    return AnyPrimitive::kind == Primitive::gather || AnyPrimitive::kind == Primitive::scatter;
  }

  [[nodiscard]] Counter* counter() noexcept override {
    if constexpr (requires { primitive_.counter; }) {
      return &primitive_.counter;
    } else {
      return nullptr;
    }
  }

 private:
  AnyPrimitive primitive_;
};

template <class AnyPrimitive>
const AnyPrimitive* Instruction::as() const noexcept {
  const auto* held = dynamic_cast<const Held<AnyPrimitive>*>(this);
  return held != nullptr ? &held->primitive() : nullptr;
}

}  // namespace numcore
