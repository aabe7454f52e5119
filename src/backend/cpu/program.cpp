#include "backend/cpu/program.hpp"

#include <algorithm>

#include "core/arithmetic.hpp"

namespace numcore::cpu {
namespace {

/// Half of a single function's, which leaves the first-level cache room for more of them.
constexpr Index tile_bytes = 4096;
/// Less than this is likely to be in the cache already.
constexpr Index least_prefetched_bytes = Index{1} << 20;

/// Asks for one of `shares` parts of the memory that follows a dense tile, where the next tile most often lies.
/// Without this a tile's first pass would wait for memory, and memory would idle during the others.
void prefetch_after(const Matrix& tile, Index share, Index shares) {
  if (!tile.is_dense()) return;
  const Index bytes = tile.size() * element_bytes(tile.dtype());
  const Index lines = ceil_div(bytes / Index{cache_line_bytes}, shares);
  const auto start = reinterpret_cast<std::uintptr_t>(tile.data()) + bytes;
  for (Index line = share * lines; line < (share + 1) * lines; ++line) {
    __builtin_prefetch(reinterpret_cast<const void*>(start + line * cache_line_bytes), 0, 2);
  }
}

}  // namespace

TileProgram::TileProgram(std::span<const Fused::Step> steps, std::size_t inputs, std::size_t constants)
    : inputs_(inputs), calls_(std::ssize(steps)) {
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
  for (std::size_t at = 0; at < steps.size(); ++at) {
    const Fused::Step& step = steps[at];
    Instruction call{.kind = Kind::call,
                     .dtype = row_of(step.function).returns(step.compute),
                     .loop = map_loops[static_cast<std::size_t>(step.function)][step.compute]};
    for (const Fused::Value operand : step.used_operands()) call.operands[call.arity++] = read(operand, step.compute);
    const Position returned = add(call);
    // The last result is converted as it is stored.
    if (at + 1 < steps.size()) known[at].original = converted(returned, step.result);
  }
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

void TileProgram::prepare(std::span<const ElementBits> constants, Index capacity, Index total) {
  buffer_bytes_ = round_up(capacity * widest_, cache_line_bytes);
  prefetches_ = total >= least_prefetched_bytes / widest_;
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
  Index calls = 0;
  for (std::size_t at = 0; at < code_.size(); ++at) {
    const Instruction& one = code_[at];
    const auto [a, b, c] = one.operands;
    std::byte* buffer = (one.kind == Kind::constant ? constants_ : space) + one.buffer * buffer_bytes_;
    switch (one.kind) {
      case Kind::constant: values[at] = buffer; break;
      case Kind::input: values[at] = as_dense(inputs[one.source], {buffer, one.dtype}).data(); break;
      case Kind::convert: values[at] = stage(matrix_of(a), {buffer, one.dtype}).data(); break;
      case Kind::call:
        if (prefetches_) {
          for (const Matrix& input : std::span(inputs).first(inputs_)) prefetch_after(input, calls, calls_);
          prefetch_after(out, calls++, calls_);
        }
        values[at] = stores_directly && at + 1 == code_.size() ? out.data() : buffer;
        one.loop(values[a], values[b], values[c], values[at], out.size());
    }
  }
  if (!stores_directly) convert_matrix(matrix_of(code_.size() - 1), out);
}

}  // namespace numcore::cpu
