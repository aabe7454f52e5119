// Groups: the world, its parts, and the caller's own.

#include <algorithm>
#include <chrono>
#include <cstdlib>
#include <numeric>
#include <thread>

#include "numcore/mpi.hpp"
#include "ranks.hpp"

namespace numcore::test {
namespace {

std::vector<int> members_of(const Communicator& group, int name) {
  return group.all_gather(full({}, name)).to_vector<int>();
}

TEST_CASE_FIXTURE(Ranks, "the world has the ranks that were started") {
  const char* expected = std::getenv("EXPECTED_RANKS");  // NOLINT(concurrency-mt-unsafe): nothing sets it
  if (expected != nullptr) CHECK(std::to_string(size) == expected);
  std::vector<int> all(size);
  std::iota(all.begin(), all.end(), 0);
  CHECK(members_of(world, rank) == all);
  CHECK(members_of(world.without_checks(), rank) == all);
  CHECK(world.local_rank() == rank);
  CHECK(world.local_device(DeviceKind::cpu) == Device());
  MESSAGE("rank ", rank, " of ", size, " is on ", current_device(),
          std::string(world.uses_nccl() ? ", with NCCL" : ""));
}

TEST_CASE_FIXTURE(Ranks, "split groups by color and orders by key") {
  std::vector<int> alike;
  for (int other = rank % 2; other < size; other += 2) alike.push_back(other);
  const std::int64_t color = rank % 2 == 0 ? -1 : std::int64_t{1} << 40;
  const Communicator in_order = world.split(color);
  const Communicator reversed = world.split(color, {.key = -rank * (std::int64_t{1} << 40)});
  CHECK(in_order.rank() == rank / 2);
  CHECK(reversed.local_rank() == world.local_rank());
  CHECK(members_of(in_order, rank) == alike);
  std::ranges::reverse(alike);
  CHECK(members_of(reversed, rank) == alike);
}

TEST_CASE_FIXTURE(Ranks, "no rank passes a barrier before the last arrives") {
  const auto now = [] { return std::chrono::steady_clock::now().time_since_epoch().count(); };
  for (const Communicator& group : {world, world.without_checks()}) {
    if (rank == size - 1) std::this_thread::sleep_for(std::chrono::milliseconds(30));
    const std::int64_t arrival = now();
    group.barrier();
    const std::int64_t departure = now();
    CHECK(departure >= world.broadcast(full({}, arrival), size - 1).item<std::int64_t>());
  }
}

TEST_CASE_FIXTURE(Ranks, "threads use a group each at once") {
  const std::array groups{world.split(0), world.split(0)};
  std::array<int, 2> totals{};
  const auto add_up = [&](int which) {
    const Tensor x = full({}, which + 1, {.device = Device()});
    for (int i = 0; i < 10; ++i) totals[which] += groups[which].all_reduce(x).item<int>();
  };
  std::thread other(add_up, 1);
  add_up(0);
  other.join();
  CHECK(totals == std::array{10 * size, 20 * size});
}

// A job needs processes of its own, so it runs only when it is asked for by name.

TEST_CASE("job: the program starts and ends MPI itself" * doctest::skip()) {
  CHECK_ERROR(value, "call MPI_Init first", distributed::adopt(MPI_COMM_WORLD));
  MPI_Init(nullptr, nullptr);
  CHECK_ERROR(value, "MPI_COMM_NULL", distributed::adopt(MPI_COMM_NULL));
  const Communicator world = Communicator::world();
  MPI_Comm own = MPI_COMM_NULL;
  MPI_Comm_split(MPI_COMM_WORLD, 0, -world.rank(), &own);
  const Communicator adopted = distributed::adopt(own);

  // A receive of the program's, which would take any message, is open while numcore sends.
  int mine = 0;
  MPI_Request request = MPI_REQUEST_NULL;
  MPI_Irecv(&mine, 1, MPI_INT, MPI_ANY_SOURCE, MPI_ANY_TAG, own, &request);
  CHECK(adopted.send_receive(full({}, 5), {.to = adopted.rank(), .from = adopted.rank()}).item<int>() == 5);
  const int sent = 9;
  MPI_Send(&sent, 1, MPI_INT, adopted.rank(), 0, own);
  MPI_Wait(&request, MPI_STATUS_IGNORE);
  CHECK(mine == sent);

  MPI_Comm_free(&own);
  CHECK(members_of(adopted, world.rank()) == std::vector{2, 1, 0});
  MPI_Finalize();
  CHECK_ERROR(device, "after MPI_Finalize", adopted.barrier());
  CHECK_ERROR(device, "after MPI_Finalize", world.without_checks().all_reduce(ones({2})));
}

TEST_CASE_FIXTURE(Ranks, "job: more than 2^31 elements" * doctest::skip()) {
  if (backend_info(DeviceKind::cpu).devices.front().memory_bytes < std::size_t{16} << 30) {
    MESSAGE("skipped: it needs 16 GiB of memory");
    return;
  }
  constexpr std::int64_t count = (std::int64_t{1} << 31) + 6;
  constexpr std::array<std::int64_t, 5> places{0, (1 << 30) - 1, 1 << 30, count - 6, count - 1};
  const auto check_marks = [&](const Tensor& x, int factor) {
    CHECK(x.size() == count);
    for (int i = 0; i < std::ssize(places); ++i) CHECK(x(places[i]).item<int>() == (i + 2) * factor);
    CHECK(sum(x).item<std::int64_t>() == (count + 15) * factor);
  };
  const Tensor x = full({count}, rank + 1, {.dtype = u8});
  for (int i = 0; i < std::ssize(places); ++i) x(places[i]).assign((i + 2) * (rank + 1));

  set_memory_cache_limit(0);
  check_marks(world.all_reduce(x), size * (size + 1) / 2);
  check_marks(world.broadcast(x, 1), 2);
  check_marks(world.send_receive(x, {.to = next, .from = previous}), previous + 1);
}

}  // namespace
}  // namespace numcore::test
