// The primitives on the CPU, and the names under which each reports how it ran.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <string_view>

#include "backend/instruments.hpp"
#include "backend/primitives.hpp"

namespace numcore::cpu {

void execute(const Map& map);
void execute(const Copy& copy);
void execute(const Gather& gather);
void execute(const Reduce& reduce);
void execute(const Scan& scan);
void execute(const Matmul& matmul);
void execute(const Random& random);

struct Kernel {
  std::string_view name;
  Primitive primitive;
};

inline constexpr std::array all_kernels{
    Kernel{"map", Primitive::map},
    Kernel{"copy", Primitive::copy},
    Kernel{"copy_transposed", Primitive::copy},
    Kernel{"gather", Primitive::gather},
    Kernel{"reduce_rows", Primitive::reduce},
    Kernel{"reduce_columns", Primitive::reduce},
    Kernel{"scan_rows", Primitive::scan},
    Kernel{"scan_columns", Primitive::scan},
    Kernel{"scan_split", Primitive::scan},
    Kernel{"gemm", Primitive::matmul},
    Kernel{"gemm_few_rows", Primitive::matmul},
    Kernel{"gemm_small", Primitive::matmul},
    Kernel{"gemv", Primitive::matmul},
    Kernel{"random", Primitive::random},
};

/// A name from `all_kernels`. Any other does not compile.
class KernelName {
 public:
  consteval KernelName(const char* name) {
    std::size_t position = 0;
    while (all_kernels.at(position).name != name) ++position;
    name_ = all_kernels[position].name;
  }

  void note() const { note_launch(name_); }

 private:
  std::string_view name_;
};

inline void note(KernelName kernel) { kernel.note(); }

}  // namespace numcore::cpu
