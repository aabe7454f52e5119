// The plate of examples/heat, cut into a strip of rows for each rank.
//
//   mpirun -n 4 heat [KIND OF DEVICE] [PICTURE.png]
//
// Rank 0 also solves the whole plate alone, and checks that the two agree bit for bit.

#include <cstdint>
#include <exception>
#include <iostream>
#include <numcore/distributed.hpp>
#include <optional>
#include <stdexcept>
#include <vector>

#include "plate.hpp"

using namespace heat;
using nc::distributed::Communicator;

namespace {

constexpr int inner_rows = points - 2;

/// The rows that a rank advances, between two that it only reads: its halo.
nc::Slice strip_of(int rank, int ranks) {
  return nc::slice(inner_rows * rank / ranks, inner_rows * (rank + 1) / ranks + 2);
}

/// Fills the halo from the neighbours' outermost rows. At the plate's edge there is no neighbour, and it stays.
void exchange_halo(const Communicator& world, const nc::Tensor& strip) {
  std::optional<nc::Int> above;
  std::optional<nc::Int> below;
  if (world.rank() > 0) above = world.rank() - 1;
  if (world.rank() + 1 < world.size()) below = world.rank() + 1;
  const nc::Tensor from_below = world.send_receive(strip(1), {.to = above, .from = below});
  const nc::Tensor from_above = world.send_receive(strip(-2), {.to = below, .from = above});
  if (below) strip(-1).assign(from_below);
  if (above) strip(0).assign(from_above);
}

std::vector<std::byte> bytes_of(const nc::Tensor& x) {
  std::vector<std::byte> bytes(x.size() * nc::size_of(x.dtype()));
  x.copy_to(bytes, x.dtype());
  return bytes;
}

}  // namespace

int main(int argc, char** argv) try {
  if (argc > 3 || (argc > 1 && argv[1][0] == '-')) {
    std::cerr << "usage: heat [KIND OF DEVICE] [PICTURE.png]\n";
    return 2;
  }
  const Communicator world = Communicator::world();
  const nc::DeviceScope on(world.local_device((argc > 1 ? nc::Device(argv[1]) : nc::current_device()).kind()));
  const char* picture = argc > 2 ? argv[2] : "heat.png";
  if (world.size() > inner_rows) throw std::runtime_error("there are more ranks than rows");

  const nc::Tensor start = world.broadcast(world.rank() == 0 ? analytic_solution(0) : nc::empty({points, points}), 0);
  const nc::Tensor strip = start(strip_of(world.rank(), world.size())).clone();
  const auto compiled_advance = nc::compile(advance);
  for (int step = 0; step < steps; ++step) {
    compiled_advance(strip);
    exchange_halo(world, strip);
  }
  if (world.rank() != 0) {
    world.send(strip, 0);
    return 0;
  }

  const nc::Tensor joined = nc::empty_like(start);
  for (int rank = 0; rank < world.size(); ++rank) {
    joined(strip_of(rank, world.size())).assign(rank == 0 ? strip : world.receive(rank));
  }
  draw(nc::concat({start, joined}, {.axis = 1}), picture);

  const nc::Tensor whole = start.clone();
  for (int step = 0; step < steps; ++step) compiled_advance(whole);
  const bool is_same = bytes_of(joined) == bytes_of(whole);
  std::cout << steps << " steps in " << world.size() << " strips on " << joined.device() << ": "
            << (is_same ? "the same bits as" : "DIFFERENT from") << " the whole plate; wrote " << picture << '\n';
  return is_same ? 0 : 1;
} catch (const std::exception& error) {
  std::cerr << "heat: " << error.what() << '\n';
  return 1;
}
