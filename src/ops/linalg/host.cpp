#include "ops/linalg/host.hpp"

#include "backend/cpu/thread_pool.hpp"
#include "core/log.hpp"

namespace numcore::linalg {
namespace {

Tensors computed(const HostJob& job, const Shape& batch, FunctionRef<void(const Member&)> work) {
  const Device device = job.inputs.front().device();
  const Index count = checked_size(job.operation, batch);
  std::vector<HostMatrices> inputs;
  Index elements = 0;
  for (const Tensor& x : job.inputs) {
    const Tensor each = broadcast_to(x.to(Device(DeviceKind::cpu)), joined(batch, {rows_of(x), columns_of(x)}));
    inputs.push_back({rows_of(x), columns_of(x), each.to_vector<Complex>()});
    elements += rows_of(x) * columns_of(x);
  }
  std::vector<HostMatrices> results;
  bool has_work = false;
  for (const auto& [inner, dtype] : job.results) {
    const Index size = checked_size(job.operation, joined(batch, inner));
    results.push_back({inner[0], inner.size() > 1 ? inner[1] : 1, std::vector<Complex>(size)});
    has_work = has_work || size > 0;
  }

  const auto run = [&](Index first, Index last) {
    for (Index index = first; index < last; ++index) {
      try {
        work(Member(inputs, results, index));
      } catch (const schur::Failure& failure) {
        if (count == 1) fail(ErrorKind::linalg, "{}: the matrix {}", job.operation, failure.what());
        fail(ErrorKind::linalg, "{}: matrix {} of the batch {}", job.operation, index, failure.what());
      }
    }
  };
  if (has_work) job.threads == HostJob::Threads::all ? cpu::parallel_for(count, 256 * elements, run) : run(0, count);

  Tensors tensors;
  for (const auto& [inner, dtype] : job.results) {
    const Tensor x =
        tensor(results[tensors.size()].elements, joined(batch, inner), {.device = Device(DeviceKind::cpu)});
    tensors.push_back(converted(job.operation, is_complex(dtype) ? x : real(x), dtype).to(device));
  }
  return tensors;
}

}  // namespace

Tensors on_host(const HostJob& job, FunctionRef<void(const Member&)> work) {
  Shape batch;
  for (const Tensor& x : job.inputs) batch = broadcast_shapes(job.operation, batch, batch_of(x));
  require_untraced(job.operation);
  log(LogLevel::debug, "{} computes on the host", job.operation);
  return without_gradient(job.operation, job.inputs, [&] { return computed(job, batch, work); });
}

}  // namespace numcore::linalg
