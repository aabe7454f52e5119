// Tensors from one rank to another. An envelope goes first, always by MPI, so the receiver needs to know nothing.

#include "core/format.hpp"
#include "distributed/group.hpp"
#include "interop/component.hpp"

namespace numcore::distributed {
namespace {

using detail::Group;
using detail::Route;

struct Envelope {
  Shape shape = {};
  DType dtype = {};
  bool by_nccl = false;  ///< Two ranks cannot set NCCL up by themselves, so it serves only if a collective has.
};
static_assert(std::is_trivially_copyable_v<Envelope>);

Route route_of(Group& group, const Envelope& envelope, Device device) {
  return envelope.by_nccl ? group.route_by_nccl(device) : group.route_by_mpi(device);
}

void require_sendable(std::string_view operation, const Tensor& x) {
  if (!x.defined()) fail(ErrorKind::value, "{}: the tensor is undefined", operation);
  if (component::is_followed(x)) {
    fail(ErrorKind::unsupported, "{}: a message carries no gradient; send stop_gradient(x)", operation);
  }
}

/// Sends `x` if there is a `to`, and returns what arrives on `device` if there is a `from`.
Tensor exchange(std::string_view operation, Group& group, const Tensor& x, const SendReceiveOptions& peers,
                Device device) {
  component::require_untraced(operation);
  const int to = peers.to ? group.checked_rank(operation, *peers.to) : MPI_PROC_NULL;
  const int from = peers.from ? group.checked_rank(operation, *peers.from) : MPI_PROC_NULL;
  const int self = group.channel().rank();
  if ((to == self) != (from == self)) {
    fail(ErrorKind::value, "{}: rank {} would wait for itself; use send_receive with it as both peers", operation,
         self);
  }

  Envelope sent;
  std::optional<Message> outgoing;
  if (peers.to) {
    require_sendable(operation, x);
    sent = {x.shape(), x.dtype(), x.device().kind() == DeviceKind::cuda && group.uses_nccl()};
    if (x.size() > 0) outgoing = {route_of(group, sent, x.device()).departure(x), to};
  }

  Envelope received;
  detail::check_mpi(MPI_Sendrecv(&sent, sizeof sent, MPI_BYTE, to, detail::envelope_tag, &received, sizeof received,
                                 MPI_BYTE, from, detail::envelope_tag, group.channel().handle(), MPI_STATUS_IGNORE));
  const Route inward = route_of(group, received, device);
  const Tensor buffer = peers.from ? inward.buffer(received.shape, received.dtype) : Tensor();
  std::optional<Message> incoming;
  if (peers.from && buffer.size() > 0) incoming = {buffer, from};

  // NCCL only queues its work, so where the two directions differ it goes first.
  for (const bool by_nccl : {true, false}) {
    const std::optional<Message> out = sent.by_nccl == by_nccl ? outgoing : std::nullopt;
    const std::optional<Message> in = received.by_nccl == by_nccl ? incoming : std::nullopt;
    if (out || in) route_of(group, out ? sent : received, device).library().exchange(out, in);
  }
  return peers.from ? inward.arrival(buffer) : Tensor();
}

}  // namespace

void Communicator::send(const Tensor& x, Int to) const { exchange("send", *group_, x, {.to = to}, Device()); }

Tensor Communicator::receive(Int from, const ReceiveOptions& options) const {
  // A device that is missing must not cost the message.
  const DeviceScope on(options.device ? *options.device : current_device());
  return exchange("receive", *group_, {}, {.from = from}, current_device());
}

Tensor Communicator::send_receive(const Tensor& x, const SendReceiveOptions& options) const {
  if (options.to || x.defined()) require_sendable("send_receive", x);
  const DeviceScope on(x.defined() ? x.device() : current_device());
  return exchange("send_receive", *group_, x, options, current_device());
}

}  // namespace numcore::distributed
