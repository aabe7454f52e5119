// Settings for a test that has its process to itself.
#pragma once

#include <cstdlib>
#include <string>

namespace numcore::test {

inline void set_environment(const char* name, const std::string& value) {
  ::setenv(name, value.c_str(), 1);  // NOLINT(concurrency-mt-unsafe): tests call it before they start threads
}

}  // namespace numcore::test
