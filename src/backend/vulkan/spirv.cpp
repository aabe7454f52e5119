#include "backend/vulkan/spirv.hpp"

#include <algorithm>
#include <array>
#include <cstring>
#include <string_view>

#include "backend/vulkan/instructions.hpp"
#include "core/format.hpp"
#include "numcore/dtype.hpp"

namespace numcore::vulkan {
namespace {

// The numbers are those of the SPIR-V specification.
constexpr std::size_t id_bound_word = 3;
constexpr std::uint32_t no_contraction = 42;
constexpr std::uint32_t glsl_fma = 50;
constexpr std::uint32_t bfloat16_encoding = 0;

enum Capability : std::uint32_t {
  float16 = 9,
  bfloat16_type = 5116,
  bfloat16_cooperative_matrix = 5118,
  cooperative_matrix = 6022,
};

struct ModeNumbers {
  std::uint32_t capability;
  std::uint32_t execution_mode;
};
constexpr std::array<ModeNumbers, 3> mode_numbers{{{4464, 4459}, {4466, 4461}, {4467, 4462}}};

Instruction extension(std::string_view name) {
  Words text(name.size() / 4 + 1);
  std::memcpy(text.data(), name.data(), name.size());
  return {op_extension, text};
}

bool is_float_arithmetic(const Instruction& one) {
  if (one.opcode == op_ext_inst) return one.operands.at(3) == glsl_fma;
  return one.opcode == op_f_add || one.opcode == op_f_sub || one.opcode == op_f_mul || one.opcode == op_f_div;
}

class Editor {
 public:
  explicit Editor(std::span<const std::uint32_t> words)
      : header_(words.begin(), words.begin() + header_words), instructions_(parse_instructions(words)) {}

  void forbid_contraction() {
    std::vector<Instruction> decorations;
    for (const Instruction& one : instructions_) {
      if (is_float_arithmetic(one)) decorations.push_back({op_decorate, {one.operands.at(1), no_contraction}});
    }
    instructions_.insert(first(op_type_void), decorations.begin(), decorations.end());
  }

  void request(const FloatMode& mode) {
    const auto [capability, execution_mode] = mode_numbers[static_cast<std::size_t>(mode.kind)];
    add_capability(capability);
    const std::uint32_t entry_point = first(op_entry_point)->operands.at(1);
    instructions_.insert(first(op_execution_mode), {op_execution_mode, {entry_point, execution_mode, mode.bits}});
  }

  /// Returns whether there were any.
  bool resolve_cooperative_matrices() {
    std::vector<std::uint32_t> matrices;
    for (const Instruction& one : instructions_) {
      if (one.opcode == op_type_cooperative_matrix) matrices.push_back(one.operands.at(0));
    }
    for (const std::uint32_t id : matrices) {
      const auto matrix = [&] {
        return find([&](const auto& one) { return one.opcode == op_type_cooperative_matrix && one.operands[0] == id; });
      };
      const std::uint32_t component = float_type(static_cast<DType>(matrix()->operands.at(1)));
      matrix()->operands[1] = component;
    }
    if (matrices.empty()) return false;
    add_capability(cooperative_matrix);
    instructions_.insert(first(op_ext_inst_import), extension("SPV_KHR_cooperative_matrix"));
    return true;
  }

  [[nodiscard]] Words assemble() const { return assemble_instructions(header_, instructions_); }

 private:
  using Position = std::vector<Instruction>::iterator;

  template <class Predicate>
  Position find(Predicate predicate) {
    return std::ranges::find_if(instructions_, predicate);
  }

  /// glslang writes each of the instructions that are looked for, and starts the types with void.
  Position first(Opcode opcode) {
    const auto found = std::ranges::find(instructions_, opcode, &Instruction::opcode);
    if (found == instructions_.end())
      fail(ErrorKind::compile, "the SPIR-V has no instruction {}", static_cast<int>(opcode));
    return found;
  }

  void add_capability(std::uint32_t capability) {
    const Instruction wanted{op_capability, {capability}};
    if (find([&](const auto& one) { return one.opcode == op_capability && one.operands == wanted.operands; }) ==
        instructions_.end()) {
      instructions_.insert(instructions_.begin(), wanted);
    }
  }

  /// The id of the type, which now comes before all that may use it.
  std::uint32_t float_type(DType dtype) {
    const Words format = dtype == bf16 ? Words{16, bfloat16_encoding} : Words{dtype == f16 ? 16U : 32U};
    const auto existing = find([&](const Instruction& one) {
      return one.opcode == op_type_float && std::ranges::equal(std::span(one.operands).subspan(1), format);
    });
    Instruction type{op_type_float, format};
    if (existing != instructions_.end()) {
      type = *existing;
      instructions_.erase(existing);
    } else {
      type.operands.insert(type.operands.begin(), header_[id_bound_word]++);
      if (dtype == f16) add_capability(float16);
      if (dtype == bf16) {
        add_capability(bfloat16_type);
        add_capability(bfloat16_cooperative_matrix);
        instructions_.insert(first(op_ext_inst_import), extension("SPV_KHR_bfloat16"));
      }
    }
    instructions_.insert(first(op_type_void) + 1, type);
    return type.operands[0];
  }

  Words header_;
  std::vector<Instruction> instructions_;
};

}  // namespace

Spirv finish_module(std::span<const std::uint32_t> words, std::span<const FloatMode> modes) {
  if (words.size() < header_words) fail(ErrorKind::compile, "the SPIR-V has no header");
  Editor editor(words);
  editor.forbid_contraction();
  for (const FloatMode& mode : modes) editor.request(mode);
  const bool uses_cooperative_matrices = editor.resolve_cooperative_matrices();
  return {editor.assemble(), uses_cooperative_matrices};
}

}  // namespace numcore::vulkan
