#include "distributed/mpi_collectives.hpp"

#include <algorithm>
#include <vector>

#include "numcore/interop.hpp"

namespace numcore::distributed::detail {
namespace {

struct Piece {
  std::size_t offset;  ///< In bytes.
  int bytes;
};

std::vector<Piece> cut(std::size_t bytes, std::size_t piece_bytes) {
  std::vector<Piece> pieces;
  for (std::size_t offset = 0; offset < bytes; offset += piece_bytes) {
    pieces.push_back({offset, static_cast<int>(std::min(piece_bytes, bytes - offset))});
  }
  return pieces;
}

/// Null for an undefined tensor.
std::byte* at(const Tensor& x, std::size_t offset) {
  return x.defined() ? static_cast<std::byte*>(data_pointer(x)) + offset : nullptr;
}

MPI_Datatype summand_type(const Tensor& x) {
  switch (summand_of(x.dtype())) {
    case i32:
    case u32: return MPI_UINT32_T;  // Unsigned, so that a sum may wrap.
    case i64:
    case u64: return MPI_UINT64_T;
    case f32: return MPI_FLOAT;
    default: return MPI_DOUBLE;
  }
}

int summand_count(const Tensor& x, std::size_t bytes) {
  return static_cast<int>(bytes / size_of(summand_of(x.dtype())));
}

/// One piece of each of a run of blocks, as MPI's count and datatype.
class PieceOfBlocks {
 public:
  PieceOfBlocks(Piece piece, std::size_t block_bytes) : count_(piece.bytes) {
    if (static_cast<std::size_t>(piece.bytes) == block_bytes) return;
    MPI_Datatype dense = MPI_DATATYPE_NULL;
    check_mpi(MPI_Type_contiguous(piece.bytes, MPI_BYTE, &dense));
    check_mpi(MPI_Type_create_resized(dense, 0, static_cast<MPI_Aint>(block_bytes), &type_));
    check_mpi(MPI_Type_free(&dense));
    check_mpi(MPI_Type_commit(&type_));
    count_ = 1;
  }
  ~PieceOfBlocks() {
    if (type_ != MPI_BYTE) MPI_Type_free(&type_);
  }
  PieceOfBlocks(const PieceOfBlocks&) = delete;
  PieceOfBlocks& operator=(const PieceOfBlocks&) = delete;

  [[nodiscard]] int count() const noexcept { return count_; }
  [[nodiscard]] MPI_Datatype type() const noexcept { return type_; }

 private:
  int count_;
  MPI_Datatype type_ = MPI_BYTE;
};

}  // namespace

void MpiCollectives::all_reduce(const Tensor& in, const Tensor& out) {
  for (const auto [offset, bytes] : cut(byte_count(in), piece_bytes_)) {
    check_mpi(MPI_Allreduce(at(in, offset), at(out, offset), summand_count(in, bytes), summand_type(in), MPI_SUM,
                            channel_.handle()));
  }
}

void MpiCollectives::reduce(const Tensor& in, const Tensor& out, int root) {
  for (const auto [offset, bytes] : cut(byte_count(in), piece_bytes_)) {
    check_mpi(MPI_Reduce(at(in, offset), at(out, offset), summand_count(in, bytes), summand_type(in), MPI_SUM, root,
                         channel_.handle()));
  }
}

void MpiCollectives::reduce_scatter(const Tensor& in, const Tensor& out) {
  if (byte_count(in) <= piece_bytes_) {
    return check_mpi(MPI_Reduce_scatter_block(at(in, 0), at(out, 0), summand_count(in, byte_count(out)),
                                              summand_type(in), MPI_SUM, channel_.handle()));
  }
  // MPI's own sums take no datatype with gaps.
  for (int root = 0; root < channel_.size(); ++root) reduce(in(root), root == channel_.rank() ? out : Tensor(), root);
}

void MpiCollectives::broadcast(const Tensor& x, int root) {
  for (const auto [offset, bytes] : cut(byte_count(x), piece_bytes_)) {
    check_mpi(MPI_Bcast(at(x, offset), bytes, MPI_BYTE, root, channel_.handle()));
  }
}

void MpiCollectives::all_gather(const Tensor& in, const Tensor& out) {
  for (const Piece piece : cut(byte_count(in), piece_bytes_)) {
    const PieceOfBlocks each(piece, byte_count(in));
    check_mpi(MPI_Allgather(at(in, piece.offset), each.count(), each.type(), at(out, piece.offset), each.count(),
                            each.type(), channel_.handle()));
  }
}

void MpiCollectives::all_to_all(const Tensor& in, const Tensor& out) {
  const std::size_t block_bytes = byte_count(in) / channel_.size();
  for (const Piece piece : cut(block_bytes, piece_bytes_)) {
    const PieceOfBlocks each(piece, block_bytes);
    check_mpi(MPI_Alltoall(at(in, piece.offset), each.count(), each.type(), at(out, piece.offset), each.count(),
                           each.type(), channel_.handle()));
  }
}

void MpiCollectives::exchange(const std::optional<Message>& outgoing, const std::optional<Message>& incoming) {
  std::vector<MPI_Request> requests;
  const auto start = [&](const std::optional<Message>& message, const auto& transfer) {
    if (!message) return;
    for (const auto [offset, bytes] : cut(byte_count(message->tensor), piece_bytes_)) {
      check_mpi(transfer(at(message->tensor, offset), bytes, MPI_BYTE, message->peer, elements_tag, channel_.handle(),
                         &requests.emplace_back()));
    }
  };
  start(outgoing, MPI_Isend);
  start(incoming, MPI_Irecv);
  check_mpi(MPI_Waitall(static_cast<int>(requests.size()), requests.data(), MPI_STATUSES_IGNORE));
}

}  // namespace numcore::distributed::detail
