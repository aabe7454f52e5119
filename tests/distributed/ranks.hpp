// Every rank can work out what each of the others holds, and so the answer, with plain loops.
#pragma once

#include <complex>
#include <cstdint>
#include <vector>

#include "numcore/distributed.hpp"
#include "support/support.hpp"

namespace numcore::test {

using distributed::Communicator;
using distributed::Reduction;

/// The fixture of a test that runs on every rank, each on its own device.
struct Ranks {
  const Communicator world = Communicator::world();
  const int rank = world.rank();
  const int size = world.size();
  const int next = (rank + 1) % size;
  const int previous = (rank + size - 1) % size;
  const DeviceScope on{world.local_device()};
};

using Numbers = std::vector<std::complex<double>>;

/// Elements for each rank, of which any sum or product over four ranks is exact in the dtype.
class Holdings {
 public:
  Holdings(int ranks, const Shape& shape, DType dtype, std::uint64_t seed);

  [[nodiscard]] const Numbers& of(int rank) const { return numbers_.at(rank); }
  /// Those of a rank, row-major on the current device.
  [[nodiscard]] Tensor dense(int rank) const { return on_host(rank).to(current_device()); }
  /// The same, in a layout that the rank and the seed choose.
  [[nodiscard]] Tensor strided(int rank) const;

  [[nodiscard]] Numbers reduced(Reduction reduction) const;
  [[nodiscard]] Numbers gathered() const;
  /// Each rank's block for `rank`.
  [[nodiscard]] Numbers dealt(int rank) const;
  /// The part of `numbers` that is for `rank`.
  [[nodiscard]] Numbers block(const Numbers& numbers, int rank) const;

  /// Checks a result's device, dtype, shape and elements. Only a mean may be off, by its rounding.
  void expect(const Tensor& result, const Shape& shape, const Numbers& numbers, bool is_mean = false) const;

 private:
  [[nodiscard]] Tensor on_host(int rank) const;

  Shape shape_;
  DType dtype_;
  std::uint64_t seed_;
  std::vector<Numbers> numbers_;
};

/// `shape`, after one more axis.
[[nodiscard]] Shape stacked(int count, Shape shape);

}  // namespace numcore::test
