// Sorting unsigned keys.
#pragma once

#include <cstdint>
#include <span>

namespace numcore::cpu {

/// Sorts in place, on all threads if the keys are many. `spare` is working space for as many.
void quicksort(std::span<std::uint32_t> keys, std::uint32_t* spare);
void quicksort(std::span<std::uint64_t> keys, std::uint64_t* spare);

/// Puts only the keys of some ascending ranks in their places, in linear time. What is elsewhere is then undefined.
void quickselect(std::span<std::uint32_t> keys, std::uint32_t* spare, std::span<const std::int64_t> ranks);
void quickselect(std::span<std::uint64_t> keys, std::uint64_t* spare, std::span<const std::int64_t> ranks);

}  // namespace numcore::cpu
