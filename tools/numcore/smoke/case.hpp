// One call of one operation, with what it must give.
#pragma once

#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "numcore/diagnostics.hpp"
#include "numcore/error.hpp"
#include "smoke/compare.hpp"
#include "smoke/input.hpp"

namespace numcore::tool::smoke {

struct Case {
  /// A call in the language of `numcore eval`, on inputs named a, b and c.
  std::string expression;
  std::vector<Input> inputs;
  DType result;
  std::function<Expected(Arrays)> reference;
  double epsilons = 0;
  double vulkan_epsilons = 0;  ///< Counts if it is more.
  /// Stands in for an expression that the language cannot spell, which then only names the case.
  std::function<Tensor(std::span<const Tensor>)> call = {};
  /// The error that must come instead of a result.
  std::optional<ErrorKind> error = {};
  /// Whether a GPU compiles a kernel for this very case, and does not run its general one.
  bool specialized = false;
  /// Whether a vendor's library runs the case if it can. Otherwise none does.
  bool by_vendor = false;

  [[nodiscard]] std::string_view operation() const;
  /// Those of the inputs and the result.
  [[nodiscard]] std::vector<DType> dtypes() const;
  [[nodiscard]] std::string title() const;
};

struct Outcome {
  Comparison comparison;
  double allowed_epsilons = 0;
  std::vector<diagnostics::Launch> launches;
};

/// Runs the case on the current device, with guard bytes around all that it allocates. An error is a fault.
[[nodiscard]] Outcome run_case(const Case& test);

}  // namespace numcore::tool::smoke
