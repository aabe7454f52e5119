// The kernel dialect in CUDA C++, for nvcc and NVRTC alike, so it includes nothing. docs/kernels.md describes it.

#define TARGET_CUDA 1

// CUDA's own headers, which nvcc always includes, leave these names free.
typedef int i32;
typedef unsigned int u32;
typedef long i64;
typedef unsigned long u64;
typedef float f32;
typedef double f64;
static_assert(sizeof(u64) == 8, "the dialect writes 64-bit literals as 1ul");

#define FUNCTION [[maybe_unused]] static __device__ __forceinline__
#define RARE_FUNCTION [[maybe_unused]] static __device__ __noinline__
#define CONSTANT [[maybe_unused]] static __device__ const
#define OUT(type) type&
#define INOUT(type) type&
#define UNROLL _Pragma("unroll")
#define NO_UNROLL _Pragma("unroll 1")

#define HAS_F64 1
#define HAS_FUSED_MULTIPLY_ADD 1

FUNCTION u32 bits_of(f32 x) { return __float_as_uint(x); }
FUNCTION u64 bits_of(f64 x) { return u64(__double_as_longlong(x)); }
FUNCTION f32 from_bits(u32 bits) { return __uint_as_float(bits); }
FUNCTION f64 from_bits(u64 bits) { return __longlong_as_double(i64(bits)); }

FUNCTION f32 multiply_add(f32 a, f32 b, f32 c) { return __fmaf_rn(a, b, c); }
FUNCTION f64 multiply_add(f64 a, f64 b, f64 c) { return __fma_rn(a, b, c); }
FUNCTION f32 native_abs(f32 x) { return fabsf(x); }
FUNCTION f64 native_abs(f64 x) { return fabs(x); }
FUNCTION f32 native_sqrt(f32 x) { return __fsqrt_rn(x); }
FUNCTION f64 native_sqrt(f64 x) { return __dsqrt_rn(x); }
FUNCTION f32 native_floor(f32 x) { return floorf(x); }
FUNCTION f64 native_floor(f64 x) { return floor(x); }
FUNCTION f32 native_trunc(f32 x) { return truncf(x); }
FUNCTION f64 native_trunc(f64 x) { return trunc(x); }
FUNCTION f32 native_round(f32 x) { return rintf(x); }
FUNCTION f64 native_round(f64 x) { return rint(x); }

FUNCTION u32 multiply_high(u32 a, u32 b) { return __umulhi(a, b); }
FUNCTION i32 leading_zeros(u32 x) { return __clz(i32(x)); }

// Conversions that the hardware has. kernels/math/formats.h writes the same out for the other targets.
#define HAS_NATIVE_F16 1
FUNCTION f32 native_decode_f16(u32 bits) {
  f32 value;
  asm("cvt.f32.f16 %0, %1;" : "=f"(value) : "h"(static_cast<unsigned short>(bits)));
  return value;
}
FUNCTION u32 native_encode_f16(f32 value) {
  unsigned short bits;
  asm("cvt.rn.f16.f32 %0, %1;" : "=h"(bits) : "f"(value));
  return bits;
}

#if __CUDA_ARCH__ >= 800
#define HAS_NATIVE_BF16 1
FUNCTION u32 native_encode_bf16(f32 value) {
  unsigned short bits;
  asm("cvt.rn.bf16.f32 %0, %1;" : "=h"(bits) : "f"(value));
  return bits;
}
#endif

// Memory.

typedef unsigned char u8;
typedef unsigned short u16;
typedef uint2 u32x2;
typedef uint4 u32x4;
typedef float4 f32x4;
FUNCTION u32x2 make_u32x2(u32 x, u32 y) { return {x, y}; }
FUNCTION u32x4 make_u32x4(u32 x, u32 y, u32 z, u32 w) { return {x, y, z, w}; }

template <class Type>
FUNCTION Type* global_pointer(u64 address) {
  // Knowing the address space lets the compiler use global loads, not generic ones. The empty statement hides where
  // the address came from; without it, the optimiser of CUDA 13.0 can loop for ever on the conversion.
  asm("" : "+l"(address));
  return static_cast<Type*>(__cvta_global_to_generic(address));
}
#define AT(type, address, index) (global_pointer<type>(address)[index])
#define SHARED __shared__ __align__(16)

// 16 aligned bytes in one instruction. As a plain struct access, the optimiser may split it to share code with a
// narrower path.
FUNCTION u32x4 load_wide(u64 address) {
  u32x4 v;
  asm volatile("ld.global.v4.u32 {%0, %1, %2, %3}, [%4];" : "=r"(v.x), "=r"(v.y), "=r"(v.z), "=r"(v.w) : "l"(address));
  return v;
}
FUNCTION void store_wide(u64 address, u32x4 v) {
  asm volatile("st.global.v4.u32 [%0], {%1, %2, %3, %4};" ::"l"(address), "r"(v.x), "r"(v.y), "r"(v.z), "r"(v.w));
}

FUNCTION u32 atomic_exchange(u64 address, u32 value) { return atomicExch(global_pointer<u32>(address), value); }

// The kernel and its threads.

#define PARAMS_FROM(type) typedef type Parameters;
#define PARAMS(fields) \
  struct Parameters {  \
    fields             \
  };
#define KERNEL(threads) \
  extern "C" __global__ void __launch_bounds__(threads) kernel_main(const __grid_constant__ Parameters p)
// The same, with few enough registers that `groups` workgroups fit on one multiprocessor.
#define RESIDENT_KERNEL(threads, groups) \
  extern "C" __global__ void __launch_bounds__(threads, groups) kernel_main(const __grid_constant__ Parameters p)

#define local_id (threadIdx.x)
#define group_id (blockIdx.x)
#define global_id (u64(blockIdx.x) * blockDim.x + threadIdx.x)
FUNCTION void barrier() { __syncthreads(); }
