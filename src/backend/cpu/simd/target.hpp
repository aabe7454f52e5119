// What every file of this folder starts from. Each is compiled once for each instruction set, which NUMCORE_ISA names.
#pragma once

#include <cstddef>
#include <cstdint>
#include <tuple>
#include <type_traits>
#include <utility>

#include "backend/cpu/loops.hpp"
#include "core/math.hpp"

/// Before a loop whose steps touch no element that another step writes.
#ifdef __clang__
#define NUMCORE_INDEPENDENT _Pragma("clang loop vectorize(assume_safety)")
#else
// GCC would unroll a short loop before it tries to vectorise it, and then often fail to.
#define NUMCORE_INDEPENDENT _Pragma("GCC ivdep") _Pragma("GCC unroll 1")
#endif

namespace numcore::cpu::NUMCORE_ISA {

inline constexpr int vector_bytes = NUMCORE_VECTOR_BYTES;
inline constexpr int vector_registers = NUMCORE_VECTOR_REGISTERS;

/// How an element lies in memory: a bool or a narrow float as its bits. The order is that of `DType`.
template <DType Type>
using Stored =
    std::tuple_element_t<static_cast<std::size_t>(Type),
                         std::tuple<std::uint8_t, std::int8_t, std::int16_t, std::int32_t, std::int64_t, std::uint8_t,
                                    std::uint16_t, std::uint32_t, std::uint64_t, std::uint16_t, std::uint16_t, float,
                                    double, math::c64, math::c128, std::uint8_t, std::uint8_t>>;

template <class T>
concept Complex = std::is_same_v<T, math::c64> || std::is_same_v<T, math::c128>;

template <DType Type>
inline constexpr bool is_compute_type = compute_type(Type) == Type;

template <DType Type, DType... Among>
inline constexpr bool is_one_of = ((Type == Among) || ...);

/// The table of `make.operator()<Type>()` for every dtype.
template <class Entry, class Make>
consteval ByDType<Entry> for_each_dtype(Make make) {
  return [&]<std::size_t... Position>(std::index_sequence<Position...>) {
    return ByDType<Entry>{{make.template operator()<all_dtypes[Position]>()...}};
  }
  (std::make_index_sequence<all_dtypes.size()>());
}

template <class T>
constexpr T least(T a, T b) noexcept {
  return b < a ? b : a;
}

extern const MapTable map_loops;
extern const ConvertTable convert_loops;
extern const ReduceTable reduce_loops;
extern const ByDType<ReduceLoops> weighted_sum_loops;
extern const ByDType<ScanLoops> running_sum_loops;
extern const ByDType<ScanLoops> running_product_loops;
extern const ByDType<ProductLoops> product_loops;
extern const RandomLoops random_loops;
extern const FourierLoops fourier_loops;
extern const IndexingLoops indexing_loops;
extern const DistanceLoops distance_loops;
extern const LayerLoops layer_loops;
extern const RowLoops row_loops;
extern const ChainLoops chain_loops;
extern const DenseLoops dense_loops;

}  // namespace numcore::cpu::NUMCORE_ISA
