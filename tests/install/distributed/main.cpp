// Started with no launcher, it is a world of one.

#include <iostream>
#include <numcore/distributed.hpp>
#include <numcore/numcore.hpp>

int main() {
  const auto world = numcore::distributed::Communicator::world();
  std::cout << world.all_gather(numcore::arange(3)) << " on rank " << world.rank() << " of " << world.size() << '\n';
}
