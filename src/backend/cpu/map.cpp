// Map: tile by tile, an operand that is not dense in the compute type passes through a buffer in the cache,
// and the others are used where they lie.

#include <algorithm>
#include <array>
#include <numeric>

#include "backend/cpu/kernels.hpp"
#include "backend/cpu/tiling.hpp"

namespace numcore::cpu {
namespace {

constexpr std::size_t most_inputs = std::tuple_size_v<decltype(Map::inputs)>;
/// The operands are the inputs and then this.
constexpr std::size_t output = most_inputs;

using MapTiling = Tiling<most_inputs + 1>;

const Tensor* tensor_of(const MapInput& input) {
  const auto* tensor = std::get_if<const Tensor*>(&input);
  return tensor != nullptr ? *tensor : nullptr;
}

class MapRun {
 public:
  explicit MapRun(const Map& map)
      : map_(map),
        arity_(static_cast<std::size_t>(row_of(map.function).arity)),
        result_(row_of(map.function).returns(map.compute)),
        loop_(loops().map[static_cast<std::size_t>(map.function)][map.compute]) {}

  /// Whether every operand is as the loop wants it, from end to end.
  [[nodiscard]] bool is_direct() const {
    const auto& out = state_of(map_.out);
    const auto fits = [&](const Tensor* x, DType dtype) {
      return x != nullptr && state_of(*x).contiguous && state_of(*x).size == out.size && state_of(*x).dtype == dtype;
    };
    return fits(&map_.out, result_) && std::all_of(map_.inputs.begin(), map_.inputs.begin() + arity_,
                                                   [&](const MapInput& x) { return fits(tensor_of(x), map_.compute); });
  }

  void run_direct() const {
    // Threads share no cache line, and only the last has a remainder for the scalar loop.
    constexpr Index run = 1024;
    const Index size = state_of(map_.out).size;
    parallel_for(ceil_div(size, run), run, [&](Index first, Index last) {
      const Index start = first * run;
      std::array<const void*, most_inputs> inputs{};
      for (std::size_t i = 0; i < arity_; ++i) inputs[i] = (elements_of(*tensor_of(map_.inputs[i])) + start).data;
      loop_(inputs[0], inputs[1], inputs[2], (elements_of(map_.out) + start).data, std::min(last * run, size) - start);
    });
  }

  void run_tiled() const {
    std::array<const Tensor*, most_inputs + 1> tensors{};
    for (std::size_t i = 0; i < arity_; ++i) tensors[i] = tensor_of(map_.inputs[i]);
    tensors[output] = &map_.out;
    auto nest = MapTiling::Nest(state_of(map_.out).shape, tensors).sorted_by(output);

    Index widest = element_bytes(map_.compute);
    for (std::size_t i = 0; i < arity_; ++i) {
      if (!std::holds_alternative<Position>(map_.inputs[i])) continue;
      nest.inner().strides[i] = 1;
      widest = std::max(widest, element_bytes(i64));
    }
    const MapTiling tiling(nest, widest);
    const Index buffer_bytes = round_up(tiling.tile_size() * widest, cache_line_bytes);
    tiling.distribute([&](Index first, Index last) { run_tiles(tiling, first, last, buffer_bytes); });
  }

 private:
  void run_tiles(const MapTiling& tiling, Index first, Index last, Index buffer_bytes) const {
    Scratch scratch((static_cast<Index>(arity_) + 1) * buffer_bytes);
    const auto buffer_of = [&](std::size_t i) { return scratch.data() + static_cast<Index>(i) * buffer_bytes; };
    std::array<std::byte*, most_inputs> inputs{};
    for (std::size_t i = 0; i < arity_; ++i) {
      if (const auto* constant = std::get_if<ElementBits>(&map_.inputs[i])) {
        ElementBits value = *constant;
        const Matrix repeated{{reinterpret_cast<std::byte*>(&value), map_.compute}, 1, tiling.tile_size(), 0, 0};
        inputs[i] = stage(repeated, {buffer_of(i), map_.compute}).data();
      }
    }
    std::byte* const spare = buffer_of(arity_);

    for (Index number = first; number < last; ++number) {
      const MapTiling::Tile tile = tiling.tile(number);
      const Matrix out = tiling.part(tile, output, elements_of(map_.out));
      for (std::size_t i = 0; i < arity_; ++i) {
        const Elements buffer{buffer_of(i), map_.compute};
        if (const Tensor* tensor = tensor_of(map_.inputs[i])) {
          inputs[i] = as_dense(tiling.part(tile, i, elements_of(*tensor)), buffer).data();
        } else if (std::holds_alternative<Position>(map_.inputs[i])) {
          auto* positions = reinterpret_cast<Index*>(spare);
          std::iota(positions, positions + out.size(), tile.offsets[i]);
          inputs[i] = stage(Matrix::dense({spare, i64}, 1, out.size()), buffer).data();
        }
      }
      if (out.is_dense() && out.dtype() == result_) {
        loop_(inputs[0], inputs[1], inputs[2], out.data(), out.size());
      } else if (map_.function == Function::identity) {
        convert_matrix(Matrix::dense({inputs[0], result_}, out.rows, out.columns), out);
      } else {
        loop_(inputs[0], inputs[1], inputs[2], spare, out.size());
        convert_matrix(Matrix::dense({spare, result_}, out.rows, out.columns), out);
      }
    }
  }

  const Map& map_;
  std::size_t arity_;
  DType result_;
  MapLoop loop_;
};

}  // namespace

void execute(const Map& map) {
  note("map");
  const MapRun run(map);
  if (run.is_direct()) return run.run_direct();
  run.run_tiled();
}

}  // namespace numcore::cpu
