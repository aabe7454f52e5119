// A test double of NCCL for the double of the CUDA driver, whose memory is the host's. It works by MPI, on groups that
// span the world, after the stream that it is given has caught up.

#include <cuda.h>
#include <mpi.h>

#include <array>
#include <cstdlib>
#include <map>
#include <vector>

namespace {

enum Result : int { success = 0, invalid_argument = 4, invalid_usage = 5 };

struct Id {
  std::array<char, 128> text;
};
constexpr Id the_id{"fake"};

std::vector<MPI_Request> requests;
bool is_in_group = false;

MPI_Datatype type_of(int code) {
  const std::map<int, MPI_Datatype> types{{1, MPI_UINT8_T},  {2, MPI_INT32_T}, {3, MPI_UINT32_T}, {4, MPI_INT64_T},
                                          {5, MPI_UINT64_T}, {7, MPI_FLOAT},   {8, MPI_DOUBLE}};
  return types.at(code);
}

MPI_Op operator_of(int code) { return std::array{MPI_SUM, MPI_PROD, MPI_MAX, MPI_MIN}.at(code); }

template <class Call>
Result after(CUstream stream, std::size_t count, const Call& call) {
  const bool has_worked = cuStreamSynchronize(stream) == CUDA_SUCCESS && call(static_cast<int>(count)) == MPI_SUCCESS;
  return has_worked ? success : invalid_argument;
}

}  // namespace

extern "C" {

Result ncclGetVersion(int* version) {
  *version = 22'809;
  return success;
}

const char* ncclGetErrorString(Result result) { return result == invalid_usage ? "invalid usage" : "invalid argument"; }

Result ncclGetUniqueId(Id* id) {
  *id = the_id;
  return success;
}

Result ncclCommInitRank(MPI_Comm** group, int /*ranks*/, Id id, int rank) {
  MPI_Comm joined = MPI_COMM_NULL;
  MPI_Comm_split(MPI_COMM_WORLD, 0, rank, &joined);
  if (id.text != the_id.text) return invalid_argument;
  if (std::getenv("FAKE_NCCL_REFUSES") != nullptr) return invalid_usage;  // NOLINT(concurrency-mt-unsafe): one thread
  *group = new MPI_Comm(joined);
  return success;
}

Result ncclCommDestroy(MPI_Comm* group) {
  delete group;
  return success;
}

Result ncclCommAbort(MPI_Comm* group) { return ncclCommDestroy(group); }

Result ncclGroupStart() {
  is_in_group = true;
  return success;
}

Result ncclGroupEnd() {
  MPI_Waitall(static_cast<int>(requests.size()), requests.data(), MPI_STATUSES_IGNORE);
  requests.clear();
  is_in_group = false;
  return success;
}

Result ncclAllReduce(const void* in, void* out, std::size_t count, int type, int op, MPI_Comm* group, CUstream stream) {
  return after(stream, count, [&](int n) { return MPI_Allreduce(in, out, n, type_of(type), operator_of(op), *group); });
}

Result ncclReduce(const void* in, void* out, std::size_t count, int type, int op, int root, MPI_Comm* group,
                  CUstream stream) {
  return after(stream, count,
               [&](int n) { return MPI_Reduce(in, out, n, type_of(type), operator_of(op), root, *group); });
}

Result ncclReduceScatter(const void* in, void* out, std::size_t count, int type, int op, MPI_Comm* group,
                         CUstream stream) {
  return after(stream, count,
               [&](int n) { return MPI_Reduce_scatter_block(in, out, n, type_of(type), operator_of(op), *group); });
}

Result ncclBroadcast(const void* in, void* out, std::size_t count, int type, int root, MPI_Comm* group,
                     CUstream stream) {
  if (in != out) return invalid_usage;
  return after(stream, count, [&](int n) { return MPI_Bcast(out, n, type_of(type), root, *group); });
}

Result ncclAllGather(const void* in, void* out, std::size_t count, int type, MPI_Comm* group, CUstream stream) {
  return after(stream, count,
               [&](int n) { return MPI_Allgather(in, n, type_of(type), out, n, type_of(type), *group); });
}

Result ncclSend(const void* in, std::size_t count, int type, int peer, MPI_Comm* group, CUstream stream) {
  if (!is_in_group) return invalid_usage;
  return after(stream, count,
               [&](int n) { return MPI_Isend(in, n, type_of(type), peer, 0, *group, &requests.emplace_back()); });
}

Result ncclRecv(void* out, std::size_t count, int type, int peer, MPI_Comm* group, CUstream stream) {
  if (!is_in_group) return invalid_usage;
  return after(stream, count,
               [&](int n) { return MPI_Irecv(out, n, type_of(type), peer, 0, *group, &requests.emplace_back()); });
}

}  // extern "C"
