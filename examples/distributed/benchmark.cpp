// Times all_reduce of f32 tensors on the CPU against a bare MPI_Allreduce between buffers that already exist.
//
//   mpirun -n 2 benchmark
//
// The ways take turns, so that other work on the machine slows all alike. A time is that of the slowest rank, and the
// median of the rounds.

#include <algorithm>
#include <array>
#include <cstdint>
#include <exception>
#include <functional>
#include <iomanip>
#include <iostream>
#include <numcore/mpi.hpp>
#include <numcore/numcore.hpp>
#include <vector>

namespace nc = numcore;
using nc::distributed::Communicator;

namespace {

constexpr int rounds = 41;

/// The seconds that one call takes.
double time_of(const std::function<void()>& call, int repeats) {
  MPI_Barrier(MPI_COMM_WORLD);
  const double start = MPI_Wtime();
  for (int i = 0; i < repeats; ++i) call();
  double seconds = (MPI_Wtime() - start) / repeats;
  MPI_Allreduce(MPI_IN_PLACE, &seconds, 1, MPI_DOUBLE, MPI_MAX, MPI_COMM_WORLD);
  return seconds;
}

double median(std::vector<double> values) {
  std::ranges::sort(values);
  return values[values.size() / 2];
}

void compare(const Communicator& world, int count) {
  // MPI gets tensors' memory too, so that both have the same kind of pages.
  const nc::Tensor x = nc::ones({count});
  const nc::Tensor y = nc::zeros({count});
  const float* in = nc::data_pointer<float>(x);
  float* out = nc::data_pointer<float>(y);
  const Communicator unchecked = world.without_checks();
  const std::array<std::function<void()>, 3> ways{
      [&] { MPI_Allreduce(in, out, count, MPI_FLOAT, MPI_SUM, MPI_COMM_WORLD); },
      [&] { static_cast<void>(world.all_reduce(x)); }, [&] { static_cast<void>(unchecked.all_reduce(x)); }};

  const int repeats = std::clamp((1 << 20) / count, 1, 200);
  std::array<std::vector<double>, ways.size()> times;
  for (int round = 0; round < rounds; ++round) {
    for (std::size_t turn = 0; turn < ways.size(); ++turn) {
      const std::size_t way = (round + turn) % ways.size();
      times[way].push_back(time_of(ways[way], repeats));
    }
  }
  if (world.rank() != 0) return;
  std::cout << std::fixed << std::setw(10) << count * sizeof(float);
  for (const auto& way : times) std::cout << std::setprecision(1) << std::setw(16) << median(way) * 1e6;
  std::cout << std::setprecision(3) << std::setw(8) << median(times[1]) / median(times[0]) << std::endl;
}

}  // namespace

int main(int argc, char** /*argv*/) try {
  if (argc > 1) {
    std::cerr << "usage: mpirun -n 2 benchmark\n";
    return 2;
  }
  const Communicator world = Communicator::world();
  const nc::DeviceScope on("cpu");
  if (world.rank() == 0) {
    std::cout << "Microseconds, on " << world.size() << " ranks\n"
              << "     bytes   MPI_Allreduce      all_reduce  without_checks   ratio\n";
  }
  for (const int count : {1, 1 << 12, 1 << 18, 1 << 24}) compare(world, count);
} catch (const std::exception& error) {
  std::cerr << "benchmark: " << error.what() << '\n';
  return 1;
}
