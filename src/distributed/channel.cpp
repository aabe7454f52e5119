#include "distributed/channel.hpp"

#include <unistd.h>

#include <cstdlib>
#include <mutex>

#include "core/format.hpp"
#include "core/immortal.hpp"

namespace numcore::distributed::detail {
namespace {

/// `MPI_Finalize` waits for the other ranks, which may be waiting for this one. So a rank that fails goes without it,
/// and the launcher then ends the job and says why.
void end_mpi_at_exit() {
  static const int starter = ::getpid();
  const auto end = [](int status, void* /*argument*/) {
    if (status == EXIT_SUCCESS && ::getpid() == starter && is_mpi_running()) MPI_Finalize();
  };
  ::on_exit(end, nullptr);
}

}  // namespace

void check_mpi(int status) {
  if (status == MPI_SUCCESS) return;
  std::array<char, MPI_MAX_ERROR_STRING> text{};
  int length = 0;
  MPI_Error_string(status, text.data(), &length);
  fail(ErrorKind::device, "MPI failed: {}", std::string_view(text.data(), length));
}

void start_mpi() {
  int has_started = 0;
  MPI_Initialized(&has_started);
  if (has_started == 0) {
    int level = 0;
    check_mpi(MPI_Init_thread(nullptr, nullptr, MPI_THREAD_MULTIPLE, &level));
    end_mpi_at_exit();
  }
  if (!is_mpi_running()) fail(ErrorKind::device, "world: MPI has been finalized, and cannot start again");
}

bool is_mpi_running() {
  int has_started = 0;
  int has_ended = 0;
  MPI_Initialized(&has_started);
  MPI_Finalized(&has_ended);
  return has_started != 0 && has_ended == 0;
}

/// Keeps each channel until its last vote is over.
class Channel::Registry {
 public:
  /// MPI deletes the attributes of `MPI_COMM_SELF` first thing in `MPI_Finalize`, whoever calls that.
  Registry() {
    const auto on_delete = [](MPI_Comm, int, void* registry, void*) {
      static_cast<Registry*>(registry)->close_all();
      return MPI_SUCCESS;
    };
    int key = MPI_KEYVAL_INVALID;
    check_mpi(MPI_Comm_create_keyval(MPI_COMM_NULL_COPY_FN, on_delete, &key, nullptr));
    check_mpi(MPI_Comm_set_attr(MPI_COMM_SELF, key, this));
  }

  void add(const std::shared_ptr<Channel>& channel) {
    const std::scoped_lock lock(mutex_);
    close_finished();
    channels_.push_back(channel);
  }

  void leave(Channel& channel) noexcept {
    const std::scoped_lock lock(mutex_);
    cast_last_vote(channel);
  }

 private:
  static void cast_last_vote(Channel& channel) noexcept {
    // A channel that is known to have lost a rank takes no more votes.
    if (!channel.has_left_ && !channel.absentee_) static_cast<void>(channel.start_vote(0, channel.rank_));
    channel.has_left_ = true;
  }

  void close_finished() noexcept {
    std::erase_if(channels_, [](const auto& channel) { return channel->try_to_close(); });
  }

  void close_all() noexcept {
    const std::scoped_lock lock(mutex_);
    for (const auto& channel : channels_) cast_last_vote(*channel);
    for (const auto& channel : channels_) MPI_Wait(&channel->vote_, MPI_STATUS_IGNORE);
    close_finished();
  }

  std::mutex mutex_;
  std::vector<std::shared_ptr<Channel>> channels_;
};

Channel::Channel(Registry& registry, MPI_Comm communicator)
    : registry_(registry), communicator_(communicator), process_(::getpid()) {
  check_mpi(MPI_Comm_set_errhandler(communicator_, MPI_ERRORS_RETURN));
  check_mpi(MPI_Comm_rank(communicator_, &rank_));
  check_mpi(MPI_Comm_size(communicator_, &size_));
}

std::shared_ptr<Channel> Channel::open(MPI_Comm communicator) {
  std::shared_ptr<Channel> channel(new Channel(immortal<Registry>(), communicator));
  channel->registry_.add(channel);
  return channel;
}

MPI_Comm Channel::handle() const {
  if (communicator_ == MPI_COMM_NULL) fail(ErrorKind::device, "a communicator cannot be used after MPI_Finalize");
  if (process_ != ::getpid()) fail(ErrorKind::device, "a communicator cannot be used in a forked child");
  return communicator_;
}

int Channel::start_vote(std::int64_t value, int leaver) noexcept {
  ballot_ = {value, ~value, leaver};
  // Every vote is of the kind that does not block, since MPI does not match one kind with the other.
  return MPI_Iallreduce(MPI_IN_PLACE, ballot_.data(), static_cast<int>(ballot_.size()), MPI_INT64_T, MPI_MAX,
                        communicator_, &vote_);
}

bool Channel::is_unanimous(std::string_view operation, std::int64_t value) {
  static_cast<void>(handle());
  if (!absentee_) {
    check_mpi(start_vote(value, nobody));
    check_mpi(MPI_Wait(&vote_, MPI_STATUS_IGNORE));
    const auto [highest, complement_of_lowest, leaver] = ballot_;
    if (leaver == nobody) return highest == ~complement_of_lowest;
    absentee_ = leaver;
  }
  fail(ErrorKind::device, "{}: rank {} has ended or dropped this communicator; every rank must make the same calls",
       operation, *absentee_);
}

void Channel::leave() noexcept {
  if (process_ == ::getpid()) registry_.leave(*this);
}

bool Channel::try_to_close() noexcept {
  int is_over = 0;
  if (has_left_) MPI_Test(&vote_, &is_over, MPI_STATUS_IGNORE);
  if (is_over != 0) MPI_Comm_free(&communicator_);
  return is_over != 0;
}

}  // namespace numcore::distributed::detail
