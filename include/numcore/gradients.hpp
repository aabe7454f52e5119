// Derivatives of any order, in reverse and in forward mode. docs/gradients.md is the guide.
//
// A transform differentiates a function's first argument, a `Tensor` or `Tensors`, and passes any others through.
// Transforms nest. An operation with no rule on the way to a result is an `unsupported` error that names it.
#pragma once

#include <concepts>
#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <tuple>
#include <type_traits>
#include <utility>

#include "numcore/tensor.hpp"

namespace numcore {

using TensorFunction = std::function<Tensors(const Tensors&)>;

/// Records what this thread computes from the tensors that it watches, from its construction until `stop()`.
class NUMCORE_API Tape {
 public:
  [[nodiscard]] Tape();
  ~Tape();
  Tape(const Tape&) = delete;
  Tape& operator=(const Tape&) = delete;

  /// The same elements as a new variable. Only what is computed from the returned tensor counts as depending on it.
  [[nodiscard]] Tensor watch(const Tensor& x);
  [[nodiscard]] Tensors watch(const Tensors& xs);
  void stop();

  /// The gradients of a real `y` with one element. Until `stop()` this is recorded too, and can be differentiated.
  [[nodiscard]] Tensors gradient(const Tensor& y, const Tensors& xs) &;
  [[nodiscard]] Tensor gradient(const Tensor& y, const Tensor& x) & { return gradient(y, Tensors{x}).front(); }
  /// The last use of a tape, which frees each saved tensor as soon as it has served.
  [[nodiscard]] Tensors gradient(const Tensor& y, const Tensors& xs) &&;
  [[nodiscard]] Tensor gradient(const Tensor& y, const Tensor& x) && {
    return std::move(*this).gradient(y, Tensors{x}).front();
  }

  /// The gradients of the sum of all `ys` times their cotangents, of which an undefined one counts as zero.
  [[nodiscard]] Tensors vjp(const Tensors& ys, const Tensors& cotangents, const Tensors& xs);

 private:
  struct State;
  std::unique_ptr<State> state_;
};

struct CheckGradientsOptions {
  ByName by_name = {};
  Int order = 2;
  std::optional<AnyReal> step = {};  ///< By default 1e-6 in double precision, and 2e-3 in single.
  std::optional<AnyReal> tol = {};   ///< Relative to the derivative. By default 1e-6 or 1e-2.
  bool forward_mode = true;          ///< Whether `jvp` is checked too.
  std::uint64_t seed = 0;
};

struct GradientCheck {
  bool passed = true;
  double error = 0;          ///< The largest relative one, less what rounding in the differences explains.
  std::string message = {};  ///< Describes the first failure.

