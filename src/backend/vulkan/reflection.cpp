#include "backend/vulkan/reflection.hpp"

#include <algorithm>
#include <map>
#include <optional>

#include "backend/gpu/disk_cache.hpp"
#include "core/format.hpp"
#include "core/scalar.hpp"

namespace numcore::vulkan {
namespace {

using Id = std::uint32_t;

// The numbers are those of the SPIR-V specification.
constexpr std::uint32_t compute_model = 5;
constexpr std::uint32_t local_size_mode = 17;
constexpr std::uint32_t workgroup_size_built_in = 25;
/// From this version on, an entry point lists every global that it uses.
constexpr std::uint32_t version_1_4 = 0x10400;

enum Decoration : std::uint32_t {
  spec_id = 1,
  buffer_block = 3,
  row_major = 4,
  array_stride = 6,
  matrix_stride = 7,
  built_in = 11,
  non_writable = 24,
  binding = 33,
  descriptor_set = 34,
  offset = 35,
};

enum StorageClass : std::uint32_t {
  uniform_constant = 0,
  uniform = 2,
  workgroup = 4,
  push_constant = 9,
  storage_buffer = 12
};

/// An id, or one member of a struct.
struct Subject {
  Id id;
  std::optional<std::uint32_t> member = {};

  // NOLINTNEXTLINE(modernize-use-nullptr): clang-tidy 14 takes the 0 in the generated comparison for a pointer
  friend auto operator<=>(const Subject&, const Subject&) = default;
};

std::string text_of(std::span<const std::uint32_t> words) {
  const std::string_view text = gpu::as_text(words);
  return std::string(text.substr(0, text.find('\0')));
}

/// An operation on two constants. Sizes are not negative, so signed division is the unsigned one.
std::optional<std::uint32_t> evaluate(std::uint32_t opcode, std::uint32_t a, std::uint32_t b) {
  if (opcode >= op_i_equal && opcode <= op_s_less_than_equal) {
    // After the two equalities come >, >=, < and <=, each unsigned and then signed.
    const std::int64_t excess = (opcode - op_i_equal) % 2 == 0
                                    ? std::int64_t{a} - b
                                    : std::int64_t{static_cast<std::int32_t>(a)} - static_cast<std::int32_t>(b);
    const std::array outcomes{(a == b) == (opcode == op_i_equal), excess > 0, excess >= 0, excess < 0, excess <= 0};
    return outcomes[(opcode - op_i_equal) / 2] ? 1 : 0;
  }
  switch (opcode) {
    case op_i_add: return a + b;
    case op_i_sub: return a - b;
    case op_i_mul: return a * b;
    case op_u_div:
    case op_s_div: return b != 0 ? a / b : 0;
    case op_u_mod:
    case op_s_mod: return b != 0 ? a % b : 0;
    case op_shift_right_logical:
    case op_shift_right_arithmetic: return a >> (b & 31);
    case op_shift_left_logical: return a << (b & 31);
    case op_logical_or:
    case op_bitwise_or: return a | b;
    case op_bitwise_xor: return a ^ b;
    case op_logical_and:
    case op_bitwise_and: return a & b;
    default: return std::nullopt;
  }
}

class Reflector {
 public:
  Reflector(std::span<const std::uint32_t> words, const gpu::UserSource& source)
      : source_(source), header_(words.first(header_words)), instructions_(parse_instructions(words)) {
    for (Instruction& one : instructions_) {
      if (one.opcode == op_function) break;
      index(one);
    }
  }

  Shader run() {
    for (const SpecializationConstant& constant : source_.options.constants) specialise(constant);
    if (!source_.options.constants.empty()) require_array_lengths();
    renumber_descriptors();
    Shader shader;
    for (const Instruction& one : instructions_) {
      if (one.opcode == op_capability) shader.capabilities.push_back(one.operands.at(0));
      if (one.opcode == op_entry_point && one.operands.at(0) == compute_model) add_kernel(shader, one.operands);
    }
    shader.words = assemble_instructions(header_, instructions_);
    return shader;
  }

