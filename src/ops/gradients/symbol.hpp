// Arithmetic that writes a formula, so that a derivative reads as mathematics and runs as one kernel.
#pragma once

#include <initializer_list>
#include <optional>

#include "ops/formula.hpp"

namespace numcore::symbolic {

/// A value of a formula, or a plain number that takes the type of what it meets.
class Symbol {
 public:
  Symbol(double number) : number_(number) {}
  Symbol(std::complex<double> number) : number_(number) {}
  /// `value`, as it is read in the compute type `type`.
  Symbol(Formula& formula, Formula::Value value, DType type);

  [[nodiscard]] Formula::Value value() const noexcept { return value_; }
  /// A compute type, or bool.
  [[nodiscard]] DType type() const noexcept { return type_; }
  [[nodiscard]] bool is_complex() const noexcept { return numcore::is_complex(type_); }
  /// Whether it is this constant.
  [[nodiscard]] bool is(double number) const noexcept { return number_ && as_complex(*number_) == number; }

  /// A new step, in the type that the operands promote to. One of them must belong to a formula.
  [[nodiscard]] static Symbol call(Function function, std::initializer_list<Symbol> operands);

 private:
  Formula* formula_ = nullptr;
  Formula::Value value_;
  DType type_ = bool_;
  std::optional<Scalar> number_;
};

template <Function Which, class... Operands>
[[nodiscard]] Symbol call(const Operands&... operands) {
  return Symbol::call(Which, {Symbol(operands)...});
}

inline Symbol operator-(const Symbol& a) { return call<Function::negative>(a); }
inline Symbol operator+(const Symbol& a, const Symbol& b) { return call<Function::add>(a, b); }
inline Symbol operator-(const Symbol& a, const Symbol& b) { return call<Function::subtract>(a, b); }
inline Symbol operator*(const Symbol& a, const Symbol& b) { return call<Function::multiply>(a, b); }
inline Symbol operator/(const Symbol& a, const Symbol& b) { return call<Function::divide>(a, b); }
inline Symbol operator==(const Symbol& a, const Symbol& b) { return call<Function::equal>(a, b); }
inline Symbol operator<(const Symbol& a, const Symbol& b) { return call<Function::less>(a, b); }
inline Symbol operator>(const Symbol& a, const Symbol& b) { return call<Function::less>(b, a); }
inline Symbol operator<=(const Symbol& a, const Symbol& b) { return call<Function::less_equal>(a, b); }
inline Symbol operator&(const Symbol& a, const Symbol& b) { return call<Function::logical_and>(a, b); }
inline Symbol operator|(const Symbol& a, const Symbol& b) { return call<Function::logical_or>(a, b); }

inline Symbol where(const Symbol& condition, const Symbol& a, const Symbol& b) {
  return call<Function::where>(condition, a, b);
}
inline Symbol conj(const Symbol& a) { return a.is_complex() ? call<Function::conj>(a) : a; }
/// With the type left as it is.
inline Symbol real(const Symbol& a) { return a.is_complex() ? call<Function::complex>(a, 0) : a; }

}  // namespace numcore::symbolic
