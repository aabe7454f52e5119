#include "backend/gpu/program.hpp"

#include <algorithm>
#include <bit>
#include <memory_resource>
#include <mutex>
#include <unordered_map>

#include "backend/gpu/embedded.hpp"
#include "core/format.hpp"
#include "core/immortal.hpp"

namespace numcore::gpu {
namespace {

/// "F32" of "DTYPE_F32", and "PACKED" of "ACCESS_PACKED".
std::string_view suffix_of(const Token& token) {
  const std::string_view name = token.text;
  return name.substr(name.find('_') + 1);
}

bool is_of_f64(DType dtype) { return part_type(dtype) == f64; }

struct TextHash {
  using is_transparent = void;
  std::size_t operator()(std::string_view text) const noexcept { return std::hash<std::string_view>()(text); }
};

struct Programs {
  std::mutex mutex;
  std::unordered_map<std::string, ProgramText, TextHash, std::equal_to<>> by_key;
};

}  // namespace

ProgramParameters& ProgramParameters::add_addresses(std::span<const Tensor* const> operands) {
  for (const Tensor* operand : operands) add(operand != nullptr ? address_of(*operand) : Address{});
  return *this;
}

ProgramParameters& ProgramParameters::add_loops(const ProgramNest& nest, std::span<const Tensor* const> operands) {
  for (const auto& loop : nest.loops()) {
    add(loop.extent);
    for (std::size_t i = 0; i < operands.size(); ++i) {
      add(operands[i] != nullptr ? loop.strides[i] * element_bytes(state_of(*operands[i]).dtype) : 0);
    }
  }
  return *this;
}

const ProgramText& ProgramText::of(std::span<const Fused::Step> steps, std::span<const Tensor> inputs,
                                   const Accesses& accesses) {
  // The key has a word for each input, step and operand, where the text has dozens of characters.
  std::array<std::uint32_t, 512> room;
  std::pmr::monotonic_buffer_resource memory(room.data(), sizeof(room));
  std::pmr::vector<std::uint32_t> words(&memory);
  words.reserve(1 + inputs.size() + 4 * steps.size());
  const auto join = [](auto high, auto low) {
    return static_cast<std::uint32_t>(high) << 8U | static_cast<std::uint32_t>(low);
  };
  words.push_back(static_cast<std::uint32_t>(inputs.size()));
  for (std::size_t i = 0; i < inputs.size(); ++i) words.push_back(join(state_of(inputs[i]).dtype, accesses[i]));
  for (const Fused::Step& step : steps) {
    words.push_back(join(join(step.function, step.compute), step.result));
    for (const auto [source, index] : step.used_operands()) words.push_back(join(index, source));
  }
  const std::string_view key(reinterpret_cast<const char*>(words.data()), std::span(words).size_bytes());

  Programs& programs = immortal<Programs>();
  const std::scoped_lock lock(programs.mutex);
  if (const auto known = programs.by_key.find(key); known != programs.by_key.end()) return known->second;
  return programs.by_key.try_emplace(std::string(key), steps, inputs, accesses).first->second;
}

// The text has no spaces, which separate the definitions in a variant's key.
ProgramText::ProgramText(std::span<const Fused::Step> steps, std::span<const Tensor> inputs, const Accesses& accesses)
    : fetches_(";"),
      operands_(std::ssize(inputs) + 1),
      uses_f64_(std::ranges::any_of(inputs, is_of_f64, &Tensor::dtype)) {
  const auto describe_input = [&](std::size_t i) {
    return format("{},{},{}", i + 1, suffix_of(inputs[i].dtype()), suffix_of(token_of(accesses[i])));
  };
  const auto describe_argument = [&](Fused::Value value, DType compute) {
    const std::string_view type = suffix_of(compute);
    if (value.source == Fused::Source::input) return format("INPUT({},{})", type, describe_input(value.index));
    if (value.source == Fused::Source::step) {
      return format("VALUE({},v{},{})", type, value.index, suffix_of(steps[value.index].result));
    }
    const std::size_t low = place({value.index, 0});
    return format("NUMBER({},{},{})", type, low, compute == c128 ? place({value.index, 1}) : low);
  };

  for (std::size_t i = 0; i < inputs.size(); ++i) fetches_ += format("FETCH({})", describe_input(i));
  for (std::size_t at = 0; at < steps.size(); ++at) {
    const Fused::Step& step = steps[at];
    tier_ = std::max(tier_, row_of(step.function).tier());
    uses_f64_ = uses_f64_ || is_of_f64(step.compute) || is_of_f64(step.result);
    compute_types_ |= 1 << code_of(step.compute);
    std::string arguments;
    for (const Fused::Value operand : step.used_operands()) {
      if (!arguments.empty()) arguments += ',';
      arguments += describe_argument(operand, step.compute);
    }
    steps_ += format("STEP({},v{},{},{}({}))", suffix_of(step.compute), at, suffix_of(step.result),
                     row_of(step.function).body, arguments);
  }
  steps_ += format("RESULT(v{})", steps.size() - 1);
}

std::size_t ProgramText::place(ConstantWord word) {
  const auto position = static_cast<std::size_t>(std::ranges::find(constant_words_, word) - constant_words_.begin());
  if (position == constant_words_.size()) constant_words_.push_back(word);
  return position;
}

Variant ProgramText::variant(const Kernel& kernel, std::size_t rank, std::initializer_list<DType> other_dtypes) const {
  Variant variant(kernel);
  variant.require("EXACT", 1).require("RANK", static_cast<std::int64_t>(rank)).require("OPERANDS", operands_);
  variant.require("CONSTANT_WORDS", std::ssize(constant_words_)).require("COMPUTE_TYPES", compute_types_);
  if (tier_ != FunctionTier::elementary) {
    variant.require("TIER", static_cast<int>(tier_));
  } else if (!uses_f64_ && std::ranges::none_of(other_dtypes, is_of_f64)) {
    variant.require("WITHOUT_F64", 1);
  }
  variant.require("FETCHES", fetches_.c_str()).require("PROGRAM", steps_.c_str());
  return variant;
}

void ProgramText::add_constants(ProgramParameters& parameters, std::span<const ElementBits> constants) const {
  for (const auto [constant, word] : constant_words_) parameters.add(constants[constant].words[word]);
}

std::int64_t fetches_in(std::int64_t registers, std::span<const Tensor> inputs, std::int64_t vector,
                        std::int64_t most) {
  std::int64_t each = 0;
  for (const Tensor& input : inputs) each += ceil_div(vector * element_bytes(state_of(input).dtype), 4);
  const std::int64_t fitting = std::clamp<std::int64_t>(registers / std::max<std::int64_t>(each, 1), 1, most);
  return static_cast<std::int64_t>(std::bit_floor(static_cast<std::uint64_t>(fitting)));
}

std::string readable_source(const Variant& variant) {
  const std::string definitions = variant.request(Level::general).definitions;
  std::string text;
  for (std::string_view rest = definitions; !rest.empty(); rest.remove_prefix(1)) {
    if (rest.starts_with("FETCH(") || rest.starts_with("STEP(") || rest.starts_with("RESULT(")) {
      text += text.ends_with(' ') ? "\\\n  " : " \\\n  ";
    }
    text += rest.front();
    if (rest.front() == ',') text += ' ';
  }
  const std::string_view file = variant.kernel().file;
  return format("{}\n// {}\n{}", text, file, std::ranges::find(embedded_sources(), file, &EmbeddedFile::name)->text);
}

}  // namespace numcore::gpu