 private:
  void index(Instruction& one) {
    const std::span operands(one.operands);
    if (one.opcode == op_name) {
      names_[{one.operands.at(0)}] = text_of(operands.subspan(1));
    } else if (one.opcode == op_member_name) {
      names_[{one.operands.at(0), one.operands.at(1)}] = text_of(operands.subspan(2));
    } else if (one.opcode == op_decorate) {
      decorations_[{{one.operands.at(0)}, one.operands.at(1)}] = &one.operands.back();
    } else if (one.opcode == op_member_decorate) {
      decorations_[{{one.operands.at(0), one.operands.at(1)}, one.operands.at(2)}] = &one.operands.back();
    } else if (one.opcode >= op_type_void && one.opcode <= op_type_pointer) {
      definitions_[one.operands.at(0)] = &one;
    } else if (one.opcode >= op_constant && one.opcode <= op_variable) {
      definitions_[one.operands.at(1)] = &one;
      if (one.opcode == op_variable) variables_.push_back(one.operands[1]);
    }
  }

  [[nodiscard]] Instruction& definition(Id id) const {
    const auto found = definitions_.find(id);
    if (found == definitions_.end()) refuse("a type or constant of its interface");
    return *found->second;
  }

  [[nodiscard]] std::optional<std::uint32_t> decoration(Subject subject, Decoration which) const {
    const auto found = decorations_.find({subject, which});
    return found != decorations_.end() ? std::optional(*found->second) : std::nullopt;
  }

  [[nodiscard]] std::string name_of(Subject subject) const {
    return names_.contains(subject) ? names_.at(subject) : "";
  }
  [[nodiscard]] std::uint32_t storage_of(Id variable) const { return definition(variable).operands.at(2); }
  [[nodiscard]] Id type_in(Id variable) const { return definition(definition(variable).operands[0]).operands.at(2); }

  void specialise(const SpecializationConstant& given) {
    bool is_known = false;
    for (const auto& [id, constant] : definitions_) {
      if (decoration({id}, spec_id) != given.id) continue;
      is_known = true;
      const std::string operation = format("{}: constant {}", source_.options.name, given.id);
      const Instruction& type = definition(constant->operands[0]);
      if (type.opcode == op_type_bool) {
        constant->opcode = as_complex(given.value) != 0.0 ? op_spec_constant_true : op_spec_constant_false;
        continue;
      }
      const bool is_wide = type.operands.at(1) == 64;
      DType dtype = is_wide ? f64 : type.operands[1] == 16 ? f16 : f32;
      if (type.opcode == op_type_int) {
        if (is_float(given.value.dtype()))
          fail(ErrorKind::dtype, "{} is an integer, and {} is not", operation, given.value);
        dtype = type.operands.at(2) != 0 ? (is_wide ? i64 : i32) : (is_wide ? u64 : u32);
      }
      const std::uint64_t bits = encode(operation, given.value, dtype).words[0];
      constant->operands.at(2) = static_cast<std::uint32_t>(bits);
      if (is_wide) constant->operands.at(3) = static_cast<std::uint32_t>(bits >> 32);
    }
    if (!is_known) fail(ErrorKind::value, "{} has no specialisation constant {}", source_.options.name, given.id);
  }

  /// Validation saw only the constants' defaults.
  void require_array_lengths() const {
    for (const auto& [id, type] : definitions_) {
      if (type->opcode != op_type_array) continue;
      if (const auto length = static_cast<std::int32_t>(value_of(type->operands.at(2))); length < 1) {
        fail(ErrorKind::value, "{}: with these constants an array has a length of {}", source_.options.name, length);
      }
    }
  }

  /// Variables that share a binding are views of one buffer, and go on sharing it.
  void renumber_descriptors() {
    std::map<std::pair<std::uint32_t, std::uint32_t>, std::vector<Id>> by_place;
    for (const Id variable : variables_) {
      const auto set = decoration({variable}, descriptor_set);
      const auto number = decoration({variable}, binding);
      if (set && number) by_place[{*set, *number}].push_back(variable);
    }
    for (auto& [place, sharers] : by_place) {
      for (const Id variable : sharers) {
        *decorations_.at({{variable}, descriptor_set}) = 0;
        *decorations_.at({{variable}, binding}) = static_cast<std::uint32_t>(bindings_.size());
      }
      bindings_.push_back(std::move(sharers));
    }
  }

