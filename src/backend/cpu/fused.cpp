// Fused: tile by tile, each step runs the loop of its `Map` between buffers that stay in the cache.

#include "backend/fused.hpp"

#include <algorithm>
#include <map>
#include <vector>

#include "backend/cpu/kernels.hpp"
#include "backend/cpu/tiling.hpp"

namespace numcore::cpu {
namespace {

using FusedTiling = Tiling<Fused::most_inputs + 1>;

/// One pass over a tile. Its operands are the results of earlier instructions.
struct Instruction {
  enum class Kind : std::uint8_t { input, constant, convert, call };

  Kind kind;
  DType dtype;
  std::size_t source = 0;  ///< Which input or constant.
  MapLoop loop = nullptr;
  std::array<std::size_t, 3> operands{};
  std::size_t arity = 0;
  std::size_t last_reader = 0;
  Index buffer = 0;
};

using Kind = Instruction::Kind;

class FusedRun {
 public:
  explicit FusedRun(const Fused& fused) : fused_(fused) {
    for (const Fused::Step& step : fused.steps) add_step(step);
    assign_buffers();
  }

  void run() const {
    // Tiles half as large as a single function's leave the first-level cache room for more of them.
    const FusedTiling tiling(FusedTiling::Nest(fused_.out.shape(), fused_.tensors()).sorted_by(0), 2 * widest_);
    tiling.distribute([&](Index first, Index last) { run_tiles(tiling, first, last); });
  }

 private:
  std::size_t add(const Instruction& instruction) {
    for (std::size_t i = 0; i < instruction.arity; ++i) code_[instruction.operands[i]].last_reader = code_.size();
    widest_ = std::max(widest_, element_bytes(instruction.dtype));
    code_.push_back(instruction);
    return code_.size() - 1;
  }

  std::size_t add_conversion(std::size_t value, DType dtype) {
    if (code_[value].dtype == dtype) return value;
    return add({.kind = Kind::convert, .dtype = dtype, .operands = {value}, .arity = 1});
  }

  /// The instruction that gives `value` in `dtype`, added at its first need.
  std::size_t read(Fused::Value value, DType dtype) {
    const std::tuple key(value.source, value.index, dtype);
    if (const auto known = read_.find(key); known != read_.end()) return known->second;
    if (value.source == Fused::Source::step) return read_[key] = add_conversion(results_[value.index], dtype);
    const Kind kind = value.source == Fused::Source::input ? Kind::input : Kind::constant;
    return read_[key] = add({.kind = kind, .dtype = dtype, .source = value.index});
  }

  void add_step(const Fused::Step& step) {
    Instruction call{.kind = Kind::call,
                     .dtype = row_of(step.function).returns(step.compute),
                     .loop = loops().map[static_cast<std::size_t>(step.function)][step.compute]};
    for (const Fused::Value operand : step.used_operands()) call.operands[call.arity++] = read(operand, step.compute);
    const std::size_t returned = add(call);
    // The last result is converted as it is stored.
    results_.push_back(&step == &fused_.steps.back() ? returned : add_conversion(returned, step.result));
  }

  /// A constant has a buffer of its own, which is filled once. The others are taken again after their last reader.
  void assign_buffers() {
    std::vector<Index> unused;
    for (std::size_t at = 0; at < code_.size(); ++at) {
      Instruction& one = code_[at];
      if (one.kind == Kind::constant || unused.empty()) unused.push_back(buffers_++);
      one.buffer = unused.back();
      unused.pop_back();
      for (std::size_t i = 0; i < one.arity; ++i) {
        Instruction& operand = code_[one.operands[i]];
        if (operand.kind == Kind::constant || operand.last_reader != at) continue;
        operand.last_reader = 0;  // It may be the next operand too.
        unused.push_back(operand.buffer);
      }
    }
  }

  void run_tiles(const FusedTiling& tiling, Index first, Index last) const {
    const Index buffer_bytes = round_up(tiling.tile_size() * widest_, cache_line_bytes);
    Scratch scratch(buffers_ * buffer_bytes);
    const auto buffer_of = [&](const Instruction& one) {
      return Elements{scratch.data() + one.buffer * buffer_bytes, one.dtype};
    };
    std::vector<std::byte*> values(code_.size());
    for (std::size_t at = 0; at < code_.size(); ++at) {
      if (code_[at].kind != Kind::constant) continue;
      ElementBits value = fused_.constants[code_[at].source];
      const Matrix repeated{{reinterpret_cast<std::byte*>(&value), code_[at].dtype}, 1, tiling.tile_size(), 0, 0};
      values[at] = stage(repeated, buffer_of(code_[at])).data();
    }

    for (Index number = first; number < last; ++number) {
      const FusedTiling::Tile tile = tiling.tile(number);
      const Matrix out = tiling.part(tile, 0, elements_of(fused_.out));
      const auto matrix_of = [&](std::size_t at) {
        return Matrix::dense({values[at], code_[at].dtype}, out.rows, out.columns);
      };
      const bool stores_directly = out.is_dense() && out.dtype() == code_.back().dtype;
      for (std::size_t at = 0; at < code_.size(); ++at) {
        const Instruction& one = code_[at];
        const auto [a, b, c] = one.operands;
        if (one.kind == Kind::input) {
          const Matrix part = tiling.part(tile, one.source + 1, elements_of(fused_.inputs[one.source]));
          values[at] = as_dense(part, buffer_of(one)).data();
        } else if (one.kind == Kind::convert) {
          values[at] = stage(matrix_of(a), buffer_of(one)).data();
        } else if (one.kind == Kind::call) {
          values[at] = stores_directly && at + 1 == code_.size() ? out.data() : buffer_of(one).data;
          one.loop(values[a], values[b], values[c], values[at], out.size());
        }
      }
      if (!stores_directly) convert_matrix(matrix_of(code_.size() - 1), out);
    }
  }

  const Fused& fused_;
  std::vector<Instruction> code_;
  std::vector<std::size_t> results_;  ///< The instruction of each step.
  std::map<std::tuple<Fused::Source, std::size_t, DType>, std::size_t> read_;
  Index widest_ = 1;
  Index buffers_ = 0;
};

}  // namespace

void execute(const Fused& fused) {
  note("fused");
  FusedRun(fused).run();
}

void execute(const FusedReduce& fused) {
  const Index bytes = checked_size("reduce", fused.shape) * element_bytes(fused.term_dtype());
  Scratch scratch(bytes);
  const Block block{Address{reinterpret_cast<std::uintptr_t>(scratch.data())}, static_cast<std::size_t>(bytes)};
  const Tensor terms = make_tensor(std::make_shared<Storage>(Device(), block, nullptr), block.address,
                                   fused.term_dtype(), fused.shape, row_major_strides(fused.shape));
  execute(fused.first_half(terms));
  execute(fused.second_half(terms));
}

}  // namespace numcore::cpu
