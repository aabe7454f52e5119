// Every smoke case, by the primitive that it is aimed at.
#pragma once

#include <array>
#include <cstdint>
#include <span>
#include <string_view>
#include <vector>

#include "smoke/case.hpp"

namespace numcore::tool::smoke {

class Cases {
 public:
  /// With `also_specialized`, a GPU runs the case a second time in a kernel compiled for it. That costs a tenth of a
  /// second or more, so it is for a representative few.
  void add(Case test, bool also_specialized = false);

  /// Repeats the cases so far that have a floating-point result, for a vendor's library.
  void repeat_for_vendors();

  [[nodiscard]] std::span<const Case> all() const noexcept { return cases_; }

 private:
  std::vector<Case> cases_;
};

struct Section {
  diagnostics::Primitive primitive;
  Cases cases;
};

/// The same on every device and in every run.
[[nodiscard]] std::vector<Section> catalogue();

/// The elementwise operations of the registry that no case calls.
[[nodiscard]] std::vector<std::string_view> unchecked_functions(std::span<const Section> sections);

/// Both sides of each vector width, tile and block that a kernel is likely to have, and of the 16-bit limits of a grid.
inline constexpr auto threshold_lengths = std::to_array<std::int64_t>(
    {1,   3,   4,   5,   7,   8,    9,    15,   16,   17,   31,   32,   33,   63,   64,    65,    127,
     128, 129, 255, 256, 257, 1023, 1024, 1025, 2047, 2048, 2049, 4095, 4096, 4097, 65535, 65536, 65537});

/// One dtype of each element size, for kernels that only move bytes.
inline constexpr std::array one_of_each_size{u8, f16, f32, i64, c128};

void add_map_cases(Cases& cases);
void add_conversion_cases(Cases& cases);
void add_creation_cases(Cases& cases);
void add_fused_cases(Cases& cases);
void add_fused_reduce_cases(Cases& cases);
void add_activation_cases(Cases& cases);
void add_special_cases(Cases& cases);
void add_copy_cases(Cases& cases);
void add_gather_cases(Cases& cases);
void add_reduce_cases(Cases& cases);
void add_scan_cases(Cases& cases);
void add_matmul_cases(Cases& cases);
void add_scaled_cases(Cases& cases);
void add_semiring_cases(Cases& cases);
void add_lowbit_cases(Cases& cases);
void add_random_cases(Cases& cases);
void add_fourier_cases(Cases& cases);
void add_factorize_cases(Cases& cases);
void add_scatter_cases(Cases& cases);
void add_sort_cases(Cases& cases);
void add_order_statistic_cases(Cases& cases);
void add_distance_cases(Cases& cases);
void add_compact_cases(Cases& cases);
void add_search_cases(Cases& cases);
void add_convolution_cases(Cases& cases);
void add_attention_cases(Cases& cases);
void add_normalize_cases(Cases& cases);
void add_pool_cases(Cases& cases);
void add_sparse_cases(Cases& cases);

}  // namespace numcore::tool::smoke
