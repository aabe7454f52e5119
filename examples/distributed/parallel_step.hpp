// One step of training, with the batch shared out among the ranks.
#pragma once

#include <functional>
#include <numcore/distributed.hpp>

#include "examples.hpp"
#include "network.hpp"

namespace digits {

/// Takes the whole batch, which is the same on every rank, and a learning rate. The mean of the ranks' results is the
/// batch's loss.
using Step = std::function<nc::Tensor(const Examples&, const nc::Tensor& rate)>;

/// `adam` must start alike on every rank, and stays so.
[[nodiscard]] Step parallel_step(const nc::distributed::Communicator& world, const Adam& adam);

}  // namespace digits
