// The check that all ranks are making the same call.
#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string_view>

#include "distributed/channel.hpp"
#include "numcore/distributed.hpp"

namespace numcore::distributed::detail {

/// A collective call, with all that the ranks must agree on.
struct Call {
  std::string_view operation;
  std::span<const Tensor> tensors = {};
  std::optional<Reduction> reduction = {};
  std::optional<std::int64_t> root = {};
  std::optional<std::int64_t> bucket_bytes = {};
  std::optional<std::int64_t> origin = {};  ///< In a backward pass, the number of the call that is transposed.
};

/// Returns on every rank, or throws on every rank. The arguments need not be valid, so that a rank with bad ones still
/// takes part. Ranks that agree exchange only a hash.
void require_agreement(Channel& channel, const Call& call);

}  // namespace numcore::distributed::detail
