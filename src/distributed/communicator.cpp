// Making communicators, and what they know.

#include <algorithm>
#include <utility>

#include "core/format.hpp"
#include "core/immortal.hpp"
#include "distributed/group.hpp"
#include "numcore/mpi.hpp"

namespace numcore::distributed {
namespace {

using detail::check_mpi;

int rank_on_machine(MPI_Comm communicator) {
  MPI_Comm machine = MPI_COMM_NULL;
  int rank = 0;
  check_mpi(MPI_Comm_split_type(communicator, MPI_COMM_TYPE_SHARED, 0, MPI_INFO_NULL, &machine));
  check_mpi(MPI_Comm_rank(machine, &rank));
  check_mpi(MPI_Comm_free(&machine));
  return rank;
}

struct World {
  static Communicator start() {
    detail::start_mpi();
    return adopt(MPI_COMM_WORLD);
  }

  Communicator communicator = start();
};

}  // namespace

Communicator adopt(MPI_Comm communicator) {
  if (!detail::is_mpi_running()) fail(ErrorKind::value, "adopt: MPI is not running; call MPI_Init first");
  if (communicator == MPI_COMM_NULL) fail(ErrorKind::value, "adopt: the communicator is MPI_COMM_NULL");
  int joins_two_groups = 0;
  check_mpi(MPI_Comm_test_inter(communicator, &joins_two_groups));
  if (joins_two_groups != 0) fail(ErrorKind::value, "adopt: takes no intercommunicator; merge it first");

  const int local_rank = rank_on_machine(communicator);
  MPI_Comm duplicate = MPI_COMM_NULL;
  check_mpi(MPI_Comm_dup(communicator, &duplicate));
  return detail::CommunicatorAccess::make(std::make_shared<detail::Group>(duplicate, local_rank), true);
}

Communicator Communicator::world() { return immortal<World>().communicator; }

Communicator Communicator::without_checks() const noexcept { return {group_, false}; }

Communicator Communicator::split(Int color, const SplitOptions& options) const {
  detail::begin_collective(*this, {.operation = "split"});
  // MPI takes only a small color that is not negative, and a small key. Positions among the ranks' choices are both.
  struct Choice {
    std::int64_t color;
    std::int64_t key;
  };
  const Choice own{color, options.key};
  const std::vector<Choice> all = group_->channel().gather(own);
  const auto first_of_color = std::ranges::find(all, own.color, &Choice::color) - all.begin();
  const auto smaller_keys = std::ranges::count_if(all, [&](const Choice& other) { return other.key < own.key; });

  MPI_Comm part = MPI_COMM_NULL;
  check_mpi(MPI_Comm_split(group_->channel().handle(), static_cast<int>(first_of_color), static_cast<int>(smaller_keys),
                           &part));
  return {std::make_shared<detail::Group>(part, local_rank()), checks_};
}

int Communicator::rank() const noexcept { return group_->channel().rank(); }
int Communicator::size() const noexcept { return group_->channel().size(); }
int Communicator::local_rank() const noexcept { return group_->local_rank(); }
bool Communicator::uses_nccl() const noexcept { return group_->uses_nccl(); }

Device Communicator::local_device(DeviceKind kind) const {
  BackendInfo backend = backend_info(kind);
  if (backend.devices.empty()) fail(ErrorKind::device, "{} is not available: {}", Device(kind), backend.problem);
  // Sharing a GPU is better than having a software device alone.
  if (!backend.devices.front().software) std::erase_if(backend.devices, [](const auto& one) { return one.software; });
  return backend.devices[local_rank() % backend.devices.size()].device;
}

}  // namespace numcore::distributed
