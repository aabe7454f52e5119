// A test double of libcuda. Its memory is the host's and its kernels do nothing; any call can be made to fail.
#pragma once

#include <cuda.h>

#include <cstddef>
#include <map>
#include <string>
#include <vector>

namespace numcore::test {

struct FakeCuda {
  int version = 99000;
  int architecture = 90;
  int devices = 1;
  std::size_t memory = std::size_t{1} << 30;
  /// What the functions of these names return in place of working.
  std::map<std::string, CUresult> failures;

  std::size_t allocated = 0;
  std::vector<std::string> images;  ///< The start of each loaded module.
  int unloads = 0;
  int launches = 0;
  int calls = 0;
};

FakeCuda& fake_cuda();

}  // namespace numcore::test
