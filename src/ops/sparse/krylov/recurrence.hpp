// Arithmetic on numbers and vectors that stay on the device, written as a textbook would write it.
//
// Nothing runs when it is written. It gathers into one `Recur` for as long as it comes in that primitive's order:
// numbers, then updates of vectors, then inner products. So a method is fused by computing its numbers first.
#pragma once

#include <array>
#include <cstdint>
#include <vector>

#include "backend/sparse_primitives.hpp"

namespace numcore::sparse {

class Recurrence;

/// A share in a register, whose number never changes.
class Number {
 public:
  Number(Recurrence& recurrence, std::uint8_t place) noexcept;
  Number(const Number& other) noexcept : Number(*other.recurrence_, other.place_) {}
  Number& operator=(Number other) noexcept {
    std::swap(place_, other.place_);
    return *this;
  }
  ~Number();

  friend Number operator+(const Number& a, const Number& b) { return a.with(Recur::Operation::add, b); }
  friend Number operator-(const Number& a, const Number& b) { return a.with(Recur::Operation::subtract, b); }
  friend Number operator*(const Number& a, const Number& b) { return a.with(Recur::Operation::multiply, b); }
  friend Number operator/(const Number& a, const Number& b) { return a.with(Recur::Operation::divide, b); }
  [[nodiscard]] Number conj() const { return with(Recur::Operation::conj, *this); }
  [[nodiscard]] Number real() const { return with(Recur::Operation::real, *this); }
  [[nodiscard]] Number abs() const { return with(Recur::Operation::abs, *this); }
  /// Of the real part.
  [[nodiscard]] Number root() const { return with(Recur::Operation::root, *this); }

 private:
  friend class Recurrence;
  [[nodiscard]] Number with(Recur::Operation operation, const Number& other) const;

  Recurrence* recurrence_;
  std::uint8_t place_;
};

class Combination;

/// A handle to a contiguous tensor that shares memory with no other.
class Vector {
 public:
  Vector(Recurrence& recurrence, Tensor elements) noexcept : recurrence_(&recurrence), elements_(std::move(elements)) {}

  /// With all that has been written to it queued on the device.
  [[nodiscard]] const Tensor& elements() const;

  void assign(const Combination& value) const;
  void operator+=(const Combination& change) const;
  void operator-=(const Combination& change) const;

  /// The inner product of its conjugate and `other`.
  [[nodiscard]] Number dot(const Vector& other) const;

 private:
  friend class Combination;
  friend class Recurrence;

  Recurrence* recurrence_;
  Tensor elements_;
};

/// A sum of multiples of vectors.
class Combination {
 public:
  Combination(const Vector& x);
  Combination(const Number& factor, const Vector& x) : terms_{{factor, x.elements_, false}} {}

  /// This and `other`, or its negative.
  [[nodiscard]] Combination joined(const Combination& other, bool is_negated) &&;

 private:
  friend class Recurrence;

  struct Term {
    Number factor;
    Tensor vector;
    bool is_negated;
  };

  std::vector<Term> terms_;
};

[[nodiscard]] inline Combination operator*(const Number& factor, const Vector& x) { return {factor, x}; }
[[nodiscard]] inline Combination operator+(Combination a, const Combination& b) {
  return std::move(a).joined(b, false);
}
[[nodiscard]] inline Combination operator-(Combination a, const Combination& b) { return std::move(a).joined(b, true); }

/// It halts once a residual has reached the goal, or a number is not finite. What is written after that has no effect.
class Recurrence {
 public:
  struct Status {
    bool has_halted;
    std::int64_t iterations;  ///< Since the last look.
    double residual;
  };

  /// For vectors like `model`, and a residual that starts at 1.
  Recurrence(const Tensor& model, double goal);
  Recurrence(const Recurrence&) = delete;
  Recurrence& operator=(const Recurrence&) = delete;
  ~Recurrence() = default;

  [[nodiscard]] Number zero() { return {*this, zero_place}; }
  [[nodiscard]] Number one() { return {*this, one_place}; }
  /// A ratio whose square is lost in rounding.
  [[nodiscard]] Number negligible() { return {*this, negligible_place}; }

  void count_iteration();
  /// Notes the square of the residual's length.
  void observe(const Number& squares);
  /// Halts if the real part of `a` is at most that of `b`.
  void halt_if_at_most(const Number& a, const Number& b);
  /// Waits for the device.
  [[nodiscard]] Status look();

 private:
  friend class Number;
  friend class Vector;

  enum Place : std::uint8_t {
    halted_place = Recur::halted,
    iterations_place,
    residual_place,
    goal_place,
    zero_place,
    one_place,
    negligible_place,
    fixed_places
  };

  [[nodiscard]] Number new_number();
  void compute(Recur::Step step);
  void combine(const Tensor& target, const Combination& value);
  [[nodiscard]] Number dot(const Tensor& left, const Tensor& right);
  [[nodiscard]] std::size_t vectors_lacking(const Tensor& x) const;
  [[nodiscard]] std::uint8_t slot_of(const Tensor& x);
  void launch();

  std::int64_t parts_;
  Tensor state_;
  Tensor next_state_;
  std::array<int, Recur::registers> shares_{};
  // What has gathered for the next launch.
  std::vector<Recur::Step> steps_;
  std::vector<Recur::Term> terms_;
  std::vector<Recur::Product> products_;
  std::vector<Recur::Step> totals_;  ///< These fetch the products, at the start of the launch after.
  Tensors vectors_;
};

}  // namespace numcore::sparse