  [[nodiscard]] std::uint32_t value_of(Id id) const {
    const auto& [opcode, operands] = definition(id);
    if (opcode == op_constant || opcode == op_spec_constant) return operands.at(2);
    if (opcode == op_spec_constant_true || opcode == op_spec_constant_false)
      return opcode == op_spec_constant_true ? 1 : 0;
    if (opcode != op_spec_constant_op || operands.size() < 5) refuse("a size's expression");
    if (operands[2] == op_composite_extract) return value_of(definition(operands[3]).operands.at(2 + operands[4]));
    if (operands[2] == op_select) return value_of(value_of(operands[3]) != 0 ? operands[4] : operands.at(5));
    const std::optional<std::uint32_t> value = evaluate(operands[2], value_of(operands[3]), value_of(operands[4]));
    if (!value) refuse("a size's expression");
    return *value;
  }

  /// An array with no length counts as empty. Sizes stop growing far past any that a device allows.
  [[nodiscard]] std::size_t size_of_type(Id type) const {
    constexpr std::size_t huge = std::size_t{1} << 31;
    const auto& [opcode, operands] = definition(type);
    switch (opcode) {
      case op_type_bool: return 4;
      case op_type_int:
      case op_type_float: return operands.at(1) / 8;
      case op_type_vector:
      case op_type_matrix: return operands.at(2) * size_of_type(operands[1]);
      case op_type_array: {
        const auto stride = decoration({type}, array_stride);
        return std::min(huge, value_of(operands.at(2)) * (stride ? *stride : size_of_type(operands[1])));
      }
      case op_type_runtime_array: return 0;
      case op_type_pointer: return 8;
      case op_type_struct: {
        std::size_t end = 0;
        for (std::uint32_t member = 0; member + 1 < operands.size(); ++member) {
          const auto start = decoration({type, member}, offset);
          end = std::max(end, (start ? *start : end) + size_of_member(type, member));
        }
        return std::min(huge, end);
      }
      default: refuse("a type of its interface");
    }
  }

  [[nodiscard]] std::size_t size_of_member(Id structure, std::uint32_t member) const {
    const Id type = definition(structure).operands.at(member + 1);
    const auto stride = decoration({structure, member}, matrix_stride);
    const Instruction& matrix = definition(type);
    if (!stride || matrix.opcode != op_type_matrix) return size_of_type(type);
    const Instruction& counted =
        decoration({structure, member}, row_major) ? definition(matrix.operands.at(1)) : matrix;
    return std::size_t{*stride} * counted.operands.at(2);
  }

  [[nodiscard]] Extent workgroup_size(Id function) const {
    for (const auto& [id, constant] : definitions_) {
      if (decoration({id}, built_in) != workgroup_size_built_in) continue;
      const Words& parts = constant->operands;
      return {value_of(parts.at(2)), value_of(parts.at(3)), value_of(parts.at(4))};
    }
    for (const auto& [opcode, operands] : instructions_) {
      if (opcode == op_execution_mode && operands.at(0) == function && operands.at(1) == local_size_mode) {
        return {operands.at(2), operands.at(3), operands.at(4)};
      }
    }
    refuse("its workgroup size");
  }

  [[nodiscard]] bool is_read_only(Id variable) const {
    const Id type = type_in(variable);
    bool every_member = true;
    for (std::uint32_t member = 0; member + 1 < definition(type).operands.size(); ++member) {
      every_member = every_member && decoration({type, member}, non_writable);
    }
    return every_member || decoration({variable}, non_writable);
  }