  explicit operator bool() const noexcept { return passed; }
};

namespace detail {

inline Tensors as_list(const Tensor& x) { return {x}; }
inline const Tensors& as_list(const Tensors& xs) { return xs; }

/// The inverse of `as_list`.
template <class Form>
Form from_list(Tensors xs) {
  if constexpr (std::same_as<Form, Tensor>) {
    return std::move(xs.front());
  } else {
    return xs;
  }
}

template <class T>
concept TensorOrList = std::same_as<T, Tensor> || std::same_as<T, Tensors>;

/// What is differentiated: all of a value, or the first member of a pair or tuple, whose others are auxiliary.
template <class Value>
const auto& primary(const Value& value) {
  if constexpr (TensorOrList<Value>) {
    return value;
  } else {
    return std::get<0>(value);
  }
}

template <class Value>
using Primary = std::remove_cvref_t<decltype(primary(std::declval<const Value&>()))>;

NUMCORE_API Tensors jvp(const TensorFunction& f, const Tensors& xs, const Tensors& tangents);
NUMCORE_API Tensors jacobian(const std::function<Tensor(const Tensors&)>& f, const Tensors& xs);
NUMCORE_API Tensors checkpoint(std::function<Tensors()> compute);
NUMCORE_API Tensor on_gradient(const Tensor& x, std::function<Tensor(const Tensor&)> hook);
NUMCORE_API GradientCheck check_gradients(const TensorFunction& f, const Tensors& xs,
                                          const CheckGradientsOptions& options);

}  // namespace detail

template <class Value, class Gradient>
struct ValueAndGradient {
  Value value;
  Gradient gradient;
};

/// The function that gives the value of `f` and its gradient. `f` returns a real tensor of one element, or a pair or
/// tuple that starts with one.
template <class F>
[[nodiscard]] auto value_and_grad(F f) {
  return [f = std::move(f)]<detail::TensorOrList X, class... Rest>(
      const X& x, Rest&&... rest) requires std::invocable<const F&, const X&, Rest...> {
    Tape tape;
    const X variable = tape.watch(x);
    auto value = f(variable, std::forward<Rest>(rest)...);
    static_assert(std::same_as<detail::Primary<decltype(value)>, Tensor>, "grad needs one tensor; vjp takes several");
    X gradient = std::move(tape).gradient(detail::primary(value), variable);
    return ValueAndGradient<decltype(value), X>{std::move(value), std::move(gradient)};
  };
}

/// The function that gives just the gradient.
template <class F>
[[nodiscard]] auto grad(F f) {
  return [both = value_and_grad(std::move(f))]<detail::TensorOrList X, class... Rest>(
      const X& x, Rest&&... rest) requires std::invocable<const F&, const X&, Rest...> {
    return both(x, std::forward<Rest>(rest)...).gradient;
  };
}

template <class Value, class X>
struct ValueAndPullback {
  Value value;
  /// From a cotangent like the value to the gradient. It can be called again and again, and keeps what `f` saved.
  std::function<X(const detail::Primary<Value>&)> pullback;
};

/// `f(x, rest...)`, a `Tensor` or `Tensors`, and the product of any vector with its Jacobian.
template <class F, detail::TensorOrList X, class... Rest>
[[nodiscard]] auto vjp(F&& f, const X& x, Rest&&... rest) {
  const auto tape = std::make_shared<Tape>();
  const X variable = tape->watch(x);
  auto value = f(variable, std::forward<Rest>(rest)...);
  tape->stop();
  auto pullback = [tape, variable, y = detail::primary(value)](const auto& cotangent) {
    return detail::from_list<X>(tape->vjp(detail::as_list(y), detail::as_list(cotangent), detail::as_list(variable)));
  };
  return ValueAndPullback<decltype(value), X>{std::move(value), std::move(pullback)};
}

template <class Value>
struct ValueAndTangent {
  Value value;
  detail::Primary<Value> tangent;
};

/// `f(x, rest...)` and its derivative along `tangent`, in forward mode: its memory does not grow with the steps of `f`.
template <class F, detail::TensorOrList X, class... Rest>
[[nodiscard]] auto jvp(F&& f, const X& x, const std::type_identity_t<X>& tangent, Rest&&... rest) {
  using Value = std::remove_cvref_t<std::invoke_result_t<F&, const X&, Rest...>>;
  std::optional<Value> value;
  const auto evaluate = [&](const Tensors& xs) -> Tensors {
    return detail::as_list(detail::primary(value.emplace(f(detail::from_list<X>(xs), std::forward<Rest>(rest)...))));
  };
  Tensors found = detail::jvp(evaluate, detail::as_list(x), detail::as_list(tangent));
  // NOLINTNEXTLINE(bugprone-unchecked-optional-access): `evaluate` has run.
  return ValueAndTangent<Value>{std::move(*value), detail::from_list<detail::Primary<Value>>(std::move(found))};
}

/// The product of the Hessian of `f` at `x` with `vector`, for the cost of a few gradients.
template <class F, detail::TensorOrList X, class... Rest>
[[nodiscard]] X hvp(const F& f, const X& x, const std::type_identity_t<X>& vector, Rest&&... rest) {
  return vjp(grad(std::cref(f)), x, std::forward<Rest>(rest)...).pullback(vector);
}

/// The function that gives the derivative of each element of the tensor that `f` returns by each of its argument. The
/// result's axes come first. It takes a backward pass for each element of the result.
template <class F>
[[nodiscard]] auto jacobian(F f) {
  return [f = std::move(f)]<detail::TensorOrList X>(const X& x, auto&&... rest) {
    const auto evaluate = [&](const Tensors& xs) -> Tensor {
      return detail::primary(f(detail::from_list<X>(xs), rest...));
    };
    return detail::from_list<X>(detail::jacobian(evaluate, detail::as_list(x)));
  };
}

/// The function that gives the second derivatives of `f` by a `Tensor`, with its axes twice.
template <class F>
[[nodiscard]] auto hessian(F f) {
  return jacobian(grad(std::move(f)));
}

/// A view of `x` that counts as a constant.
[[nodiscard]] NUMCORE_API Tensor stop_gradient(const Tensor& x);

/// `x`, and when reverse mode has the gradient of the returned tensor, it calls `hook` with that. A tensor that the
/// hook returns takes the gradient's place. The hook must not write to its argument.
template <std::invocable<const Tensor&> Hook>
[[nodiscard]] Tensor on_gradient(const Tensor& x, Hook hook) {
  return detail::on_gradient(x, [hook = std::move(hook)](const Tensor& gradient) mutable -> Tensor {
    if constexpr (std::is_void_v<std::invoke_result_t<Hook&, const Tensor&>>) {
      hook(gradient);
      return {};
    } else {
      return hook(gradient);
    }
  });
}

/// Gives a gradient for each input, with its shape; an undefined one is zero. The cotangents are row-major.
using Backward = std::function<Tensors(const Tensors& inputs, const Tensors& results, const Tensors& cotangents)>;

struct CustomGradientOptions {
  ByName by_name = {};
  std::string name = "a custom function";  ///< For messages.
};

/// `forward`, which may launch your own kernels, with `backward` as its rule. Higher derivatives and forward mode work
/// if `backward` is itself differentiable, and linear in the cotangents.
[[nodiscard]] NUMCORE_API TensorFunction custom_gradient(TensorFunction forward, Backward backward,
                                                         const CustomGradientOptions& options = {});

/// `f`, but reverse mode keeps none of its intermediate tensors, and runs it again with the same random draws when it
/// needs them. The arguments are copied; whatever `f` refers to must live until then. It returns a `Tensor` or
/// `Tensors`.
template <class F>
[[nodiscard]] auto checkpoint(F f) {
  return [shared = std::make_shared<const F>(std::move(f))](const auto&... arguments) {
    using Value = std::remove_cvref_t<decltype((*shared)(arguments...))>;
    return detail::from_list<Value>(
        detail::checkpoint([=]() -> Tensors { return detail::as_list((*shared)(arguments...)); }));
  };
}

/// Compares the derivatives of `f` at `x`, up to an order, with central differences along random directions. `f`
/// returns a `Tensor` or `Tensors`, and must be smooth near `x`.
template <class F, detail::TensorOrList X>
[[nodiscard]] GradientCheck check_gradients(const F& f, const X& x, const CheckGradientsOptions& options = {}) {
  const auto evaluate = [&](const Tensors& xs) -> Tensors { return detail::as_list(f(detail::from_list<X>(xs))); };
  return detail::check_gradients(evaluate, detail::as_list(x), options);
}

}  // namespace numcore
