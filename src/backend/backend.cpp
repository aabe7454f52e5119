#include "backend/backend.hpp"

#include "backend/instruments.hpp"
#include "core/format.hpp"

namespace numcore {
namespace {

class StepByStep final : public Replay {
 public:
  void run(const Work& work) override {
    for (std::size_t step = 0; step < work.steps; ++step) work.run_step(step);
  }
};

}  // namespace

std::unique_ptr<Replay> Backend::new_replay() { return std::make_unique<StepByStep>(); }

Tensor allocate(Backend& backend, std::string_view operation, const Shape& shape, DType dtype) {
  require_valid(operation, dtype);
  const auto size = static_cast<std::size_t>(checked_size(operation, shape)) * size_of(dtype);
  if (!backend.supports(dtype)) {
    fail(ErrorKind::unsupported, "{}: {} has no {} arithmetic; use 32-bit floats or another device", operation,
         backend.allocator().device(), dtype);
  }
  try {
    auto [storage, data] = allocate_storage(backend, size);
    return make_tensor(std::move(storage), data, dtype, shape, row_major_strides(shape));
  } catch (const Error& error) {
    fail(error.kind(), "{}: cannot allocate {} {}: {}", operation, dtype, shape, error.what());
  }
}

void fail_index(const char* operation, std::uint64_t index, bool is_signed, std::int64_t extent) {
  // A condition that a GPU tests in the form of an index brings its whole message.
  if (std::string_view(operation).find(": ") != std::string_view::npos) fail(ErrorKind::index, "{}", operation);
  const Scalar value = is_signed ? Scalar(static_cast<std::int64_t>(index)) : Scalar(index);
  fail(ErrorKind::index, "{}: index {} is out of range for an extent of {}", operation, value, extent);
}

}  // namespace numcore