  void add_buffer(gpu::KernelLayout& layout, std::vector<Descriptor>& descriptors,
                  std::span<const Id> variables) const {
    KernelParameter parameter{.kind = ParameterKind::buffer, .size = 1};
    bool read_only = true;
    bool is_uniform = false;
    for (const Id variable : variables) {
      const Id type = type_in(variable);
      if (storage_of(variable) == uniform_constant || definition(type).opcode != op_type_struct) {
        fail(ErrorKind::unsupported,
             "{}: '{}' is an image, a sampler or an array of buffers; only single buffers can be tensors",
             source_.options.name, name_of({variable}));
      }
      parameter.name = name_of({variable}).empty() ? name_of({type, 0}) : name_of({variable});
      parameter.size = std::max(parameter.size, size_of_type(type));
      is_uniform = storage_of(variable) == uniform && !decoration({type}, buffer_block);
      read_only = read_only && (is_uniform || is_read_only(variable));
    }
    layout.signature.parameters.push_back(parameter);
    layout.slots.push_back({.read_only = read_only, .written = !read_only});
    descriptors.push_back({decoration({variables.front()}, binding).value_or(0), is_uniform});
  }

  void add_push_constants(gpu::KernelLayout& layout, Id block) const {
    if (source_.language == gpu::Language::portable) block = definition(block).operands.at(1);
    const Words& types = definition(block).operands;
    for (std::uint32_t member = 0; member + 1 < types.size(); ++member) {
      const std::uint32_t opcode = definition(types[member + 1]).opcode;
      const ParameterKind kind = opcode == op_type_int       ? ParameterKind::integer
                                 : opcode == op_type_float   ? ParameterKind::real
                                 : opcode == op_type_pointer ? ParameterKind::pointer
                                                             : ParameterKind::bytes;
      layout.signature.parameters.push_back({name_of({block, member}), kind, size_of_member(block, member)});
      layout.slots.push_back({decoration({block, member}, offset).value_or(0)});
    }
    layout.block_bytes = (size_of_type(block) + 3) / 4 * 4;
  }

  void add_kernel(Shader& shader, std::span<const std::uint32_t> entry_point) const {
    gpu::KernelLayout& layout = shader.layouts.emplace_back();
    std::vector<Descriptor>& descriptors = shader.descriptors.emplace_back();
    layout.signature.name = layout.signature.symbol = text_of(entry_point.subspan(2));
    layout.signature.block = workgroup_size(entry_point[1]);

    // A lone kernel has every buffer that is declared, so that its parameters do not shift when one goes unused.
    const auto listed = entry_point.subspan(3 + layout.signature.name.size() / 4);
    const bool has_all =
        header_[1] < version_1_4 || std::ranges::count(instructions_, op_entry_point, &Instruction::opcode) == 1;
    const auto is_used = [&](Id variable) { return has_all || std::ranges::find(listed, variable) != listed.end(); };
    for (const std::vector<Id>& sharers : bindings_) {
      if (std::ranges::any_of(sharers, is_used)) add_buffer(layout, descriptors, sharers);
    }
    for (const Id variable : variables_) {
      if (!is_used(variable)) continue;
      if (storage_of(variable) == workgroup) layout.shared_bytes += size_of_type(type_in(variable));
      if (storage_of(variable) != push_constant) continue;
      if (layout.block_bytes > 0) refuse("which push constants are whose");
      add_push_constants(layout, type_in(variable));
    }
  }

  [[noreturn]] void refuse(const char* what) const {
    fail(ErrorKind::unsupported, "{}: numcore cannot work out {}", source_.options.name, what);
  }

  const gpu::UserSource& source_;
  std::span<const std::uint32_t> header_;
  std::vector<Instruction> instructions_;
  std::map<Id, Instruction*> definitions_;
  std::map<Subject, std::string> names_;
  /// The last operand of each decoration, which is its value if it has one.
  std::map<std::pair<Subject, std::uint32_t>, std::uint32_t*> decorations_;
  std::vector<Id> variables_;
  std::vector<std::vector<Id>> bindings_;
};

}  // namespace

Shader reflect(std::span<const std::uint32_t> words, const gpu::UserSource& source) {
  return Reflector(words, source).run();
}

}  // namespace numcore::vulkan
