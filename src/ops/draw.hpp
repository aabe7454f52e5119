// How a primitive gets its place in a generator's stream.
#pragma once

#include <cstdint>
#include <memory>

#include "numcore/random.hpp"
#include "ops/apply.hpp"

namespace numcore {

/// Moves the generator past `blocks` blocks, and returns the first of them.
Counter advance(const random::Generator& generator, std::uint64_t blocks);

/// What all copies of the handle share.
[[nodiscard]] std::weak_ptr<const void> identity_of(const random::Generator& generator);

/// `advance`, unless a transform stands in for the generator.
[[nodiscard]] inline Counter reserve(const random::Generator& generator, std::uint64_t blocks) {
  if (transforms.draws != nullptr) return transforms.draws->reserve(generator, blocks);
  return transforms.tracer != nullptr ? transforms.tracer->reserve(generator, blocks) : advance(generator, blocks);
}

/// Applies a primitive that uses `blocks` blocks from its `counter`. Under `compile` that member stands for another
/// position at each replay, so nothing else may be derived from it.
template <class AnyDraw>
void apply_draw(const random::Generator& generator, std::uint64_t blocks, AnyDraw primitive) {
  primitive.counter = reserve(generator, blocks);
  apply(primitive);
}

}  // namespace numcore
