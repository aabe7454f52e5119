// How a family of operations enters the registry: a signature and a function each.
#pragma once

#include <functional>
#include <string_view>
#include <tuple>
#include <type_traits>
#include <utility>
#include <vector>

#include "registry/arguments.hpp"
#include "registry/signature.hpp"

namespace numcore::registry {

struct Operation::Definition {
  Signature signature;
  std::string_view family;
  std::string_view host_step;
  std::function<Value(Arguments&)> run;
};

/// Adds operations under one family's name. All text is literal, since only views of it are kept.
class Family {
 public:
  Family(std::string_view name, std::vector<Operation::Definition>& definitions)
      : name_(name), definitions_(definitions) {}

  /// Each parameter of `function` is read by `Arguments::next`, in order. A function whose overload depends on the
  /// kinds of its arguments takes `Arguments&` and reads them itself.
  template <class Result, class... Parameters>
  void add(std::string_view signature, Result (*function)(Parameters...), std::string_view host_step = {}) {
    define(signature, host_step, [function](Arguments& arguments) {
      if constexpr ((std::is_same_v<Parameters, Arguments&> && ...)) {
        return to_value(function(arguments));
      } else {
        // Braces, because they evaluate from left to right.
        const std::tuple values{arguments.next<std::remove_cvref_t<Parameters>>()...};
        return to_value(std::apply(function, values));
      }
    });
  }

 private:
  static Value to_value(Value result) { return result; }
  static Value to_value(const Tensors& results) { return List(results.begin(), results.end()); }

  void define(std::string_view signature, std::string_view host_step, std::function<Value(Arguments&)> run);

  std::string_view name_;
  std::vector<Operation::Definition>& definitions_;
};

void add_elementwise(Family family);
void add_shape(Family family);
void add_reduce(Family family);
void add_matmul(Family family);
void add_index(Family family);
void add_nn(Family family);
void add_layers(Family family);
void add_random(Family family);
void add_special(Family family);
void add_statistics(Family family);
void add_fft(Family family);
void add_linalg(Family family);
void add_sparse(Family family);
void add_lowbit(Family family);
void add_gradients(Family family);
void add_io(Family family);

}  // namespace numcore::registry
