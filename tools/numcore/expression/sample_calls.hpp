// A valid call of any operation, on small operands.
#pragma once

#include <optional>
#include <string>

#include "expression/program.hpp"

namespace numcore::tool {

struct SampleCall {
  std::string expression;
  bool has_dtype;  ///< Whether the dtype of the variables reaches the operation.
  bool has_dense_operand;
};

/// Nothing for an operation that reads a file.
[[nodiscard]] std::optional<SampleCall> sample_call(registry::Operation operation);

/// The names that those calls use, from an identity matrix of order 4. All that is dense is computed from that.
[[nodiscard]] Variables sample_variables(const Tensor& identity);

}  // namespace numcore::tool
