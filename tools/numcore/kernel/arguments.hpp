// A kernel's arguments, from their words on the command line to values on the host.
#pragma once

#include <string>
#include <vector>

#include "expression/program.hpp"
#include "kernel/request.hpp"
#include "numcore/kernel.hpp"

namespace numcore::tool::kernel {

struct Argument {
  std::string name;
  TensorUse use;
  Value value;  ///< A number, or a tensor on the CPU.
};

struct Arguments {
  std::vector<Argument> list;
  Variables variables;  ///< All of them, and the generator `g`.
};

/// One may refer to any other, before or after it.
[[nodiscard]] Arguments read_arguments(const Request& request);

/// A file, DTYPE[SHAPE] for random numbers, or an expression, on the CPU.
[[nodiscard]] Value read_value(const std::string& word, const Variables& variables);

/// A number, in the type that the parameter has.
[[nodiscard]] KernelArgument plain_argument(const std::string& name, const Scalar& number,
                                            const KernelParameter& parameter);

}  // namespace numcore::tool::kernel
