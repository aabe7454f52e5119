// The primitives on the CPU, and the names under which each reports how it ran.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <string_view>
#include <tuple>

#include "backend/all_primitives.hpp"
#include "backend/cpu/dense_loops.hpp"
#include "backend/cpu/distance_loops.hpp"
#include "backend/cpu/fourier_loops.hpp"
#include "backend/cpu/indexing_loops.hpp"
#include "backend/cpu/layer_loops.hpp"
#include "backend/cpu/random_loops.hpp"
#include "backend/cpu/row_loops.hpp"
#include "backend/cpu/sparse_loops.hpp"
#include "backend/cpu/unpack.hpp"
#include "backend/instruments.hpp"

namespace numcore::cpu {

#define NUMCORE_RUN(Type) void execute(const Type& primitive);
NUMCORE_PRIMITIVES(NUMCORE_RUN)
#undef NUMCORE_RUN

inline constexpr std::array basic_kernels{
    Kernel{"map", Primitive::map},
    Kernel{"fused", Primitive::map},
    Kernel{"copy", Primitive::copy},
    Kernel{"copy_transposed", Primitive::copy},
    Kernel{"gather", Primitive::gather},
    Kernel{"reduce_rows", Primitive::reduce},
    Kernel{"reduce_columns", Primitive::reduce},
    Kernel{"fused_reduce", Primitive::reduce},
    Kernel{"scan_rows", Primitive::scan},
    Kernel{"scan_columns", Primitive::scan},
    Kernel{"scan_split", Primitive::scan},
    Kernel{"gemm", Primitive::matmul},
    Kernel{"gemm_few_rows", Primitive::matmul},
    Kernel{"gemm_small", Primitive::matmul},
    Kernel{"gemv", Primitive::matmul},
};

inline constexpr auto all_kernels =
    std::apply([](auto... kernels) { return std::array{kernels...}; },
               std::tuple_cat(basic_kernels, random_kernels, indexing_kernels, statistics_kernels, row_kernels,
                              layer_kernels, fourier_kernels, dense_kernels, sparse_kernels, lowbit_kernels));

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
