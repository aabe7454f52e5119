// Conversions between dtypes, as `astype` defines them: each element is widened exactly, and then rounded once.

#include <cstring>
#include <limits>

#include "backend/cpu/simd/target.hpp"

#ifdef __F16C__
#include <immintrin.h>
#endif

namespace numcore::cpu::NUMCORE_ISA {
namespace {

template <DType From>
[[gnu::always_inline]] inline Stored<compute_type(From)> widen(Stored<From> x) {
  if constexpr (From == bool_) {
    return x != 0 ? 1 : 0;
  } else if constexpr (From == f16) {
    return math::decode_f16(x);
  } else if constexpr (From == bf16) {
    return math::decode_bf16(x);
  } else if constexpr (From == f8e4m3) {
    return math::decode_f8e4m3(x);
  } else if constexpr (From == f8e5m2) {
    return math::decode_f8e5m2(x);
  } else {
    return x;
  }
}

template <DType To>
[[gnu::always_inline]] inline std::uint32_t encode(float x) {
  if constexpr (To == f16) return math::encode_f16(x);
  if constexpr (To == bf16) return math::encode_bf16(x);
  if constexpr (To == f8e4m3) return math::encode_f8e4m3(x);
  return math::encode_f8e5m2(x);
}

template <DType To, class Real>
[[gnu::always_inline]] inline auto saturate(Real x) {
  if constexpr (To == i32) {
    return math::saturate_i32(x);
  } else if constexpr (To == u32) {
    return math::saturate_u32(x);
  } else if constexpr (To == i64) {
    return math::saturate_i64(x);
  } else if constexpr (To == u64) {
    return math::saturate_u64(x);
  } else {
    using Limits = std::numeric_limits<Stored<To>>;
    return math::saturate_between(x, Limits::lowest(), Limits::max());
  }
}

template <DType To, class T>
[[gnu::always_inline]] inline Stored<To> narrow_to(T x) {
  using Out = Stored<To>;
  if constexpr (To == bool_) {
    return math::is_nonzero(x);
  } else if constexpr (is_complex(To) && Complex<T>) {
    return {narrow_to<part_type(To)>(x.re), narrow_to<part_type(To)>(x.im)};
  } else if constexpr (is_complex(To)) {
    return {narrow_to<part_type(To)>(x), 0};
  } else if constexpr (Complex<T>) {
    return narrow_to<To>(x.re);
  } else if constexpr (is_float(To) && !is_compute_type<To>) {
    return static_cast<Out>(encode<To>(math::before_narrowing(x)));
  } else if constexpr (is_integer(To) && std::is_floating_point_v<T>) {
    return static_cast<Out>(saturate<To>(x));
  } else {
    return static_cast<Out>(x);
  }
}

template <DType From, DType To>
void convert_loop(const void* source, void* out, Index count) {
  const auto* from = static_cast<const Stored<From>*>(source);
  auto* to = static_cast<Stored<To>*>(out);
  NUMCORE_INDEPENDENT
  for (Index i = 0; i < count; ++i) to[i] = narrow_to<To>(widen<From>(from[i]));
}

#ifdef __F16C__
// The tails use the instruction too, since it keeps more of a NaN's payload than the portable code does.

template <>
void convert_loop<f16, f32>(const void* source, void* out, Index count) {
  const auto* from = static_cast<const std::uint16_t*>(source);
  auto* to = static_cast<float*>(out);
  Index i = 0;
  for (; i + 8 <= count; i += 8) {
    _mm256_storeu_ps(to + i, _mm256_cvtph_ps(_mm_loadu_si128(reinterpret_cast<const __m128i*>(from + i))));
  }
  for (; i < count; ++i) to[i] = _cvtsh_ss(from[i]);
}

template <>
void convert_loop<f32, f16>(const void* source, void* out, Index count) {
  const auto* from = static_cast<const float*>(source);
  auto* to = static_cast<std::uint16_t*>(out);
  Index i = 0;
  for (; i + 8 <= count; i += 8) {
    const __m128i halves = _mm256_cvtps_ph(_mm256_loadu_ps(from + i), _MM_FROUND_TO_NEAREST_INT);
    _mm_storeu_si128(reinterpret_cast<__m128i*>(to + i), halves);
  }
  for (; i < count; ++i) {
    to[i] = static_cast<std::uint16_t>(_mm_cvtsi128_si32(_mm_cvtps_ph(_mm_set_ss(from[i]), _MM_FROUND_TO_NEAREST_INT)));
  }
}
#endif

template <DType From>
consteval ByDType<ConvertLoop> loops_from() {
  return for_each_dtype<ConvertLoop>([]<DType To>() -> ConvertLoop {
    constexpr bool needed = is_compute_type<From> || is_compute_type<To> || From == bool_;
    if constexpr (needed && From != To) return convert_loop<From, To>;
    return nullptr;
  });
}

template <std::size_t... Position>
consteval ConvertTable all_conversions(std::index_sequence<Position...>) {
  return {{loops_from<all_dtypes[Position]>()...}};
}

}  // namespace

constinit const ConvertTable convert_loops = all_conversions(std::make_index_sequence<all_dtypes.size()>());

}  // namespace numcore::cpu::NUMCORE_ISA
