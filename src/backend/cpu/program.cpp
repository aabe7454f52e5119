#include "backend/cpu/program.hpp"

#include <algorithm>

#include "core/arithmetic.hpp"

namespace numcore::cpu {
namespace {

/// Half of a single function's, which leaves the first-level cache room for more of them.
constexpr Index tile_bytes = 4096;

/// What a function does to a running value that is its first argument, and to one that is its second.
std::optional<std::pair<Link::Action, Link::Action>> actions_of(Function function) {
  using enum Link::Action;
  switch (function) {
    case Function::add: return {{add, add}};
    case Function::subtract: return {{subtract, subtract_from}};
    case Function::multiply: return {{multiply, multiply}};
    case Function::divide: return {{divide, divide_into}};
    case Function::square: return {{square, square}};
    case Function::negative: return {{negative, negative}};
    case Function::abs: return {{abs, abs}};
    default: return std::nullopt;
  }
}

/// How many of the steps, from the first on, can be one chain.
std::size_t chain_length(std::span<const Fused::Step> steps) {
  const DType compute = steps.front().compute;
  if (compute != f32 && compute != f64) return 0;
  std::size_t length = 0;
  while (length < steps.size() && steps[length].compute == compute && actions_of(steps[length].function)) {
    if (steps[length++].result != compute) break;
  }
  return length;
}

}  // namespace

TileProgram::TileProgram(std::span<const Fused::Step> steps, std::size_t inputs, std::size_t constants) {
  using Kind = Instruction::Kind;
  code_.reserve(inputs + constants + 2 * steps.size());
  std::pmr::vector<Known> known(steps.size() + inputs + constants, &memory_);
  const auto read = [&](Fused::Value value, DType dtype) {
    const bool is_step = value.source == Fused::Source::step;
    const bool is_input = value.source == Fused::Source::input;
    Known& one = known[value.index + (is_step ? 0 : steps.size() + (is_input ? 0 : inputs))];
    if (one.latest != none && code_[one.latest].dtype == dtype) return one.latest;
    if (is_step) return one.latest = converted(one.original, dtype);
    return one.latest = add({.kind = is_input ? Kind::input : Kind::constant, .dtype = dtype, .source = value.index});
  };

  const MapTable& map_loops = loops().map;
  const auto add_step = [&](std::size_t at, Kind kind) {
    const Fused::Step& step = steps[at];
    Instruction call{.kind = kind,
                     .dtype = row_of(step.function).returns(step.compute),
                     .function = step.function,
                     .loop = map_loops[static_cast<std::size_t>(step.function)][step.compute]};
    for (const Fused::Value operand : step.used_operands()) call.operands[call.arity++] = read(operand, step.compute);
    const Position returned = add(call);
    // The last result is converted as it is stored.
    if (at + 1 < steps.size()) known[at].original = converted(returned, step.result);
    return returned;
  };

  std::pmr::vector<std::pair<Position, Position>> chains(&memory_);
  for (std::size_t at = 0; at < steps.size();) {
    const auto chain = steps.subspan(at, chain_length(steps.subspan(at)));
    if (chain.size() < 2) {
      add_step(at++, Kind::call);
      continue;
    }
    // Whatever a chain reads from outside it has to be ready before it starts.
    for (const Fused::Step& step : chain) {
      for (const Fused::Value operand : step.used_operands()) {
        if (operand.source != Fused::Source::step || operand.index < at) read(operand, step.compute);
      }
    }
    chains.emplace_back(static_cast<Position>(code_.size()), 0);
    for (const std::size_t end = at + chain.size(); at < end; ++at) chains.back().second = add_step(at, Kind::link);
  }
  links_.reserve(chains.empty() ? 0 : 3 * steps.size());
  for (const auto& [first, last] : chains) link(first, last);
  assign_buffers();
}

TileProgram::Position TileProgram::add(const Instruction& instruction) {
  const auto position = static_cast<Position>(code_.size());
  for (std::size_t i = 0; i < instruction.arity; ++i) code_[instruction.operands[i]].last_reader = position;
  widest_ = std::max(widest_, element_bytes(instruction.dtype));
  code_.push_back(instruction);
  return position;
}

TileProgram::Position TileProgram::converted(Position value, DType dtype) {
  if (code_[value].dtype == dtype) return value;
  return add({.kind = Instruction::Kind::convert, .dtype = dtype, .arity = 1, .operands = {value}});
}

void TileProgram::link(Position first, Position last) {
  using enum Link::Action;
  const auto start = static_cast<std::uint32_t>(links_.size());
  for (Position at = first; at <= last; ++at) {
    const Instruction& one = code_[at];
    const auto [of_first, of_second] = *actions_of(one.function);
    const Position running = at > first ? at - 1 : none;
    const Position a = one.operands[0];
    const Position b = one.operands[one.arity - 1];
    const bool squares = a == b && one.function == Function::multiply;
    // The running value is stored only for those that cannot take it from the registers.
    if (running != none &&
        (code_[running].last_reader > at || (a == running && b == running && one.arity == 2 && !squares))) {
      links_.push_back({store, running});
    }
    if (a != running && b != running) links_.push_back({load, a});
    links_.push_back(squares                        ? Link{square, at}
                     : a != running && b == running ? Link{of_second, a}
                                                    : Link{of_first, b});
  }
  links_.push_back({store, last});
  code_[last].first_link = start;
  code_[last].links = static_cast<std::uint32_t>(links_.size()) - start;
}

// A constant has a buffer of its own, which is filled once. The others are taken again after their last reader.
void TileProgram::assign_buffers() {
  std::pmr::vector<Index> unused(&memory_);
  unused.reserve(code_.size());
  for (std::size_t at = 0; at < code_.size(); ++at) {
    Instruction& one = code_[at];
    if (one.kind == Instruction::Kind::constant) {
      one.buffer = constant_buffers_++;
      continue;
    }
    if (unused.empty()) unused.push_back(buffers_++);
    one.buffer = unused.back();
    unused.pop_back();
    for (std::size_t i = 0; i < one.arity; ++i) {
      Instruction& operand = code_[one.operands[i]];
      if (operand.kind == Instruction::Kind::constant || operand.last_reader != at) continue;
      operand.last_reader = 0;  // It may be the next operand too.
      unused.push_back(operand.buffer);
    }
  }
}

Index TileProgram::best_tile() const noexcept { return tile_bytes / widest_; }

Index TileProgram::values_bytes() const noexcept {
  return round_up(std::ssize(code_) * Index{sizeof(std::byte*)}, cache_line_bytes);
}

void TileProgram::prepare(std::span<const ElementBits> constants, Index capacity) {
  buffer_bytes_ = round_up(capacity * widest_, cache_line_bytes);
  constants_ = constant_space_.emplace(constant_buffers_ * buffer_bytes_).data();
  for (const Instruction& one : code_) {
    if (one.kind != Instruction::Kind::constant) continue;
    ElementBits value = constants[one.source];
    copy_matrix({{reinterpret_cast<std::byte*>(&value), one.dtype}, 1, capacity, 0, 0},
                Matrix::dense({constants_ + one.buffer * buffer_bytes_, one.dtype}, 1, capacity));
  }
}

void TileProgram::run(const Parts& inputs, const Matrix& out, std::byte* space) const {
  using Kind = Instruction::Kind;
  auto* values = reinterpret_cast<std::byte**>(space + buffers_ * buffer_bytes_);
  const auto matrix_of = [&](std::size_t at) {
    return Matrix::dense({values[at], code_[at].dtype}, out.rows, out.columns);
  };
  const bool stores_directly = out.is_dense() && out.dtype() == code_.back().dtype;
  for (std::size_t at = 0; at < code_.size(); ++at) {
    const Instruction& one = code_[at];
    const auto [a, b, c] = one.operands;
    std::byte* buffer = (one.kind == Kind::constant ? constants_ : space) + one.buffer * buffer_bytes_;
    std::byte* target = stores_directly && at + 1 == code_.size() ? out.data() : buffer;
    switch (one.kind) {
      case Kind::constant: values[at] = buffer; break;
      case Kind::input: values[at] = as_dense(inputs[one.source], {buffer, one.dtype}).data(); break;
      case Kind::convert: values[at] = stage(matrix_of(a), {buffer, one.dtype}).data(); break;
      case Kind::link:
        values[at] = target;
        if (one.links > 0) loops().chains.run[one.dtype](&links_[one.first_link], one.links, values, out.size());
        break;
      case Kind::call: values[at] = target; one.loop(values[a], values[b], values[c], values[at], out.size());
    }
  }
  if (!stores_directly) convert_matrix(matrix_of(code_.size() - 1), out);
}

}  // namespace numcore::cpu
