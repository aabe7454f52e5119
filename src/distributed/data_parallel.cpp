// What training one model on many ranks needs.

#include <algorithm>
#include <vector>

#include "core/format.hpp"
#include "distributed/group.hpp"
#include "numcore/shape.hpp"

namespace numcore::distributed {
namespace {

struct Bucket {
  DType dtype;
  Device device;
  std::size_t bytes = 0;
  std::vector<std::size_t> members = {};  ///< Positions in the list of gradients.
};

/// Each tensor joins the first bucket of its dtype and device that has room.
std::vector<Bucket> sort_into_buckets(const Tensors& gradients, std::size_t most_bytes) {
  std::vector<Bucket> buckets;
  for (std::size_t i = 0; i < gradients.size(); ++i) {
    const Tensor& x = gradients[i];
    auto bucket = std::ranges::find_if(buckets, [&](const Bucket& one) {
      return one.dtype == x.dtype() && one.device == x.device() && one.bytes + byte_count(x) <= most_bytes;
    });
    if (bucket == buckets.end()) bucket = buckets.insert(bucket, {x.dtype(), x.device()});
    bucket->bytes += byte_count(x);
    bucket->members.push_back(i);
  }
  return buckets;
}

}  // namespace

Tensors average_gradients(const Communicator& communicator, const Tensors& gradients,
                          const AverageGradientsOptions& options) {
  detail::begin_collective(
      communicator, {.operation = "average_gradients", .tensors = gradients, .bucket_bytes = options.bucket_bytes});
  if (options.bucket_bytes < 0) {
    fail(ErrorKind::value, "average_gradients: bucket_bytes must not be negative: {}", options.bucket_bytes);
  }
  for (const Tensor& x : gradients) {
    if (!is_float(x.dtype()) && !is_complex(x.dtype())) {
      fail(ErrorKind::dtype, "average_gradients: a mean needs floats, not {}; use astype first", x.dtype());
    }
  }

  Tensors means(gradients.size());
  for (const Bucket& bucket : sort_into_buckets(gradients, options.bucket_bytes)) {
    Tensors parts;
    for (const std::size_t i : bucket.members) parts.push_back(reshape(gradients[i], gradients[i].size()));
    const Tensor mean =
        communicator.all_reduce(parts.size() > 1 ? concat(parts) : parts.front(), {.reduction = Reduction::mean});
    std::int64_t start = 0;
    for (const std::size_t i : bucket.members) {
      means[i] = reshape(mean(slice(start, start + gradients[i].size())), gradients[i].shape());
      start += gradients[i].size();
    }
  }
  return means;
}

random::Generator local_generator(const Communicator& communicator, const random::Generator& shared,
                                  const LocalGeneratorOptions& options) {
  if (options.blocks == 0) fail(ErrorKind::value, "local_generator: a part needs at least one block");
  const random::Generator own(shared.state());
  // A part at a time, since their sum may pass 64 bits.
  for (int rank = 0; rank < communicator.size(); ++rank) {
    if (rank < communicator.rank()) own.advance(options.blocks);
    shared.advance(options.blocks);
  }
  return own;
}

}  // namespace numcore::distributed
