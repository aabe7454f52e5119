// Running part of a test in a forked process.
#pragma once

#include <sys/wait.h>
#include <unistd.h>

#include <functional>

namespace numcore::test {

/// Whether `body` returns true in a child process, which ends without running exit handlers.
[[nodiscard]] inline bool holds_in_child(const std::function<bool()>& body) {
  const pid_t child = ::fork();
  if (child == 0) ::_exit(body() ? 0 : 1);
  int status = -1;
  return ::waitpid(child, &status, 0) == child && status == 0;
}

}  // namespace numcore::test
