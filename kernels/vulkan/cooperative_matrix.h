// 16 by 16 matrices of SPV_KHR_cooperative_matrix, with operands of the dtype INPUT and sums in f32.
//
// They are declared as raw SPIR-V, which needs no support from glslang: version 12 knows neither this extension nor
// bf16. It cannot name a type inside spirv_type either, so the component type is given as a dtype's number, and
// src/backend/vulkan/spirv.cpp puts the type in its place.

// clang-format off
#pragma use_vulkan_memory_model
#extension GL_EXT_spirv_intrinsics : require
#extension GL_KHR_memory_scope_semantics : require
#extension GL_KHR_shader_subgroup_basic : require

// glslang writes a literal as it is, and a named constant as the id that these operands must be.
const i32 subgroup_scope = 3;
const i32 matrix_side = 16;
const i32 use_left = 0;
const i32 use_right = 1;
const i32 use_sums = 2;
#define MATRIX_TYPE(dtype, use) spirv_type(id = 4456, dtype, subgroup_scope, matrix_side, matrix_side, use)
#define LeftMatrix MATRIX_TYPE(INPUT, use_left)
#define RightMatrix MATRIX_TYPE(INPUT, use_right)
#define SumMatrix MATRIX_TYPE(DTYPE_F32, use_sums)

#define ROW_MAJOR 0
#define COLUMN_MAJOR 1

// `stride` counts elements of the array that `first` is in.
spirv_instruction(id = 4457) LeftMatrix load_left(spirv_by_reference u32x4 first, i32 order, i32 stride);
spirv_instruction(id = 4457) RightMatrix load_right(spirv_by_reference u32x4 first, i32 order, i32 stride);
spirv_instruction(id = 4457) SumMatrix load_sums(spirv_by_reference u32x4 first, i32 order, i32 stride);
spirv_instruction(id = 4458) void store_sums(spirv_by_reference u32x4 first, SumMatrix sums, i32 order, i32 stride);
spirv_instruction(id = 4459) SumMatrix multiply_accumulate(LeftMatrix a, RightMatrix b, SumMatrix sums);
spirv_instruction(id = 133) SumMatrix multiply_elements(SumMatrix a, SumMatrix b);
spirv_instruction(id = 80) SumMatrix filled_sums(f32 value);
// clang-format on

// Two values, rounded to INPUT, as one word. A driver weighs a function before it folds its constants, and several
// calls of `encode_part` are enough to make a kernel three times slower.
u32 rounded_pair(f32 low, f32 high) {
#if INPUT == DTYPE_F16
  return encode_f16(low) | (encode_f16(high) << 16);
#else
  return encode_bf16(low) | (encode_bf16(high) << 16);
#endif
}

// The 16 aligned bytes at `address` if any of their elements is valid, else those at `anywhere`. A load that no branch
// guards stays in flight until `first_elements` needs it.
u32x4 load_if(i32 valid, u64 address, u64 anywhere) { return load_wide(valid > 0 ? address : anywhere); }

// The first `valid` of 8 elements, and zeros after them.
u32x4 first_elements(u32x4 pack, i32 valid) {
  UNROLL
  for (i32 i = 0; i < 4; ++i) pack[i] &= valid > 2 * i + 1 ? 0xFFFFFFFFu : valid > 2 * i ? 0xFFFFu : 0u;
  return pack;
}
