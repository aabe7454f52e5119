// Making each call of a driver fail in turn.
#pragma once

#include <sys/wait.h>
#include <unistd.h>

#include <functional>
#include <iostream>
#include <optional>
#include <string>

#include "support/support.hpp"

namespace numcore::test {

/// Calls `trial` with 0, 1, 2 ..., each time in a new process, until it returns nothing, and says how often that was.
/// A trial returns what went wrong, which is empty if nothing did.
inline int sweep(const std::function<std::optional<std::string>(int)>& trial) {
  constexpr int past_the_end = 2;
  for (int number = 0;; ++number) {
    const pid_t child = ::fork();
    if (child == 0) {
      ::alarm(60);
      const std::optional<std::string> problem = trial(number);
      if (problem && !problem->empty()) std::cerr << *problem << '\n';
      ::_exit(!problem ? past_the_end : problem->empty() ? 0 : 1);
    }
    int status = -1;
    ::waitpid(child, &status, 0);
    if (WIFEXITED(status) && WEXITSTATUS(status) == past_the_end) return number;
    REQUIRE_MESSAGE(status == 0, "when call ", number, " fails");
  }
}

/// For work that runs inside a trial, where doctest's checks would go unseen.
inline void expect_right(bool right) {
  if (!right) throw Error(ErrorKind::value, "a wrong result");
}

}  // namespace numcore::test
