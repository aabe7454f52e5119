// Loops that run on every core.
#pragma once

#include "backend/cpu/loops.hpp"
#include "core/function_ref.hpp"

namespace numcore::cpu {

/// Work is measured in elements that pass through a simple loop. Less than this is not worth handing to a thread.
inline constexpr Index least_task_work = 16384;

/// Calls `body(first, last)` on ranges that cover [0, count), whose items are `work` each, and waits for them all.
///
/// The calling thread takes part, and does everything itself if the pool is busy, so any thread may call this at any
/// time. If ranges throw, the exception of the lowest is rethrown.
void parallel_for(Index count, Index work, FunctionRef<void(Index, Index)> body);

}  // namespace numcore::cpu
