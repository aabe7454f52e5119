// Launching a kernel of a `Module`.
#pragma once

#include <array>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <type_traits>
#include <vector>

#include "numcore/tensor.hpp"

namespace numcore {

namespace detail {
class ModuleState;
struct ArgumentAccess;
}  // namespace detail

/// A count of threads or of blocks, along up to three axes: `256` or `{16, 16}`.
struct Extent {
  /// Not given.
  constexpr Extent() noexcept = default;
  template <Integer T>
  constexpr Extent(T count) noexcept : Extent(count, 1) {}
  constexpr Extent(Int along_x, Int along_y, Int along_z = 1) noexcept
      : x(along_x), y(along_y), z(along_z), given(true) {}

  std::int64_t x = 1;
  std::int64_t y = 1;
  std::int64_t z = 1;
  bool given = false;

  friend constexpr bool operator==(const Extent&, const Extent&) = default;
};

/// As "256" or "16x16".
[[nodiscard]] NUMCORE_API std::string to_string(const Extent& extent);

/// Give `grid` or `threads`. A launch of no blocks is checked, and does nothing.
struct LaunchOptions {
  ByName by_name = {};
  Extent grid = {};                   ///< How many blocks, which Vulkan calls workgroups.
  Extent threads = {};                ///< At least how many threads in all; the grid is rounded up to hold them.
  Extent block = {};                  ///< The threads in a block. It may be left out if the kernel declares it.
  Int shared_bytes = 0;               ///< For CUDA's `extern __shared__`.
  std::optional<Device> device = {};  ///< By default that of the tensors, or with none the current device.
};

/// As far as compiled code tells.
enum class ParameterKind : std::uint8_t {
  pointer,  ///< Takes a tensor, as the address of its first element.
  buffer,   ///< A shader's descriptor. It takes a tensor.
  integer,  ///< Or a bool or an enumeration. One of 8 bytes may also be an address, so it takes a tensor too.
  real,
  bytes,  ///< A struct, a vector or an array, which takes any plain value of its size.
};

struct KernelParameter {
  std::string name = {};  ///< Empty if the code does not keep it.
  ParameterKind kind = ParameterKind::bytes;
  std::size_t size = 0;  ///< In bytes; for a buffer, the least that it must hold.
};

struct KernelSignature {
  std::string name = {};    ///< As in the source, such as "scale" or "blas::scale<float>".
  std::string symbol = {};  ///< As in the compiled code.
  std::vector<KernelParameter> parameters = {};
  Extent block = {};  ///< Given if the kernel runs with that one alone.
};

/// What a kernel does with a tensor. Work is ordered by it, so it has to be true.
enum class TensorUse : std::uint8_t { read, write, read_and_write };

struct TensorArgumentOptions {
  ByName by_name = {};
  /// Whether the kernel knows the tensor's strides. If not, one that is not contiguous is a `value` error.
  bool strided = false;
};

namespace detail {
/// A span, a string view or a reference wrapper.
template <class T>
concept HostView = requires(T view) {
  view.subspan(0);
}
|| requires(T view) { view.substr(0); }
|| requires(T view) { view.operator typename T::type &(); };
}  // namespace detail

/// A value that can be copied to a GPU as it is.
template <class T>
concept PlainValue = std::is_trivially_copyable_v<T> && !std::is_pointer_v<T> && !std::is_null_pointer_v<T> &&
                     !std::is_array_v<T> && !std::is_member_pointer_v<T> && !detail::HostView<T>;

/// A plain value, or a tensor from `in`, `out` or `inout`.
class KernelArgument {
 public:
  template <PlainValue T>
  KernelArgument(const T& value)
      : KernelArgument(std::as_bytes(std::span(&value, 1)), std::floating_point<T> ? ParameterKind::real
                                                            : std::integral<T> || std::is_enum_v<T>
                                                                ? ParameterKind::integer
                                                                : ParameterKind::bytes) {}
  /// A plain value whose type is chosen at run time.
  KernelArgument(std::span<const std::byte> value, ParameterKind kind)
      : value_(value.begin(), value.end()), kind_(kind) {}
  KernelArgument(Tensor tensor, TensorUse use, const TensorArgumentOptions& options = {}) noexcept
      : tensor_(std::move(tensor)), kind_(ParameterKind::pointer), use_(use), strided_(options.strided) {}
  /// A tensor has to say how it is used: write `in(x)`, `out(x)` or `inout(x)`.
  KernelArgument(const Tensor&) = delete;

 private:
  friend struct detail::ArgumentAccess;

  Tensor tensor_;
  std::vector<std::byte> value_;
  ParameterKind kind_;
  std::optional<TensorUse> use_;
  bool strided_ = false;
};

[[nodiscard]] inline KernelArgument in(Tensor x, const TensorArgumentOptions& options = {}) noexcept {
  return {std::move(x), TensorUse::read, options};
}
[[nodiscard]] inline KernelArgument out(Tensor x, const TensorArgumentOptions& options = {}) noexcept {
  return {std::move(x), TensorUse::write, options};
}
[[nodiscard]] inline KernelArgument inout(Tensor x, const TensorArgumentOptions& options = {}) noexcept {
  return {std::move(x), TensorUse::read_and_write, options};
}

/// One kernel of a `Module`: a cheap handle that threads may share.
class NUMCORE_API Kernel {
 public:
  /// A move copies, so that no handle is ever empty.
  Kernel(const Kernel&) = default;
  Kernel& operator=(const Kernel&) = default;
  ~Kernel() = default;

  /// Valid as long as this handle or its module.
  [[nodiscard]] const KernelSignature& signature() const noexcept { return *signature_; }

  /// Queues the kernel like any operation. First the arguments, the block, the grid and the shared memory are checked
  /// against the kernel and the device; a mismatch is an error, and nothing runs. No value is converted: a `float`
  /// parameter takes `2.0f` alone. What the kernel then does with its addresses is up to it.
  template <class... Arguments>
  requires(std::constructible_from<KernelArgument, const Arguments&>&&...) void launch(
      const LaunchOptions& options, const Arguments&... arguments) const {
    launch_with(options, std::array<KernelArgument, sizeof...(Arguments)>{KernelArgument(arguments)...});
  }
  /// The same, for arguments chosen at run time.
  void launch_with(const LaunchOptions& options, std::span<const KernelArgument> arguments) const;

  /// Compiles and loads it for a device now, so that its first launch there does not have to.
  void prepare(Device device = current_device()) const;

 private:
  friend class Module;
  Kernel(std::shared_ptr<detail::ModuleState> module, const KernelSignature& signature) noexcept
      : module_(std::move(module)), signature_(&signature) {}

  std::shared_ptr<detail::ModuleState> module_;
  const KernelSignature* signature_;
};

}  // namespace numcore
