// The two moments at which a GPU driver must be left alone: after fork, and during exit.
#pragma once

namespace numcore {

/// Remembers the process that loaded a driver. Make it just after loading.
class ProcessWatch {
 public:
  ProcessWatch();

  /// Whether this is a child of that process. The driver's threads and mappings did not come along.
  [[nodiscard]] bool is_forked() const noexcept;
  /// Whether exit handlers have begun to run, the driver's own perhaps among them.
  [[nodiscard]] static bool is_exiting() noexcept;

  /// Throws a `device` error in either case.
  void require_usable(const char* backend) const;

 private:
  int forks_;
};

}  // namespace numcore
