// Where gradients and `compile` hook the operations. src/transform/ implements these interfaces.
#pragma once

#include <cstdint>
#include <memory>
#include <span>
#include <string_view>
#include <utility>

#include "backend/primitives.hpp"
#include "numcore/random.hpp"

namespace numcore {

class Instruction;
struct Rule;

/// One differentiation in progress. They nest, and each follows its own tensors.
class Level {
 public:
  virtual ~Level() = default;

  /// Whether `x` may depend on what this level differentiates by.
  [[nodiscard]] virtual bool follows(const Tensor& x) const = 0;
  /// `outputs` have just been written. An undefined input is passed over. `rule` is null if no level follows an input.
  virtual void record(std::span<const Tensor> inputs, std::span<const Tensor> outputs,
                      const std::shared_ptr<const Rule>& rule) = 0;
  /// Whether it needs each derivative as soon as the value is computed.
  [[nodiscard]] virtual bool is_forward() const noexcept { return false; }

  Level* outer = nullptr;
};

/// Takes the primitives in place of the backends. New tensors are then placeholders, which have no memory.
class Tracer {
 public:
  virtual ~Tracer() = default;
  [[nodiscard]] virtual Tensor placeholder(const Shape& shape, DType dtype, Device device) = 0;
  virtual void record(const Instruction& instruction) = 0;
  /// A counter that stands for the one that each replay will reserve.
  [[nodiscard]] virtual Counter reserve(const random::Generator& generator, std::uint64_t blocks) = 0;
  /// What follows repeats earlier work in order to save memory, and must not be merged with it.
  virtual void start_recomputation() = 0;
};

/// Stands between draws and their generators, so that a `checkpoint` can repeat them.
class DrawLog {
 public:
  virtual ~DrawLog() = default;
  [[nodiscard]] virtual Counter reserve(const random::Generator& generator, std::uint64_t blocks) = 0;
};

/// What is in force on one thread.
struct Transforms {
  Level* innermost = nullptr;
  Tracer* tracer = nullptr;
  DrawLog* draws = nullptr;
};

inline constinit thread_local Transforms transforms;

/// Sets a member of `transforms` until the scope ends.
template <auto Member>
class TransformScope {
 public:
  using Pointer = std::remove_reference_t<decltype(transforms.*Member)>;

  [[nodiscard]] explicit TransformScope(Pointer pointer) noexcept
      : outer_(std::exchange(transforms.*Member, pointer)) {}
  ~TransformScope() { transforms.*Member = outer_; }
  TransformScope(const TransformScope&) = delete;
  TransformScope& operator=(const TransformScope&) = delete;

 private:
  Pointer outer_;
};

using LevelScope = TransformScope<&Transforms::innermost>;
using TracerScope = TransformScope<&Transforms::tracer>;
using DrawLogScope = TransformScope<&Transforms::draws>;

/// Until the scope ends, operations really run and no transform sees them: for constants, such as a cached table.
class Untraced {
 public:
  [[nodiscard]] Untraced() noexcept : outer_(std::exchange(transforms, {})) {}
  ~Untraced() { transforms = outer_; }
  Untraced(const Untraced&) = delete;
  Untraced& operator=(const Untraced&) = delete;

 private:
  Transforms outer_;
};

/// Comes before an operation looks at a tensor's elements on the host, which under `compile` is `unsupported`.
void require_untraced(std::string_view operation);

/// Runs or traces the instruction, and shows it to every level.
void apply_transformed(const Instruction& instruction);

}  // namespace numcore
