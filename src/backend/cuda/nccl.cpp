#include "backend/cuda/nccl.hpp"

#include <array>
#include <exception>

#include "backend/cuda/context.hpp"
#include "backend/cuda/nccl_api.hpp"
#include "backend/cuda/sharing.hpp"
#include "backend/cuda/toolkit.hpp"
#include "core/function_ref.hpp"
#include "core/tensor.hpp"

namespace numcore::cuda {
namespace {

using nccl::Operator;
using nccl::Status;
using nccl::Type;

const nccl::Api& library() { return vendor<nccl::Api>().api; }

CudaSharing& sharing_of(Backend& backend) { return static_cast<CudaSharing&>(*backend.sharing()); }

CUdeviceptr pointer_to(const Tensor& x) { return x.defined() ? bits(address_of(x)) : 0; }

std::size_t summand_count(const Tensor& x) { return byte_count(x) / size_of(summand_of(x.dtype())); }

Type summand_type(const Tensor& x) {
  switch (summand_of(x.dtype())) {
    case i32: return Type::i32;
    case u32: return Type::u32;
    case i64: return Type::i64;
    case u64: return Type::u64;
    case f32: return Type::f32;
    default: return Type::f64;
  }
}

/// Launches the sends and receives of `calls` together, so that none waits for another.
Status as_group(FunctionRef<void()> calls) {
  library().check(library().group_start());
  try {
    calls();
  } catch (const Error&) {
    library().group_end();  // An open group would swallow this thread's later calls.
    throw;
  }
  return library().group_end();
}

class Nccl final : public Collectives {
 public:
  Nccl(CudaSharing& gpu, const NcclId& id, int rank, int ranks) : gpu_(gpu), ranks_(ranks) {
    const CurrentContext current(gpu_.context());
    library().check(library().init_rank(&handle_, ranks, id, rank));
  }

  /// An orderly end waits for the other ranks, which a rank that is unwinding cannot count on.
  ~Nccl() override {
    const auto end = std::uncaught_exceptions() > 0 ? library().abort : library().destroy;
    clean_up_in(gpu_.context(), [&](const Api&) { end(handle_); });
  }

  Nccl(const Nccl&) = delete;
  Nccl& operator=(const Nccl&) = delete;

  void all_reduce(const Tensor& in, const Tensor& out) override {
    queue(in, out, [&](CUdeviceptr from, CUdeviceptr to, CUstream stream) {
      return library().all_reduce(from, to, summand_count(in), summand_type(in), Operator::sum, handle_, stream);
    });
  }

  void reduce(const Tensor& in, const Tensor& out, int root) override {
    queue(in, out, [&](CUdeviceptr from, CUdeviceptr to, CUstream stream) {
      return library().reduce(from, to, summand_count(in), summand_type(in), Operator::sum, root, handle_, stream);
    });
  }

  void reduce_scatter(const Tensor& in, const Tensor& out) override {
    queue(in, out, [&](CUdeviceptr from, CUdeviceptr to, CUstream stream) {
      return library().reduce_scatter(from, to, summand_count(out), summand_type(in), Operator::sum, handle_, stream);
    });
  }

  void broadcast(const Tensor& x, int root) override {
    queue(x, x, [&](CUdeviceptr from, CUdeviceptr to, CUstream stream) {
      return library().broadcast(from, to, byte_count(x), Type::u8, root, handle_, stream);
    });
  }

  void all_gather(const Tensor& in, const Tensor& out) override {
    queue(in, out, [&](CUdeviceptr from, CUdeviceptr to, CUstream stream) {
      return library().all_gather(from, to, byte_count(in), Type::u8, handle_, stream);
    });
  }

  void all_to_all(const Tensor& in, const Tensor& out) override {
    const std::size_t block = byte_count(in) / ranks_;
    queue(in, out, [&](CUdeviceptr from, CUdeviceptr to, CUstream stream) {
      return as_group([&] {
        for (int peer = 0; peer < ranks_; ++peer) {
          library().check(library().send(from + peer * block, block, Type::u8, peer, handle_, stream));
          library().check(library().receive(to + peer * block, block, Type::u8, peer, handle_, stream));
        }
      });
    });
  }

  void exchange(const std::optional<Message>& outgoing, const std::optional<Message>& incoming) override {
    const Tensor in = outgoing ? outgoing->tensor : Tensor();
    const Tensor out = incoming ? incoming->tensor : Tensor();
    queue(in, out, [&](CUdeviceptr from, CUdeviceptr to, CUstream stream) {
      return as_group([&] {
        if (outgoing) library().check(library().send(from, byte_count(in), Type::u8, outgoing->peer, handle_, stream));
        if (incoming) {
          library().check(library().receive(to, byte_count(out), Type::u8, incoming->peer, handle_, stream));
        }
      });
    });
  }

 private:
  /// Makes a call that reads `in` and writes `out`, either of which may be undefined, in order with other streams.
  void queue(const Tensor& in, const Tensor& out, FunctionRef<Status(CUdeviceptr, CUdeviceptr, CUstream)> call) {
    const auto listed = [](const Tensor& x) { return std::array{x.defined() ? &x : nullptr}; };
    const CurrentContext current(gpu_.context());
    gpu_.streams().order(listed(in), listed(out), [&] {
      library().check(call(pointer_to(in), pointer_to(out), gpu_.streams().current().cuda_handle()));
    });
  }

  CudaSharing& gpu_;
  int ranks_;
  nccl::Handle* handle_ = nullptr;
};

}  // namespace

VendorLibrary describe_nccl() {
  if (!has_cuda_driver()) return {.name = "NCCL", .backend = DeviceKind::cuda, .problem = "there is no CUDA device"};
  return vendor<nccl::Api>().state.describe();
}

bool has_nccl() { return vendor_policy() != UseVendors::never && describe_nccl().problem.empty(); }

NcclId new_nccl_id(Backend& backend) {
  const CurrentContext current(sharing_of(backend).context());
  NcclId id{};
  library().check(library().get_unique_id(&id));
  return id;
}

std::unique_ptr<Collectives> join_nccl(Backend& backend, const NcclId& id, int rank, int ranks) {
  return std::make_unique<Nccl>(sharing_of(backend), id, rank, ranks);
}

}  // namespace numcore::cuda
