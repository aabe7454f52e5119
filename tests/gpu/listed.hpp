// The variants of kernels/variants/, as a driver would be asked for them.
#pragma once

#include <sstream>
#include <string>
#include <vector>

#include "backend/gpu/driver.hpp"
#include "backend/gpu/embedded.hpp"

namespace numcore::test {

/// Those whose key holds `part`.
[[nodiscard]] inline std::vector<gpu::ProgramRequest> listed_requests(std::string_view part) {
  std::vector<gpu::ProgramRequest> requests;
  for (const std::string_view key : gpu::listed_variants()) {
    if (key.find(part) == std::string_view::npos) continue;
    gpu::ProgramRequest request{.file = key.substr(0, key.find(' ')), .key = std::string(key), .definitions = {}};
    std::istringstream settings(std::string(key.substr(request.file.size())));
    for (std::string setting; settings >> setting;)
      request.definitions += "#define " + setting.replace(setting.find('='), 1, " ") + "\n";
    requests.push_back(request);
  }
  return requests;
}

}  // namespace numcore::test
