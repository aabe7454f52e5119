// Tensors across processes, on MPI and NCCL, in the library numcore::distributed. docs/distributed.md is the guide.
#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <utility>

#include "numcore/random.hpp"
#include "numcore/tensor.hpp"

namespace numcore::distributed {

namespace detail {
class Group;
struct CommunicatorAccess;
}  // namespace detail

/// How the ranks' elements combine. The dtype stays, so integers wrap and the sum of bools is their `or`.
/// `mean` takes floats and complex numbers; `max` and `min` take no complex ones, and propagate NaN.
enum class Reduction : std::uint8_t { sum, mean, prod, max, min };

struct ReductionOptions {
  ByName by_name = {};
  Reduction reduction = Reduction::sum;
};

struct ReceiveOptions {
  ByName by_name = {};
  std::optional<Device> device = {};  ///< Of the result. By default the current device.
};

struct SendReceiveOptions {
  ByName by_name = {};
  std::optional<Int> to = {};    ///< With none, nothing is sent.
  std::optional<Int> from = {};  ///< With none, the result is undefined.
};

struct SplitOptions {
  ByName by_name = {};
  Int key = 0;  ///< Orders the new ranks. Ties keep their old order.
};

/// A shared handle to a group of processes, each of which has a rank in it.
///
/// Every rank must make the same collective calls in the same order, with one shape, dtype and kind of device; ranks
/// that do not all get the same error. Results are new tensors, on the argument's device. A gradient is that of the sum
/// of all the ranks' values, and its backward pass is collective too. One thread at a time may use a group.
class NUMCORE_API Communicator {
 public:
  /// All the processes that were started together; with no launcher, just this one. The first call is collective. It
  /// starts MPI unless the program has, and then ends it at exit.
  [[nodiscard]] static Communicator world();

  /// Moving copies too, so a handle is never empty.
  Communicator(const Communicator&) noexcept = default;
  Communicator& operator=(const Communicator&) noexcept = default;
  ~Communicator() = default;

  [[nodiscard]] int rank() const noexcept;
  [[nodiscard]] int size() const noexcept;
  /// This process's place among those of its machine. A `split` keeps it.
  [[nodiscard]] int local_rank() const noexcept;
  /// The device of this kind for that place. Processes share devices only if there are too few.
  [[nodiscard]] Device local_device(DeviceKind kind = current_device().kind()) const;
  /// Whether CUDA tensors go through NCCL, which the first collective on any decides.
  [[nodiscard]] bool uses_nccl() const noexcept;

  /// The same group, whose calls through this handle do not compare the ranks' arguments first. That saves a small
  /// message; ranks that then disagree may hang, crash or get wrong numbers. All must use it for the same calls.
  [[nodiscard]] Communicator without_checks() const noexcept;

  /// The ranks' tensors, combined element by element.
  [[nodiscard]] Tensor all_reduce(const Tensor& x, const ReductionOptions& options = {}) const;
  /// The same on `root`, and an undefined tensor on the others. It has no gradient.
  [[nodiscard]] Tensor reduce(const Tensor& x, Int root, const ReductionOptions& options = {}) const;
  /// A copy of the root's `x`. On the other ranks, its elements are not read.
  [[nodiscard]] Tensor broadcast(const Tensor& x, Int root) const;
  /// The ranks' tensors, stacked along a new first axis.
  [[nodiscard]] Tensor all_gather(const Tensor& x) const;
  /// The ranks' `x(r)`, combined, on rank `r`. The first axis of `x` must have `size()` entries.
  [[nodiscard]] Tensor reduce_scatter(const Tensor& x, const ReductionOptions& options = {}) const;
  /// The ranks' `x(r)`, stacked, on rank `r`. The first axis of `x` must have `size()` entries.
  [[nodiscard]] Tensor all_to_all(const Tensor& x) const;
  /// Returns when every rank has called it. It does not wait for work that is queued on a GPU.
  void barrier() const;
  /// A new group of the ranks that give this `color`. It is collective, and keeps this handle's choice of checks.
  [[nodiscard]] Communicator split(Int color, const SplitOptions& options = {}) const;

  /// Sends `x` with its shape and dtype, and may wait until it is received. Messages between two ranks keep their
  /// order. They carry no gradient, so sending a tensor that is being differentiated is `unsupported`.
  void send(const Tensor& x, Int to) const;
  /// The next tensor that rank `from` sends to this one.
  [[nodiscard]] Tensor receive(Int from, const ReceiveOptions& options = {}) const;
  /// Both at once, so that a ring of ranks does not deadlock. The result is on the device of `x`; with no `to`, `x` may
  /// be undefined, and it is then on the current one. Rank `from` must not wait for `x` before it starts to send.
  [[nodiscard]] Tensor send_receive(const Tensor& x, const SendReceiveOptions& options) const;

 private:
  friend struct detail::CommunicatorAccess;
  Communicator(std::shared_ptr<detail::Group> group, bool checks) noexcept
      : group_(std::move(group)), checks_(checks) {}

  std::shared_ptr<detail::Group> group_;
  bool checks_;
};

struct AverageGradientsOptions {
  ByName by_name = {};
  Int bucket_bytes = 1 << 25;  ///< The most that one message holds, unless a single tensor is larger.
};

/// The mean of each tensor over the ranks. Those of one dtype and device travel together in buckets, of which the
/// results are views.
[[nodiscard]] NUMCORE_API Tensors average_gradients(const Communicator& communicator, const Tensors& gradients,
                                                    const AverageGradientsOptions& options = {});

struct LocalGeneratorOptions {
  ByName by_name = {};
  /// The length of a part, in blocks. By default more than any program draws, and odd, since parts of `pcg64` that lie
  /// a large power of two apart are correlated.
  std::uint64_t blocks = 0x9e37'79b9'7f4a'7c15;
};

/// A new generator at this rank's part of the stream of `shared`, which is advanced past all the parts. Every rank must
/// pass a generator in the same state. Nothing is sent.
[[nodiscard]] NUMCORE_API random::Generator local_generator(const Communicator& communicator,
                                                            const random::Generator& shared,
                                                            const LocalGeneratorOptions& options = {});

}  // namespace numcore::distributed
