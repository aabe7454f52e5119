// Tracing a function once, fusing its work, and replaying it. docs/compile.md is the guide.
#pragma once

#include <concepts>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <tuple>
#include <type_traits>
#include <utility>
#include <variant>
#include <vector>

#include "numcore/leaves.hpp"
#include "numcore/random.hpp"
#include "numcore/tensor.hpp"

namespace numcore {

struct CompileOptions {
  ByName by_name = {};
  Int max_signatures = 32;  ///< Past this many, the one that was used longest ago is forgotten.
};

namespace detail {

/// The tensors of a call, and all else in its arguments as a key.
struct NUMCORE_API Signature {
  void add(const Tensor& x) { tensors.push_back(x); }
  void add(const random::Generator& generator);
  void add(Device device) { add(device.kind()), add(device.index()); }
  void add(const char* text) { (key += text) += '\0'; }
  void add(Int number) { add(std::int64_t{number}); }
  void add(AnyReal number) { add(double{number}); }
  void add(std::complex<double> number) { add(number.real()), add(number.imag()); }
  void add(const Scalar& number) {
    add(number.value().index());
    std::visit([this](const auto& value) { add(value); }, number.value());
  }
  template <class T>
  requires(std::is_arithmetic_v<T> || std::is_enum_v<T>) void add(T value) {
    key.append(reinterpret_cast<const char*>(&value), sizeof(value));
  }

  /// A number as a tensor of rank 0, in `f64` if a tensor of the call has that precision, and else in `f32`.
  [[nodiscard]] Tensor tensor_for(const Scalar& number) const;

  Tensors tensors;
  std::vector<random::Generator> generators;
  std::string key;
};

/// The tensors of a result, and a value of its type that holds all the rest.
struct Outcome {
  Tensors tensors;
  std::shared_ptr<const void> form;
  std::vector<random::Generator> generators = {};  ///< Those in `form`.
};

class NUMCORE_API Compiler {
 public:
  using Body = std::function<Outcome(const Tensors&)>;

  explicit Compiler(const CompileOptions& options);

  /// Nothing if the function has to be called as it is.
  [[nodiscard]] std::optional<Outcome> call(const Signature& signature, const Body& body) const;
  [[nodiscard]] std::string describe(const Signature& signature, const Body& body, bool with_source) const;

 private:
  struct State;
  std::shared_ptr<State> state_;
};

template <class T>
void replace_tensors(T& value, const Tensors& tensors) {
  auto next = tensors.begin();
  for_each_leaf(value, [&]<class Leaf>(Leaf& leaf) {
    static_assert(!std::same_as<Leaf, const Tensor>,
                  "compile cannot replace a const Tensor; pass a std::vector or a struct of plain members");
    if constexpr (std::same_as<Leaf, Tensor>) leaf = *next++;
  });
}

template <class... Arguments>
Signature signature_of(const Arguments&... arguments) {
  static const char types = 0;
  Signature signature;
  signature.add(reinterpret_cast<std::uintptr_t>(&types));
  (for_each_leaf(arguments,
                 [&](const auto& leaf) {
                   static_assert(
                       requires { signature.add(leaf); },
                       "compile takes tensors, numbers, enums, strings, devices and generators, and containers, tuples "
                       "and plain structs of those");
                   signature.add(leaf);
                 }),
   ...);
  return signature;
}

/// A real number becomes a tensor where the function does not take the number itself.
template <class T>
using Lifted = std::conditional_t<std::floating_point<T>, Tensor, T>;

template <class F, class... Arguments>
concept TakesLifted =
    !std::invocable<const F&, const Arguments&...> && std::invocable<const F&, const Lifted<Arguments>&...>;

}  // namespace detail

/// What `compile` returns: a cheap handle that threads may share.
template <class F>
class Compiled {
 public:
  explicit Compiled(F f, const CompileOptions& options = {})
      : f_(std::make_shared<const F>(std::move(f))), compiler_(options) {}

