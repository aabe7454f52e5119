// Running one sequence of primitives again and again, at little cost to the host.
#pragma once

#include <cstddef>
#include <span>

#include "core/function_ref.hpp"
#include "numcore/tensor.hpp"

namespace numcore {

/// What a backend remembers of a sequence of steps from one run to the next. One thread uses it at a time, though not
/// always the same thread or stream. It may be destroyed while its work is queued.
class Replay {
 public:
  /// The steps are the same primitives, with the same settings and layouts, in every run of one `Replay`.
  struct Work {
    std::size_t steps;
    /// Whether a step's tensors have other addresses or blocks, or its random counter differs, since the last run.
    FunctionRef<bool(std::size_t)> has_changed;
    /// Gives a step's primitive to the backend. It is called in order, for any of the steps: so it has no other effect.
    FunctionRef<void(std::size_t)> run_step;
    /// Every tensor that the steps touch. None of them is kept alive.
    std::span<const Tensor* const> reads;
    std::span<const Tensor* const> writes;
  };

  virtual ~Replay() = default;

  /// Has the effect of `run_step` for each step in turn. After a run that throws, the next takes all to have changed.
  virtual void run(const Work& work) = 0;
};

}  // namespace numcore
