#include "backend/cuda/sharing.hpp"

#include <array>
#include <bit>

#include "backend/collectives.hpp"
#include "backend/cpu/machine.hpp"
#include "backend/cuda/context.hpp"
#include "core/format.hpp"
#include "core/tensor.hpp"

namespace numcore::cuda {

// Locked pages are lost to the rest of the system, so half as many are cached as of ordinary ones.
CudaSharing::CudaSharing(Device device, CUdevice handle, CUcontext context, Streams& streams)
    : device_(device),
      handle_(handle),
      context_(context),
      streams_(streams),
      pinned_(Device(), *this, cpu::physical_memory_bytes() / 16, &streams) {}

void CudaSharing::require_own_memory(Block block) const {
  const CurrentContext current(context_);
  unsigned int type = 0;
  int ordinal = 0;
  CUdeviceptr start = 0;
  std::size_t size = 0;
  std::array questions{CU_POINTER_ATTRIBUTE_MEMORY_TYPE, CU_POINTER_ATTRIBUTE_DEVICE_ORDINAL,
                       CU_POINTER_ATTRIBUTE_RANGE_START_ADDR, CU_POINTER_ATTRIBUTE_RANGE_SIZE};
  std::array<void*, questions.size()> answers{&type, &ordinal, &start, &size};
  const std::uint64_t address = bits(block.address);
  api().check(api().cuPointerGetAttributes(questions.size(), questions.data(), answers.data(), address),
              "cuPointerGetAttributes");
  if (type != CU_MEMORYTYPE_DEVICE) {
    fail(ErrorKind::value, "from_blob: {:#x} is not in the memory of a CUDA device; a host pointer is on the cpu",
         address);
  }
  if (ordinal != device_.index()) {
    fail(ErrorKind::value, "from_blob: {:#x} is in the memory of cuda:{}, not of {}", address, ordinal, device_);
  }
  if (address + block.size > start + size) {
    fail(ErrorKind::value, "from_blob: the elements span {} bytes, and their allocation ends after {}", block.size,
         start + size - address);
  }
}

std::optional<Address> CudaSharing::acquire(std::size_t size) {
  const CurrentContext current(context_);
  streams_.activate();
  void* pointer = nullptr;
  const CUresult result = api().cuMemHostAlloc(&pointer, size, CU_MEMHOSTALLOC_PORTABLE);
  if (result == CUDA_ERROR_OUT_OF_MEMORY) return std::nullopt;
  api().check(result, "cuMemHostAlloc");
  return std::bit_cast<Address>(pointer);
}

void CudaSharing::release(Block block) noexcept {
  clean_up_in(context_, [&](const Api& cuda) {
    streams_.synchronize();
    cuda.cuMemFreeHost(std::bit_cast<void*>(block.address));
  });
}

std::size_t CudaSharing::capacity() const { return cpu::physical_memory_bytes(); }

void CudaSharing::copy_pinned(const Tensor& source, const Tensor& target) {
  // Not by address_of, which would wait for the copies before this one.
  const Address from = state_of(source).data;
  const Address to = state_of(target).data;
  const CurrentContext current(context_);
  streams_.order(std::array{&source}, std::array{&target}, [&] {
    CUstream stream = streams_.current().cuda_handle();
    if (target.device() == device_) {
      api().check(api().cuMemcpyHtoDAsync_v2(bits(to), std::bit_cast<const void*>(from), byte_count(source), stream),
                  "cuMemcpyHtoDAsync");
    } else {
      api().check(api().cuMemcpyDtoHAsync_v2(std::bit_cast<void*>(to), bits(from), byte_count(source), stream),
                  "cuMemcpyDtoHAsync");
    }
  });
}

// Each device tracks only its own streams. So the copy counts as a read in the peer's current stream, which stands
// still from just before it to just after.
void CudaSharing::copy_from_peer(Sharing& peer, const Tensor& source, const Tensor& target) {
  auto& other = static_cast<CudaSharing&>(peer);
  open_path_from(other);
  StreamState& theirs = other.streams_.current();
  StreamState& ours = streams_.current();
  other.streams_.order(std::array{&source}, {}, [&] {
    ours.wait(*theirs.record(Timed::no));
    try {
      streams_.order({}, std::array{&target}, [&] {
        const CurrentContext current(context_);
        api().check(api().cuMemcpyPeerAsync(bits(address_of(target)), context_, bits(address_of(source)),
                                            other.context_, byte_count(source), ours.cuda_handle()),
                    "cuMemcpyPeerAsync");
      });
      theirs.wait(*ours.record(Timed::no));
    } catch (const Error&) {
      ours.synchronize();  // The source must not be reused under a copy that was queued.
      throw;
    }
  });
}

void CudaSharing::open_path_from(const CudaSharing& peer) {
  const std::uint64_t bit = std::uint64_t{1} << peer.device_.index();
  if ((peers_tried_.fetch_or(bit) & bit) != 0) return;
  const CurrentContext current(context_);
  int possible = 0;
  if (api().cuDeviceCanAccessPeer(&possible, handle_, peer.handle_) == CUDA_SUCCESS && possible != 0) {
    api().cuCtxEnablePeerAccess(peer.context_, 0);
  }
}

}  // namespace numcore::cuda