  template <class... Arguments>
  requires std::invocable<const F&, const Arguments&...>
  auto operator()(const Arguments&... arguments) const
      -> std::remove_cvref_t<std::invoke_result_t<const F&, const Arguments&...>> {
    using Result = std::remove_cvref_t<std::invoke_result_t<const F&, const Arguments&...>>;
    const auto body = body_for(arguments...);
    const std::optional<detail::Outcome> outcome = compiler_.call(detail::signature_of(arguments...), std::cref(body));
    if (!outcome) return (*f_)(arguments...);
    if constexpr (!std::is_void_v<Result>) {
      Result result = *static_cast<const Result*>(outcome->form.get());
      detail::replace_tensors(result, outcome->tensors);
      return result;
    }
  }

  template <class... Arguments>
  requires detail::TakesLifted<F, Arguments...>
  auto operator()(const Arguments&... arguments) const { return std::apply(*this, lifted(arguments...)); }

  /// The steps that a call with these arguments runs, and the formula of each fused one. Nothing is computed.
  template <class... Arguments>
  [[nodiscard]] std::string describe(const Arguments&... arguments) const {
    return listing(false, arguments...);
  }
  /// The same, with the source of each kernel that a GPU compiles for them.
  template <class... Arguments>
  [[nodiscard]] std::string source(const Arguments&... arguments) const {
    return listing(true, arguments...);
  }

 private:
  template <class... Arguments>
  [[nodiscard]] auto body_for(const Arguments&... arguments) const {
    return [&](const Tensors& placeholders) {
      std::tuple<std::decay_t<const Arguments>...> copies(arguments...);
      detail::replace_tensors(copies, placeholders);
      const auto call = [&] { return std::apply(*f_, std::as_const(copies)); };
      detail::Outcome outcome;
      if constexpr (std::is_void_v<decltype(call())>) {
        call();
      } else {
        const auto result = std::make_shared<decltype(call())>(call());
        detail::for_each_leaf(*result, [&]<class Leaf>(Leaf& leaf) {
          if constexpr (std::same_as<Leaf, Tensor>) outcome.tensors.push_back(std::exchange(leaf, Tensor()));
          if constexpr (std::same_as<std::remove_const_t<Leaf>, random::Generator>) outcome.generators.push_back(leaf);
        });
        outcome.form = result;
      }
      return outcome;
    };
  }

  template <class... Arguments>
  [[nodiscard]] static auto lifted(const Arguments&... arguments) {
    const detail::Signature signature = detail::signature_of(arguments...);
    const auto lift = [&]<class T>(const T& argument) {
      if constexpr (std::floating_point<T>) {
        return signature.tensor_for(argument);
      } else {
        return argument;
      }
    };
    return std::tuple<decltype(lift(arguments))...>{lift(arguments)...};
  }

  template <class... Arguments>
  [[nodiscard]] std::string listing(bool with_source, const Arguments&... arguments) const {
    if constexpr (detail::TakesLifted<F, Arguments...>) {
      return std::apply([&](const auto&... all) { return listing(with_source, all...); }, lifted(arguments...));
    } else {
      return compiler_.describe(detail::signature_of(arguments...), body_for(arguments...), with_source);
    }
  }

  std::shared_ptr<const F> f_;
  detail::Compiler compiler_;
};

/// `f`, with the same results, but traced once for each signature and then replayed with its elementwise work fused.
///
/// A signature is the layout, dtype, device and overlap of the tensors among the arguments, and the value of all else.
/// Only the first call runs the C++ of `f`, so whatever varies has to be an argument, or the elements of a tensor.
/// Reading a tensor on the host, or a shape that depends on elements, is an `unsupported` error.
template <class F>
[[nodiscard]] Compiled<F> compile(F f, const CompileOptions& options = {}) {
  return Compiled<F>(std::move(f), options);
}

}  // namespace numcore
