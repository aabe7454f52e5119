// SPIR-V as a list of instructions. The numbers are those of its specification.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

namespace numcore::vulkan {

using Words = std::vector<std::uint32_t>;

inline constexpr std::size_t header_words = 5;

enum Opcode : std::uint32_t {
  op_name = 5,
  op_member_name = 6,
  op_extension = 10,
  op_ext_inst_import = 11,
  op_ext_inst = 12,
  op_entry_point = 15,
  op_execution_mode = 16,
  op_capability = 17,
  op_type_void = 19,
  op_type_bool = 20,
  op_type_int = 21,
  op_type_float = 22,
  op_type_vector = 23,
  op_type_matrix = 24,
  op_type_array = 28,
  op_type_runtime_array = 29,
  op_type_struct = 30,
  op_type_pointer = 32,
  op_constant = 43,
  op_constant_composite = 44,
  op_spec_constant_true = 48,
  op_spec_constant_false = 49,
  op_spec_constant = 50,
  op_spec_constant_composite = 51,
  op_spec_constant_op = 52,
  op_function = 54,
  op_variable = 59,
  op_decorate = 71,
  op_member_decorate = 72,
  op_composite_extract = 81,
  op_i_add = 128,
  op_f_add = 129,
  op_i_sub = 130,
  op_f_sub = 131,
  op_i_mul = 132,
  op_f_mul = 133,
  op_u_div = 134,
  op_s_div = 135,
  op_f_div = 136,
  op_u_mod = 137,
  op_s_mod = 139,
  op_logical_or = 166,
  op_logical_and = 167,
  op_select = 169,
  op_i_equal = 170,
  op_s_less_than_equal = 179,
  op_shift_right_logical = 194,
  op_shift_right_arithmetic = 195,
  op_shift_left_logical = 196,
  op_bitwise_or = 197,
  op_bitwise_xor = 198,
  op_bitwise_and = 199,
  op_type_cooperative_matrix = 4456,
};

struct Instruction {
  std::uint32_t opcode;
  Words operands;
};

/// Those after the header. Words that are no whole number of instructions are a `compile` error.
[[nodiscard]] std::vector<Instruction> parse_instructions(std::span<const std::uint32_t> words);
[[nodiscard]] Words assemble_instructions(std::span<const std::uint32_t> header,
                                          std::span<const Instruction> instructions);

}  // namespace numcore::vulkan
