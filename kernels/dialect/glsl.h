// The kernel dialect in GLSL. docs/kernels.md describes it.
// The driver supplies the #version line, HAS_F64 and SPILL_PARAMETERS, and forbids contraction in the SPIR-V.

#extension GL_EXT_buffer_reference : require
#extension GL_EXT_control_flow_attributes : require
#extension GL_EXT_shader_8bit_storage : require
#extension GL_EXT_shader_16bit_storage : require
#extension GL_EXT_shader_explicit_arithmetic_types_int64 : require

#define TARGET_VULKAN 1

#define i32 int
#define u32 uint
#define i64 int64_t
#define u64 uint64_t
#define f32 float
#define f64 double

#define FUNCTION
#define RARE_FUNCTION
#define CONSTANT const
#define OUT(type) out type
#define INOUT(type) inout type
#define UNROLL [[unroll]]
#define NO_UNROLL [[dont_unroll]]

// Vulkan lets a driver round fma() twice, and lavapipe does.
#define HAS_FUSED_MULTIPLY_ADD 0

u32 bits_of(f32 x) { return floatBitsToUint(x); }
f32 from_bits(u32 bits) { return uintBitsToFloat(bits); }
f32 multiply_add(f32 a, f32 b, f32 c) { return fma(a, b, c); }
f32 native_abs(f32 x) { return abs(x); }
f32 native_sqrt(f32 x) { return sqrt(x); }
f32 native_floor(f32 x) { return floor(x); }
f32 native_trunc(f32 x) { return trunc(x); }
f32 native_round(f32 x) { return roundEven(x); }

#if HAS_F64
u64 bits_of(f64 x) { return doubleBitsToUint64(x); }
f64 from_bits(u64 bits) { return uint64BitsToDouble(bits); }
f64 multiply_add(f64 a, f64 b, f64 c) { return fma(a, b, c); }
f64 native_abs(f64 x) { return abs(x); }
f64 native_sqrt(f64 x) { return sqrt(x); }

// lavapipe's f64 trunc loses the sign of a zero, and its roundEven does not round, so these start from the bits.
f64 native_trunc(f64 x) {
  const i32 exponent = i32(u32(bits_of(x) >> 52) & 0x7FFu) - 1023;
  const u64 fraction = exponent < 0 ? 0x7FFFFFFFFFFFFFFFul : 0xFFFFFFFFFFFFFul >> min(exponent, 52);
  return from_bits(bits_of(x) & ~fraction);
}
f64 native_floor(f64 x) { return native_trunc(x) > x ? native_trunc(x) - f64(1) : native_trunc(x); }
f64 native_round(f64 x) {
  const f64 whole = native_trunc(x);
  const f64 fraction = abs(x - whole);
  const bool is_odd = native_trunc(whole * f64(0.5)) * f64(2) != whole;
  const bool away = fraction > f64(0.5) || (fraction == f64(0.5) && is_odd);
  return away ? whole + (x < f64(0) ? f64(-1) : f64(1)) : whole;
}
#endif

u32 multiply_high(u32 a, u32 b) {
  u32 high, low;
  umulExtended(a, b, high, low);
  return high;
}
i32 leading_zeros(u32 x) { return 31 - findMSB(x); }

// Memory. u8 and u16 can only be loaded, stored and converted.

#define u8 uint8_t
#define u16 uint16_t
#define u32x2 uvec2
#define u32x4 uvec4
#define f32x4 vec4
#define make_u32x2 uvec2
#define make_u32x4 uvec4

#define DECLARE_POINTER(type, bytes)                                                                      \
  layout(buffer_reference, std430, buffer_reference_align = bytes) buffer Pointer_##type { type value; }; \
  const u64 size_of_##type = bytes;
DECLARE_POINTER(uint8_t, 1)
DECLARE_POINTER(uint16_t, 2)
DECLARE_POINTER(int, 4)
DECLARE_POINTER(uint, 4)
DECLARE_POINTER(float, 4)
DECLARE_POINTER(int64_t, 8)
DECLARE_POINTER(uint64_t, 8)
DECLARE_POINTER(uvec2, 8)
DECLARE_POINTER(uvec4, 16)
DECLARE_POINTER(vec4, 16)
#if HAS_F64
DECLARE_POINTER(double, 8)
#endif

// The offset is added to the address, since an array subscript has only 32 bits.
#define AT_EXPANDED(type, address, index) Pointer_##type((address) + u64(index) * size_of_##type).value
#define AT(type, address, index) AT_EXPANDED(type, address, index)
#define SHARED shared

u32x4 load_wide(u64 address) { return Pointer_uvec4(address).value; }
void store_wide(u64 address, u32x4 bits) { Pointer_uvec4(address).value = bits; }

u32 atomic_exchange(u64 address, u32 value) { return atomicExchange(Pointer_uint(address).value, value); }

// The kernel and its threads.

#if SPILL_PARAMETERS
#define PARAMS_FROM(type)                                                                                          \
  layout(buffer_reference, std430, buffer_reference_align = 16) readonly buffer SpilledParameters { type value; }; \
  layout(push_constant) uniform PushConstants { SpilledParameters spilled_parameters; };
#define p spilled_parameters.value
#else
#define PARAMS_FROM(type) \
  layout(push_constant, std430) uniform PushConstants { type p; };
#endif
#define PARAMS(fields) \
  struct Parameters {  \
    fields             \
  };                   \
  PARAMS_FROM(Parameters)

#define KERNEL(threads)              \
  layout(local_size_x = threads) in; \
  void main()
#define RESIDENT_KERNEL(threads, groups) KERNEL(threads)

// Devices allow as few as 65,535 groups on an axis, so the driver lays a launch out in rows of 2^15.
#define local_id (gl_LocalInvocationID.x)
#define group_id (gl_WorkGroupID.x + (gl_WorkGroupID.y << 15))
#define global_id (u64(group_id) * gl_WorkGroupSize.x + gl_LocalInvocationID.x)
