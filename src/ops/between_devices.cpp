// Copies from one device to another, and the pinned memory that makes them asynchronous.

#include "numcore/shape.hpp"
#include "numcore/stream.hpp"
#include "ops/apply.hpp"
#include "ops/gradients/rule.hpp"

namespace numcore {
namespace {

void copy_across(std::string_view operation, const Tensor& source, const Tensor& target) {
  Backend& from = backend_of(source.device());
  Backend& to = backend_of(target.device());
  if (source.size() == 0) {
    // There is nothing to move.
  } else if (is_pinned(source, target.device())) {
    to.sharing()->copy_pinned(source, target);
  } else if (is_pinned(target, source.device())) {
    from.sharing()->copy_pinned(source, target);
  } else if (source.device() == Device()) {
    to.upload(host_bytes(source), target);
  } else if (target.device() == Device()) {
    from.download(source, host_bytes(target));
  } else if (source.device().kind() == target.device().kind() && to.sharing() != nullptr) {
    to.sharing()->copy_from_peer(*from.sharing(), source, target);
  } else {
    const Tensor staged = new_tensor(operation, source.shape(), source.dtype(), Device());
    from.download(source, host_bytes(staged));
    to.upload(host_bytes(staged), target);
  }
  // Nothing on the other device could tell that the elements came from a kernel that failed.
  from.throw_late_errors();
}

/// Copies between row-major tensors of one dtype and size, on different devices.
void transfer(std::string_view operation, const Tensor& source, const Tensor& target) {
  require_untraced(operation);
  const bool needs_rule = is_followed(source);
  note_write(target);
  copy_across(operation, source, target);
  const auto back = [shape = source.shape(), device = source.device()](std::span<const Tensor> g,
                                                                       Gradients& gradients) {
    gradients.set(0, reshape(g[0].to(device), shape));
  };
  record_on_levels(std::span(&source, 1), std::span(&target, 1),
                   needs_rule ? std::make_shared<const Rule>(Rule{std::string(operation), back}) : nullptr);
}

Tensor moved(std::string_view operation, const Tensor& x, Device device) {
  Tensor out = new_tensor(operation, x.shape(), x.dtype(), device);
  transfer(operation, contiguous(x), out);
  return out;
}

Tensor new_pinned(std::string_view operation, const Shape& shape, DType dtype, Device device) {
  Sharing* sharing = backend_of(device).sharing();
  if (sharing == nullptr) return new_tensor(operation, shape, dtype, Device());
  require_valid(operation, dtype);
  const auto size = static_cast<std::size_t>(checked_size(operation, shape)) * size_of(dtype);
  try {
    const auto storage = std::make_shared<Storage>(sharing->pinned_allocator(), size);
    return make_tensor(storage, storage->block().address, dtype, shape, row_major_strides(shape));
  } catch (const Error& error) {
    fail(error.kind(), "{}: cannot pin {} {} for {}: {}", operation, dtype, shape, device, error.what());
  }
}

}  // namespace

Tensor Tensor::to(Device device) const { return device == this->device() ? *this : moved("to", *this, device); }

const Tensor& Tensor::copy_from(const Tensor& source) const {
  require_writable("copy_from", *this, source.shape());
  if (source.device() == device()) return assign(source);
  const bool matches = source.dtype() == dtype() && source.size() == size();
  if (is_contiguous() && matches) {
    transfer("copy_from", contiguous(source), *this);
  } else if (is_contiguous() && is_pinned(*this, source.device())) {
    // On the GPU, since the host would have to wait for the copy before it could convert.
    const Tensor ready = new_tensor("copy_from", shape(), dtype(), source.device());
    convert_into("copy_from", ready, source);
    transfer("copy_from", ready, *this);
  } else {
    const Tensor storable = supports(device(), source.dtype()) ? source : converted("copy_from", source, dtype());
    convert_into("copy_from", *this, moved("copy_from", storable, device()));
  }
  return *this;
}

Tensor pinned_empty(const Shape& shape, const CreateOptions& options) {
  return new_pinned("pinned_empty", shape, options.dtype.value_or(f32), device_or_current(options.device));
}

Tensor pinned_copy(const Tensor& x, Device device) {
  return new_pinned("pinned_copy", x.shape(), x.dtype(), device).copy_from(x);
}

bool is_pinned(const Tensor& x, Device device) {
  const Tracker* tracker = state_of(x).storage->tracker();
  return x.device() == Device() && tracker != nullptr && tracker == backend_of(device).allocator().tracker();
}

}  // namespace numcore
