// Whole matrices of derivatives, a row for each backward pass.

#include <vector>

#include "core/format.hpp"
#include "numcore/create.hpp"
#include "numcore/gradients.hpp"
#include "numcore/shape.hpp"

namespace numcore {

Tensors detail::jacobian(const std::function<Tensor(const Tensors&)>& f, const Tensors& xs) {
  Tape tape;
  const Tensors variables = tape.watch(xs);
  const Tensor y = f(variables);
  tape.stop();
  if (!is_float(y.dtype())) {
    fail(ErrorKind::dtype, "jacobian: the value must be a real float, not {}; stack its real and imaginary parts",
         y.dtype());
  }
  std::vector<Tensors> rows(xs.size());
  for (std::int64_t element = 0; element < y.size(); ++element) {
    const Tensor unit = zeros({y.size()}, {.dtype = y.dtype(), .device = y.device()});
    unit(element).assign(1);
    const Tensors gradients = tape.vjp({y}, {reshape(unit, y.shape())}, variables);
    for (std::size_t i = 0; i < xs.size(); ++i) rows[i].push_back(gradients[i]);
  }
  Tensors matrices;
  for (std::size_t i = 0; i < xs.size(); ++i) {
    Shape shape = y.shape();
    for (const std::int64_t extent : xs[i].shape()) shape.push_back(extent);
    matrices.push_back(y.size() > 0 ? reshape(stack(rows[i]), shape)
                                    : zeros(shape, {.dtype = xs[i].dtype(), .device = xs[i].device()}));
  }
  return matrices;
}

}  // namespace numcore
