#include "ops/mask.hpp"

#include "backend/indexing_primitives.hpp"
#include "core/arithmetic.hpp"
#include "numcore/elementwise.hpp"
#include "numcore/index.hpp"
#include "numcore/reduce.hpp"
#include "numcore/shape.hpp"
#include "ops/apply.hpp"
#include "ops/map.hpp"

namespace numcore {
namespace {

Tensor dense_vector(const Tensor& x) { return reshape(contiguous(x), {x.size()}); }

void require_mask(std::string_view operation, const Tensor& x, const Tensor& mask) {
  require_same_device(operation, x.device(), mask.device());
  if (mask.dtype() != bool_) {
    fail(ErrorKind::dtype, "{}: the mask must be bool, not {}; compare it with zero first", operation, mask.dtype());
  }
}

}  // namespace

MaskedPlaces::MaskedPlaces(std::string_view operation, const Tensor& mask)
    : operation_(operation), mask_(dense_vector(mask)) {
  if (mask.size() == 0) return;
  require_untraced(operation);
  const Tensor counts = new_tensor(operation, {ceil_div(mask.size(), Tally::block)}, i64, mask.device());
  apply(Tally{mask_, counts});
  ends_ = counts.size() == 1 ? counts : cumsum(counts);
  count_ = ends_(-1).item<std::int64_t>();
}

Tensor MaskedPlaces::elements_of(const Tensor& x) const {
  Tensor out = new_tensor(operation_, {count_}, x.dtype(), x.device());
  if (count_ == 0) return out;
  const Tensor source = dense_vector(x);
  apply(Compact{mask_, ends_, &source, out});
  return out;
}

Tensor MaskedPlaces::positions() const {
  Tensor out = new_tensor(operation_, {count_}, i64, mask_.device());
  apply(Compact{mask_, ends_, nullptr, out});
  return out;
}

Tensor masked_select(const Tensor& x, const Tensor& mask) {
  require_mask("masked_select", x, mask);
  const Shape shape = broadcast_shapes("masked_select", x.shape(), mask.shape());
  return MaskedPlaces("masked_select", broadcast_to(mask, shape)).elements_of(broadcast_to(x, shape));
}

Tensor masked_fill(const Tensor& x, const Tensor& mask, const Operand& value) {
  require_mask("masked_fill", x, mask);
  const Tensor* values = value.tensor();
  for (const Tensor* spread : {&mask, values}) {
    if (spread == nullptr || broadcasts_to(spread->shape(), x.shape())) continue;
    fail(ErrorKind::shape, "masked_fill: the mask and the value must broadcast to the tensor: {} and {}",
         spread->shape(), x.shape());
  }
  const auto filler = [&]() -> Operand {
    if (values == nullptr) return round_to("masked_fill", *value.scalar(), x.dtype());
    return values->dtype() == x.dtype() ? *values : converted("masked_fill", *values, x.dtype());
  }();
  const Operand condition(mask);
  const Operand rest(x);
  return map("masked_fill", Function::where, {x.dtype(), x.dtype()}, {&condition, &filler, &rest});
}

Tensors nonzero(const Tensor& x) {
  if (x.rank() == 0) fail(ErrorKind::shape, "nonzero: needs at least one axis; reshape the tensor to [1]");
  Tensors coordinates(static_cast<std::size_t>(x.rank()));
  Tensor rest = MaskedPlaces("nonzero", x.dtype() == bool_ ? x : converted("nonzero", x, bool_)).positions();
  for (int axis = x.rank() - 1; axis > 0; --axis) {
    coordinates[static_cast<std::size_t>(axis)] = remainder(rest, x.shape()[axis]);
    rest = floor_divide(rest, x.shape()[axis]);
  }
  coordinates.front() = rest;
  return coordinates;
}

}  // namespace numcore
