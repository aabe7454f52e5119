// From a scalar function and its operands to a `Map`: promotion, broadcasting and the checks on both.
#pragma once

#include <initializer_list>
#include <string_view>

#include "backend/function.hpp"
#include "numcore/tensor.hpp"

namespace numcore {

using Operands = std::initializer_list<const Operand*>;

/// The dtypes of one elementwise call.
struct Signature {
  DType common;  ///< What the operands promote to. Plain numbers are rounded to it.
  DType result;
};

/// The dtype that the operands promote to, with plain numbers yielding to tensors.
[[nodiscard]] DType promote_operands(Operands operands);

/// A plain number as it counts beside a tensor of `dtype`: rounded to that dtype, but never saturated to an f8 one.
[[nodiscard]] Scalar number_beside(std::string_view operation, const Scalar& number, DType dtype);

/// Applies the function's row of the table to these operands; a dtype that it does not take is a `dtype` error.
[[nodiscard]] Signature signature_of(std::string_view operation, Function function, Operands operands);

/// A new tensor of the function's values.
[[nodiscard]] Tensor map(std::string_view operation, Function function, Signature signature, Operands operands);
[[nodiscard]] Tensor map(Function function, Operands operands);

/// The same into `out`, to which every tensor broadcasts, and which overlaps one only if it is that very tensor.
void map_into(std::string_view operation, Function function, DType common, Operands operands, const Tensor& out);

struct Map;

/// Learns what elementwise operations compute, by watching them run on empty tensors.
class MapRecorder {
 public:
  virtual ~MapRecorder() = default;
  virtual void record(const Map& map) = 0;
};

/// Until the scope ends, `target`, unless it is null, sees each `Map` that this thread builds with the functions above.
class RecordMaps {
 public:
  [[nodiscard]] explicit RecordMaps(MapRecorder* target) noexcept;
  ~RecordMaps();
  RecordMaps(const RecordMaps&) = delete;
  RecordMaps& operator=(const RecordMaps&) = delete;

 private:
  MapRecorder* outer_;
};

}  // namespace numcore
