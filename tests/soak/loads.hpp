// Pieces of work of every family, each of which checks its own result.
#pragma once

#include <cstdint>
#include <filesystem>

namespace numcore::soak {

/// Runs one piece of each kind on the current device, and throws if one is wrong. `turn` varies their sizes, and
/// `file` is a name that no other thread uses.
void run_loads(std::uint64_t turn, const std::filesystem::path& file);

}  // namespace numcore::soak
