#include "transform/compile/trace.hpp"

#include <algorithm>
#include <map>

#include "ops/draw.hpp"

namespace numcore::compiler {

void Trace::add(Buffer::Role role, std::shared_ptr<Storage> storage) {
  numbers_.emplace(storage.get(), buffers.size());
  buffers.push_back({role, std::move(storage)});
}

std::shared_ptr<Storage> Trace::add_argument(Device device, std::size_t bytes) {
  add(Buffer::Role::argument, std::make_shared<Storage>(device, bytes));
  return buffers.back().storage;
}

Tensor Trace::placeholder(const Shape& shape, DType dtype, Device device) {
  const auto bytes = static_cast<std::size_t>(checked_size("compile", shape)) * size_of(dtype);
  add(Buffer::Role::temporary, std::make_shared<Storage>(device, bytes));
  return make_tensor(buffers.back().storage, {}, dtype, shape, row_major_strides(shape));
}

void Trace::notice(const Tensor& x) {
  const std::shared_ptr<Storage>& storage = state_of(x).storage;
  if (numbers_.contains(storage.get())) return;
  if (storage->is_placeholder()) detail::TensorAccess::throw_placeholder();  // It escaped from another trace.
  add(Buffer::Role::captured, storage);
}

void Trace::record(const Instruction& instruction) {
  for (const Tensor& x : instruction.tensors()) notice(x);
  instructions.push_back(instruction.clone());
}

Counter Trace::reserve(const random::Generator& generator, std::uint64_t blocks) {
  reservations.push_back({generator, blocks, {}});
  return {reservations.size() - 1, 0};
}

void Trace::finish(Tensors returned, std::span<const random::Generator> generators) {
  results = std::move(returned);
  for (const Tensor& x : results) {
    if (!x.defined()) continue;
    notice(x);
    Buffer& buffer = buffers[buffer_of(x)];
    if (buffer.role == Buffer::Role::temporary) buffer.role = Buffer::Role::result;
  }
  refuse_escaped_tensors();
  refuse_own_generators(generators);
  fix_own_generators();
}

// A function that keeps a tensor, as in `w = w - step`, has a state that no replay would advance. Once each tensor of
// the trace is a view of its own, any further holder of a storage is outside.
void Trace::refuse_escaped_tensors() {
  std::vector<long> holders(buffers.size(), 1);
  const auto count = [&](std::span<Tensor> tensors) {
    for (Tensor& x : tensors) {
      if (!x.defined()) continue;
      x = reframed(x);
      ++holders[buffer_of(x)];
    }
  };
  for (const auto& instruction : instructions) count(instruction->tensors());
  count(results);
  for (std::size_t i = 0; i < buffers.size(); ++i) {
    if (buffers[i].role == Buffer::Role::captured || buffers[i].storage.use_count() <= holders[i]) continue;
    fail(ErrorKind::unsupported,
         "compile: the function keeps a tensor outside itself, which only its first call could do; return it, or write "
         "in place, as in `w -= step` and not `w = w - step`");
  }
}

// Every replay would return the same one, already advanced.
void Trace::refuse_own_generators(std::span<const random::Generator> returned) const {
  for (const random::Generator& generator : returned) {
    const std::weak_ptr<const void> identity = identity_of(generator);
    const auto is_same = [&](const random::Generator& other) { return identity_of(other).lock() == identity.lock(); };
    const auto draws =
        std::ranges::count_if(reservations, [&](const Reservation& one) { return is_same(*one.generator); });
    if (identity.use_count() > draws + 2 * std::ranges::count_if(returned, is_same)) continue;
    fail(ErrorKind::unsupported,
         "compile: the function returns a generator that it made; make it outside, and pass it");
  }
}

// A generator that only the reservations still refer to was made by the function, and so would be made afresh by
// each eager call.
void Trace::fix_own_generators() {
  std::map<std::weak_ptr<const void>, std::vector<Reservation*>, std::owner_less<>> by_generator;
  for (Reservation& one : reservations) {
    if (one.generator) by_generator[identity_of(*one.generator)].push_back(&one);
  }
  for (const auto& [identity, draws] : by_generator) {
    if (identity.use_count() > std::ssize(draws)) continue;
    for (Reservation* one : draws) {
      if (one->generator) one->fixed = advance(*one->generator, one->blocks);
      one->generator.reset();
    }
  }
}

}  // namespace numcore::compiler
