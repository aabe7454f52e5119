// The kernel dialect on the host: what kernels/math/ needs in order to compile as C++.
// It is included inside a namespace, by src/core/math.hpp. docs/kernels.md describes the dialect.

using i32 = std::int32_t;
using u32 = std::uint32_t;
using i64 = std::int64_t;
using u64 = std::uint64_t;
using f32 = float;
using f64 = double;

// Internal linkage keeps the copies built for different instruction sets apart.
#define FUNCTION [[maybe_unused, gnu::always_inline]] static inline
#define RARE_FUNCTION [[maybe_unused, gnu::noinline]] static
#define CONSTANT [[maybe_unused]] static constexpr
#define OUT(type) type&
#define INOUT(type) type&
#define UNROLL _Pragma("GCC unroll 64")
#define NO_UNROLL

#define HAS_F64 1
#if defined(__FMA__) || defined(__aarch64__)
#define HAS_FUSED_MULTIPLY_ADD 1
#else
#define HAS_FUSED_MULTIPLY_ADD 0
#endif

FUNCTION u32 bits_of(f32 x) { return __builtin_bit_cast(u32, x); }
FUNCTION u64 bits_of(f64 x) { return __builtin_bit_cast(u64, x); }
FUNCTION f32 from_bits(u32 bits) { return __builtin_bit_cast(f32, bits); }
FUNCTION f64 from_bits(u64 bits) { return __builtin_bit_cast(f64, bits); }

#if HAS_FUSED_MULTIPLY_ADD
FUNCTION f32 multiply_add(f32 a, f32 b, f32 c) { return __builtin_fmaf(a, b, c); }
FUNCTION f64 multiply_add(f64 a, f64 b, f64 c) { return __builtin_fma(a, b, c); }
#else
FUNCTION f32 multiply_add(f32 a, f32 b, f32 c) { return a * b + c; }
FUNCTION f64 multiply_add(f64 a, f64 b, f64 c) { return a * b + c; }
#endif

FUNCTION f32 native_abs(f32 x) { return __builtin_fabsf(x); }
FUNCTION f64 native_abs(f64 x) { return __builtin_fabs(x); }
FUNCTION f32 native_sqrt(f32 x) { return __builtin_sqrtf(x); }
FUNCTION f64 native_sqrt(f64 x) { return __builtin_sqrt(x); }
FUNCTION f32 native_floor(f32 x) { return __builtin_floorf(x); }
FUNCTION f64 native_floor(f64 x) { return __builtin_floor(x); }
FUNCTION f32 native_trunc(f32 x) { return __builtin_truncf(x); }
FUNCTION f64 native_trunc(f64 x) { return __builtin_trunc(x); }
FUNCTION f32 native_round(f32 x) { return __builtin_rintf(x); }
FUNCTION f64 native_round(f64 x) { return __builtin_rint(x); }

FUNCTION u32 multiply_high(u32 a, u32 b) { return u32((u64(a) * b) >> 32); }
FUNCTION i32 leading_zeros(u32 x) { return x == 0 ? 32 : __builtin_clz(x); }
