// Pieces of work of every family, each of which checks its own result.
#pragma once

#include <cstdint>
#include <filesystem>
#include <functional>

#include "numcore/tensor.hpp"

namespace numcore::soak {

using SharedFunction = std::function<Tensor(const Tensor&)>;

/// A compiled function for threads to share. It keeps temporaries for as many calls as ever overlap, so it must be gone
/// when memory is measured.
[[nodiscard]] SharedFunction shared_function();

/// Runs one piece of each kind on the current device, and throws if one is wrong. `turn` varies their sizes, and
/// `file` is a name that no other thread uses.
void run_loads(std::uint64_t turn, const std::filesystem::path& file, const SharedFunction& shared);

}  // namespace numcore::soak
