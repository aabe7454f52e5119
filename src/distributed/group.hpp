// What the handles of one `Communicator` share.
#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string_view>

#include "distributed/agreement.hpp"
#include "distributed/mpi_collectives.hpp"
#include "distributed/route.hpp"

namespace numcore::distributed::detail {

class Group {
 public:
  /// Takes the communicator over.
  Group(MPI_Comm communicator, int local_rank);
  ~Group();
  Group(const Group&) = delete;
  Group& operator=(const Group&) = delete;

  [[nodiscard]] Channel& channel() const noexcept { return *channel_; }
  [[nodiscard]] int local_rank() const noexcept { return local_rank_; }
  [[nodiscard]] bool uses_nccl() const noexcept { return nccl_ != nullptr; }

  /// How many collective calls have begun, which is the same on every rank.
  [[nodiscard]] std::int64_t calls() const noexcept { return calls_; }
  void count_call() noexcept { ++calls_; }

  /// The route of a collective. The first for a CUDA device tries to set NCCL up on it, with all the other ranks.
  [[nodiscard]] Route route(Device device);
  [[nodiscard]] Route route_by_mpi(Device device) { return {mpi_, Device(), device}; }
  /// It needs `uses_nccl()`.
  [[nodiscard]] Route route_by_nccl(Device device) { return {*nccl_, *nccl_device_, device}; }

  /// `rank`, or a `value` error if the group has no such rank.
  [[nodiscard]] int checked_rank(std::string_view operation, std::int64_t rank) const;

 private:
  std::shared_ptr<Channel> channel_;
  int local_rank_;
  std::int64_t calls_ = 0;
  MpiCollectives mpi_;
  std::optional<Device> nccl_device_;  ///< Set by the attempt, whether it worked or not.
  std::unique_ptr<Collectives> nccl_;
};

struct CommunicatorAccess {
  [[nodiscard]] static Communicator make(std::shared_ptr<Group> group, bool checks) noexcept {
    return {std::move(group), checks};
  }
  [[nodiscard]] static Group& group(const Communicator& communicator) noexcept { return *communicator.group_; }
  [[nodiscard]] static bool checks(const Communicator& communicator) noexcept { return communicator.checks_; }
};

/// Opens a collective call. The ranks' arguments are alike afterwards, so any further check fails on all or none.
void begin_collective(const Communicator& communicator, const Call& call);

}  // namespace numcore::distributed::detail
