// Collectives on CPU tensors by MPI.
#pragma once

#include <cstddef>

#include "backend/collectives.hpp"
#include "distributed/channel.hpp"

namespace numcore::distributed::detail {

/// MPI counts in `int`, so a long tensor, or each long block of one, goes in pieces.
class MpiCollectives final : public Collectives {
 public:
  /// `piece_bytes` is a multiple of 8.
  explicit MpiCollectives(const Channel& channel, std::size_t piece_bytes = std::size_t{1} << 30)
      : channel_(channel), piece_bytes_(piece_bytes) {}

  void all_reduce(const Tensor& in, const Tensor& out) override;
  void reduce(const Tensor& in, const Tensor& out, int root) override;
  void reduce_scatter(const Tensor& in, const Tensor& out) override;
  void broadcast(const Tensor& x, int root) override;
  void all_gather(const Tensor& in, const Tensor& out) override;
  void all_to_all(const Tensor& in, const Tensor& out) override;
  void exchange(const std::optional<Message>& outgoing, const std::optional<Message>& incoming) override;

 private:
  const Channel& channel_;
  std::size_t piece_bytes_;
};

/// Keeps a message's elements apart from the envelope that goes before them.
enum Tag : int { envelope_tag, elements_tag };

}  // namespace numcore::distributed::detail
