#include "distributed/route.hpp"

#include "core/format.hpp"
#include "interop/component.hpp"
#include "numcore/shape.hpp"
#include "numcore/stream.hpp"

namespace numcore::distributed::detail {

Tensor Route::buffer(const Shape& shape, DType dtype) const {
  if (reach_ != device_ && log_level() <= LogLevel::debug) {
    component::write_log(LogLevel::debug,
                         format("distributed: staging {} {} of {} on {}", dtype, shape, device_, reach_));
  }
  if (reach_ == Device()) return pinned_empty(shape, {.dtype = dtype, .device = device_});
  return empty(shape, {.dtype = dtype, .device = reach_});
}

Tensor Route::departure(const Tensor& x) const {
  return reach_ == device_ ? contiguous(x) : buffer(x.shape(), x.dtype()).copy_from(x);
}

}  // namespace numcore::distributed::detail
