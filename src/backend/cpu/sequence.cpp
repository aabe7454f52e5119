// Sequence: threads take ranges of points. Each Sobol point is the one before it with one row of the table mixed in.

#include <algorithm>
#include <bit>
#include <vector>

#include "backend/cpu/kernels.hpp"
#include "backend/cpu/matrix.hpp"
#include "backend/cpu/thread_pool.hpp"
#include "core/math.hpp"

namespace numcore::math {
#include "math/sequences.h"
}  // namespace numcore::math

namespace numcore::cpu {
namespace {

template <class T>
class Points {
 public:
  explicit Points(const Sequence& sequence)
      : is_sobol_(sequence.sequence == SequenceKind::sobol),
        table_(data_of<const std::uint32_t>(sequence.table)),
        highest_(static_cast<T>(sequence.highest)),
        digits_(static_cast<std::size_t>(sequence.out.shape()[1])) {}

  void write(std::uint32_t index, T* out) {
    const std::size_t dimensions = digits_.size();
    if (!is_sobol_) {
      for (std::size_t i = 0; i < dimensions; ++i) {
        const auto [numerator, denominator] = math::radical_inverse(index, table_[i]);
        out[i] = std::min(static_cast<T>(numerator) / static_cast<T>(denominator), highest_);
      }
      return;
    }
    for (std::uint32_t changes = math::gray_code(index ^ last_index_); changes != 0; changes &= changes - 1) {
      const std::uint32_t* directions = table_ + static_cast<std::size_t>(std::countr_zero(changes)) * dimensions;
      for (std::size_t i = 0; i < dimensions; ++i) digits_[i] ^= directions[i];
    }
    last_index_ = index;
    for (std::size_t i = 0; i < dimensions; ++i) out[i] = std::min(static_cast<T>(digits_[i]) * T{0x1p-32}, highest_);
  }

 private:
  bool is_sobol_;
  const std::uint32_t* table_;
  T highest_;
  std::vector<std::uint32_t> digits_;  ///< Of the Sobol point at `last_index_`.
  std::uint32_t last_index_ = 0;
};

template <class T>
void write_points(const Sequence& sequence) {
  constexpr Index coordinate_work = 8;
  constexpr Index band_elements = 4096;
  const Index dimensions = sequence.out.shape()[1];
  const Matrix all = Matrix::dense(elements_of(sequence.out), sequence.out.shape()[0], dimensions);
  const Index band = std::max<Index>(1, band_elements / dimensions);
  parallel_for(all.rows, coordinate_work * dimensions, [&](Index first, Index last) {
    Points<T> points(sequence);
    std::vector<T> values(static_cast<std::size_t>(band * dimensions));
    for (Index row = first; row < last; row += band) {
      const Index rows = std::min(band, last - row);
      for (Index i = 0; i < rows; ++i)
        points.write(sequence.skip + static_cast<std::uint32_t>(row + i), values.data() + i * dimensions);
      convert_matrix(Matrix::dense({reinterpret_cast<std::byte*>(values.data()), dtype_of<T>}, rows, dimensions),
                     all.some_rows(row, rows));
    }
  });
}

}  // namespace

void execute(const Sequence& sequence) {
  note("sequence");
  sequence.out.dtype() == f64 ? write_points<double>(sequence) : write_points<float>(sequence);
}

}  // namespace numcore::cpu
