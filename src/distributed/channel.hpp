// An MPI communicator of numcore's own, and the life of MPI around it.
#pragma once

#include <mpi.h>

#include <array>
#include <cstdint>
#include <memory>
#include <optional>
#include <string_view>
#include <type_traits>
#include <vector>

namespace numcore::distributed::detail {

/// A failure of an MPI function is a `device` error.
void check_mpi(int status);

/// Starts MPI unless the program has, and then also ends it at exit.
void start_mpi();
/// Whether MPI has been started and not ended.
[[nodiscard]] bool is_mpi_running();

/// A rank's last act on a channel is a vote that says so. It meets the same from the others or, if they go on, their
/// next check, which then fails where it would have waited for ever.
class Channel {
 public:
  /// Takes a communicator over. It is freed once every rank has left, or else when MPI ends.
  [[nodiscard]] static std::shared_ptr<Channel> open(MPI_Comm communicator);

  Channel(const Channel&) = delete;
  Channel& operator=(const Channel&) = delete;
  ~Channel() = default;

  [[nodiscard]] int rank() const noexcept { return rank_; }
  [[nodiscard]] int size() const noexcept { return size_; }
  /// After MPI has ended, and in a forked child, a `device` error.
  [[nodiscard]] MPI_Comm handle() const;

  /// Whether every rank gives the same value. If one has left instead, now or earlier, a `device` error.
  [[nodiscard]] bool is_unanimous(std::string_view operation, std::int64_t value);
  /// Casts this rank's last vote, without waiting for the others.
  void leave() noexcept;

  /// Each rank's value.
  template <class T>
  [[nodiscard]] std::vector<T> gather(const T& value) const {
    static_assert(std::is_trivially_copyable_v<T>);
    std::vector<T> all(size_);
    check_mpi(MPI_Allgather(&value, sizeof(T), MPI_BYTE, all.data(), sizeof(T), MPI_BYTE, handle()));
    return all;
  }

 private:
  class Registry;
  static constexpr int nobody = -1;

  Channel(Registry& registry, MPI_Comm communicator);

  [[nodiscard]] int start_vote(std::int64_t value, int leaver) noexcept;
  /// Frees the communicator if all ranks have left, and tells whether it did.
  [[nodiscard]] bool try_to_close() noexcept;

  Registry& registry_;
  MPI_Comm communicator_;
  int rank_ = 0;
  int size_ = 0;
  int process_;
  /// The value, its complement, and a rank that is leaving. A vote finds the largest of each.
  std::array<std::int64_t, 3> ballot_{};
  MPI_Request vote_ = MPI_REQUEST_NULL;
  std::optional<std::int64_t> absentee_;
  bool has_left_ = false;  ///< Guarded by the registry's lock.
};

}  // namespace numcore::distributed::detail
