#include "distributed/group.hpp"

#include <algorithm>

#include "core/format.hpp"
#include "interop/component.hpp"

namespace numcore::distributed::detail {
namespace {

/// Takes a step on every rank, and tells whether it worked on all.
bool works_everywhere(const Channel& channel, FunctionRef<bool()> step) {
  int has_worked = 0;
  try {
    has_worked = step() ? 1 : 0;
  } catch (const Error& error) {
    component::write_log(LogLevel::warn, format("distributed: rank {}: {}", channel.rank(), error.what()));
  }
  check_mpi(MPI_Allreduce(MPI_IN_PLACE, &has_worked, 1, MPI_INT, MPI_MIN, channel.handle()));
  return has_worked != 0;
}

/// Null on every rank if one lacks NCCL or cannot join, as when two share a GPU.
std::unique_ptr<Collectives> connect_nccl(const Channel& channel, Device device) {
  NcclId id{};
  const auto prepare = [&] {
    if (!component::has_nccl()) return false;
    if (channel.rank() == 0) id = component::new_nccl_id(device);
    return true;
  };
  if (!works_everywhere(channel, prepare)) return nullptr;
  check_mpi(MPI_Bcast(&id, sizeof id, MPI_BYTE, 0, channel.handle()));

  std::unique_ptr<Collectives> nccl;
  const auto join = [&] {
    nccl = component::join_nccl(device, id, channel.rank(), channel.size());
    return true;
  };
  if (!works_everywhere(channel, join)) return nullptr;
  return nccl;
}

}  // namespace

Group::Group(MPI_Comm communicator, int local_rank)
    : channel_(Channel::open(communicator)), local_rank_(local_rank), mpi_(*channel_) {}

Group::~Group() { channel_->leave(); }

Route Group::route(Device device) {
  if (device.kind() != DeviceKind::cuda) return route_by_mpi(device);
  if (!nccl_device_) {
    nccl_ = connect_nccl(*channel_, device);
    nccl_device_ = device;
    component::write_log(LogLevel::info, format("distributed: rank {} of {}: {} goes through {}", channel_->rank(),
                                                channel_->size(), device, uses_nccl() ? "NCCL" : "host memory"));
  }
  return uses_nccl() ? route_by_nccl(device) : route_by_mpi(device);
}

int Group::checked_rank(std::string_view operation, std::int64_t rank) const {
  if (rank < 0 || rank >= channel_->size()) {
    fail(ErrorKind::value, "{}: there is no rank {} in a group of {}", operation, rank, channel_->size());
  }
  return static_cast<int>(rank);
}

void begin_collective(const Communicator& communicator, const Call& call) {
  component::require_untraced(call.operation);
  CommunicatorAccess::group(communicator).count_call();
  if (CommunicatorAccess::checks(communicator)) {
    require_agreement(CommunicatorAccess::group(communicator).channel(), call);
  }
  if (!std::ranges::all_of(call.tensors, &Tensor::defined)) {
    fail(ErrorKind::value, "{}: a tensor is undefined", call.operation);
  }
}

}  // namespace numcore::distributed::detail
