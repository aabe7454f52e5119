#include "backend/vulkan/instructions.hpp"

#include "core/format.hpp"

namespace numcore::vulkan {

std::vector<Instruction> parse_instructions(std::span<const std::uint32_t> words) {
  std::vector<Instruction> instructions;
  for (std::size_t at = header_words, length = 0; at < words.size(); at += length) {
    length = words[at] >> 16;
    if (length == 0 || length > words.size() - at) fail(ErrorKind::compile, "the SPIR-V is malformed at word {}", at);
    const auto operands = words.subspan(at + 1, length - 1);
    instructions.push_back({words[at] & 0xFFFF, {operands.begin(), operands.end()}});
  }
  return instructions;
}

Words assemble_instructions(std::span<const std::uint32_t> header, std::span<const Instruction> instructions) {
  Words words(header.begin(), header.end());
  for (const auto& [opcode, operands] : instructions) {
    words.push_back(static_cast<std::uint32_t>(operands.size() + 1) << 16 | opcode);
    words.insert(words.end(), operands.begin(), operands.end());
  }
  return words;
}

}  // namespace numcore::vulkan
