// What a function asks of the backends, gathered by running it on placeholders.
#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <unordered_map>
#include <vector>

#include "ops/instruction.hpp"
#include "ops/transforms.hpp"

namespace numcore::compiler {

/// One storage of a trace.
struct Buffer {
  enum class Role : std::uint8_t {
    argument,   ///< Stands for memory that each call passes.
    captured,   ///< Real memory that the function found by itself.
    temporary,  ///< Made by the function,
    result,     ///< and returned.
  };

  Role role;
  std::shared_ptr<Storage> storage;
};

/// A part of a generator's stream that each call takes.
struct Reservation {
  /// Empty if the function makes the generator itself, and so always draws from `fixed`.
  std::optional<random::Generator> generator;
  std::uint64_t blocks;
  Counter fixed;
};

class Trace final : public Tracer {
 public:
  /// A new buffer for arguments. These come first, in the order of the calls.
  [[nodiscard]] std::shared_ptr<Storage> add_argument(Device device, std::size_t bytes);
  /// The caller holds each of the returned generators twice: in this list, and in the result.
  void finish(Tensors returned, std::span<const random::Generator> generators);

  /// The number of the buffer of a tensor of the trace.
  [[nodiscard]] std::size_t buffer_of(const Tensor& x) const { return numbers_.at(state_of(x).storage.get()); }

  [[nodiscard]] Tensor placeholder(const Shape& shape, DType dtype, Device device) override;
  void record(const Instruction& instruction) override;
  [[nodiscard]] Counter reserve(const random::Generator& generator, std::uint64_t blocks) override;
  void start_recomputation() override { recomputations.push_back(instructions.size()); }

  std::vector<Buffer> buffers;
  /// The low word of a draw's counter is the number of its reservation.
  std::vector<std::unique_ptr<Instruction>> instructions;
  std::vector<Reservation> reservations;
  /// The instructions before which a `checkpoint` starts to repeat work on purpose.
  std::vector<std::size_t> recomputations;
  Tensors results;

 private:
  void add(Buffer::Role role, std::shared_ptr<Storage> storage);
  void notice(const Tensor& x);
  void refuse_escaped_tensors();
  void refuse_own_generators(std::span<const random::Generator> returned) const;
  void fix_own_generators();

  std::unordered_map<const Storage*, std::size_t> numbers_;
};

}  // namespace numcore::compiler
