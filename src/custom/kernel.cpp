// Checking a launch of a user's kernel, and queueing it.

#include "numcore/kernel.hpp"

#include <algorithm>
#include <cstring>

#include "backend/gpu/gpu_backend.hpp"
#include "core/arithmetic.hpp"
#include "custom/module_state.hpp"
#include "ops/apply.hpp"

namespace numcore {
namespace {

using Triple = std::array<std::int64_t, 3>;

Triple triple_of(const Extent& extent) { return {extent.x, extent.y, extent.z}; }

std::string describe(ParameterKind kind, std::size_t size) {
  switch (kind) {
    case ParameterKind::pointer:
    case ParameterKind::buffer: return "a tensor";
    case ParameterKind::integer: return format("an integer of {} bytes", size);
    case ParameterKind::real: return format("a float of {} bytes", size);
    default: return format("a value of {} bytes", size);
  }
}

std::array<std::uint32_t, 3> within(const char* what, const Extent& extent, std::int64_t least, const Triple& most) {
  const Triple sides = triple_of(extent);
  std::array<std::uint32_t, 3> checked{};
  for (std::size_t axis = 0; axis < 3; ++axis) {
    if (sides[axis] < least || sides[axis] > most[axis]) {
      fail(ErrorKind::value, "the {} is {}, and along {} it must be from {} to {}", what, extent,
           std::string(1, "xyz"[axis]), least, most[axis]);
    }
    checked[axis] = static_cast<std::uint32_t>(sides[axis]);
  }
  return checked;
}

/// The grid, block and shared memory of a launch.
gpu::UserLaunch geometry(const LaunchOptions& options, const gpu::KernelLayout& layout,
                         const gpu::LaunchLimits& limits) {
  if (layout.waits_for_grid)
    fail(ErrorKind::unsupported, "the kernel synchronises its whole grid, which needs a cooperative launch");
  const Extent& declared = layout.signature.block;
  const Extent& block = options.block.given ? options.block : declared;
  if (!block.given) fail(ErrorKind::value, "the kernel does not declare its block, so give one, as in .block = 256");
  if (declared.given && block != declared)
    fail(ErrorKind::value, "the block is {}, and the kernel declares {}", block, declared);
  gpu::UserLaunch launch{};
  launch.block = within("block", block, 1, limits.block);
  if (block.x * block.y * block.z > limits.threads) {
    fail(ErrorKind::value, "the block is {}, and this kernel can have {} threads in one", block, limits.threads);
  }

  if (options.grid.given == options.threads.given) fail(ErrorKind::value, "give either .grid or .threads");
  const Extent& threads = options.threads;
  if (std::ranges::min(triple_of(threads)) < 0)
    fail(ErrorKind::value, "the count of threads, {}, is negative", threads);
  const Extent holding{ceil_div(threads.x, block.x), ceil_div(threads.y, block.y), ceil_div(threads.z, block.z)};
  launch.grid = within("grid", threads.given ? holding : options.grid, 0, limits.grid);

  const std::int64_t shared = options.shared_bytes;
  if (shared < 0 || shared > limits.dynamic_shared_bytes) {
    fail(ErrorKind::value, "shared_bytes is {}, and beside what the kernel declares it can be from 0 to {}", shared,
         limits.dynamic_shared_bytes);
  }
  if (shared == 0 && layout.uses_dynamic_shared)
    fail(ErrorKind::value, "the kernel uses extern __shared__ memory; give its size as .shared_bytes");
  launch.shared_bytes = static_cast<std::uint32_t>(shared);
  return launch;
}

}  // namespace

/// The arguments of one launch, laid out for the kernel.
struct detail::ArgumentAccess {
  static Device device_of(std::span<const KernelArgument> arguments, std::optional<Device> device) {
    for (const KernelArgument& argument : arguments) {
      if (!argument.use_) continue;
      require_same_device("launch", device.value_or(argument.tensor_.device()), argument.tensor_.device());
      device = argument.tensor_.device();
    }
    return device_or_current(device);
  }

  /// A launch as the transforms see it. What a kernel leaves unwritten is not known, so each write is an update.
  class Launch final : public Instruction {
   public:
    Launch(const Kernel& kernel, const LaunchOptions& options, std::span<const KernelArgument> arguments)
        : Instruction(arguments.size()),
          kernel_(kernel),
          options_(options),
          arguments_(arguments.begin(), arguments.end()) {
      options_.device = device_of(arguments, options.device);
      for (KernelArgument& argument : arguments_) {
        if (!argument.use_) continue;
        const Tensor x = std::exchange(argument.tensor_, Tensor());
        *argument.use_ == TensorUse::read ? operands().reads(x) : operands().updates(x);
      }
    }

    [[nodiscard]] std::string_view name() const override { return kernel_.signature().name; }
    [[nodiscard]] bool has_effects() const noexcept override { return true; }
    [[nodiscard]] Device device() const override { return device_or_current(options_.device); }
    [[nodiscard]] std::unique_ptr<Instruction> clone() const override {
      return std::make_unique<Launch>(kernel_, options_, bound());
    }

    void run(Backend& /*backend*/) const override {
      const Untraced for_real;
      kernel_.launch_with(options_, bound());
    }

   private:
    [[nodiscard]] std::vector<KernelArgument> bound() const {
      std::vector<KernelArgument> all = arguments_;
      auto next = tensors().begin();
      for (KernelArgument& argument : all) {
        if (argument.use_) argument.tensor_ = *next++;
      }
      return all;
    }

    Kernel kernel_;
    LaunchOptions options_;
    std::vector<KernelArgument> arguments_;
  };

  ArgumentAccess(const gpu::KernelLayout& layout, std::span<const KernelArgument> arguments)
      : block(layout.block_bytes) {
    const std::vector<KernelParameter>& parameters = layout.signature.parameters;
    if (arguments.size() != parameters.size()) {
      std::string listed;
      for (const KernelParameter& one : parameters)
        listed += format("{}{}{}{}", listed.empty() ? "" : ", ", one.name, one.name.empty() ? "" : ": ",
                         describe(one.kind, one.size));
      fail(ErrorKind::value, "the kernel takes {} arguments, not {} ({})", parameters.size(), arguments.size(), listed);
    }
    for (std::size_t i = 0; i < arguments.size(); ++i) {
      try {
        add(arguments[i], parameters[i], layout.slots[i]);
      } catch (const Error& error) {
        fail(error.kind(), "argument {}{} {}", i + 1,
             parameters[i].name.empty() ? "" : format(" ({})", parameters[i].name), error.what());
      }
    }
  }

  std::vector<std::byte> block;
  std::vector<const Tensor*> buffers;
  std::vector<const Tensor*> reads;
  std::vector<const Tensor*> writes;
  /// The error of a buffer that is too short. It only counts if the kernel runs.
  std::string too_short;

 private:
  void add(const KernelArgument& argument, const KernelParameter& parameter, const gpu::KernelLayout::Slot& slot) {
    using enum ParameterKind;
    const bool wants_tensor = parameter.kind == pointer || parameter.kind == buffer;
    const bool may_be_address = parameter.size == sizeof(Address) && parameter.kind == integer;
    const bool kinds_agree = parameter.kind == argument.kind_ || parameter.kind == bytes || argument.kind_ == bytes;
    const bool fits = argument.use_ ? wants_tensor || may_be_address
                                    : !wants_tensor && kinds_agree && argument.value_.size() == parameter.size;
    if (!fits) {
      fail(ErrorKind::dtype, "is {}, and the kernel takes {}", describe(argument.kind_, argument.value_.size()),
           describe(parameter.kind, parameter.size));
    }
    if (!argument.use_) {
      std::ranges::copy(argument.value_, block.begin() + static_cast<std::ptrdiff_t>(slot.offset));
      return;
    }

    const Tensor& x = argument.tensor_;
    if (!argument.strided_ && !x.is_contiguous()) {
      fail(ErrorKind::value,
           "is not contiguous (shape {}, strides {}); pass contiguous(x), or {{.strided = true}} if the kernel knows",
           x.shape(), x.strides());
    }
    if (slot.read_only && *argument.use_ != TensorUse::read)
      fail(ErrorKind::value, "is passed to be written, and the kernel declares it read-only");
    (slot.written || *argument.use_ != TensorUse::read ? writes : reads).push_back(&x);
    if (parameter.kind == buffer) {
      const std::size_t held =
          x.size() == 0
              ? 0
              : static_cast<std::size_t>(offset_range(x.shape(), x.strides()).highest + 1) * size_of(x.dtype());
      if (held < parameter.size)
        too_short =
            format("argument {} has {} bytes, and its buffer needs {}", buffers.size() + 1, held, parameter.size);
      buffers.push_back(&x);
    } else {
      const Address address = address_of(x);
      std::memcpy(&block[slot.offset], &address, sizeof(address));
    }
  }
};

std::string to_string(const Extent& extent) {
  if (extent.z != 1) return format("{}x{}x{}", extent.x, extent.y, extent.z);
  return extent.y != 1 ? format("{}x{}", extent.x, extent.y) : format("{}", extent.x);
}

void Kernel::launch_with(const LaunchOptions& options, std::span<const KernelArgument> arguments) const {
  if (transforms.innermost != nullptr || transforms.tracer != nullptr) {
    return apply_transformed(detail::ArgumentAccess::Launch(*this, options, arguments));
  }
  try {
    const auto& [device, backend, code, loaded] =
        module_->on(detail::ArgumentAccess::device_of(arguments, options.device));
    const auto layout = std::ranges::find_if(
        code->layouts, [&](const auto& one) { return one.signature.symbol == signature_->symbol; });
    if (layout == code->layouts.end())
      fail(ErrorKind::compile, "the code for {} does not have this kernel", code->target);
    const auto kernel = static_cast<std::size_t>(layout - code->layouts.begin());

    const detail::ArgumentAccess packed(*layout, arguments);
    gpu::UserLaunch launch = geometry(options, *layout, loaded->limits(kernel));
    if (std::ranges::min(launch.grid) == 0) return;
    if (!packed.too_short.empty()) throw Error(ErrorKind::shape, packed.too_short);
    for (const Tensor* written : packed.writes) note_write(*written);
    launch.parameters = packed.block;
    launch.buffers = packed.buffers;
    if constexpr (NUMCORE_WITH_CUDA != 0 || NUMCORE_WITH_VULKAN != 0) {
      backend.submit(signature_->name, module_->name(), packed.reads, packed.writes,
                     [&, &target = *loaded](const gpu::Footprint& footprint) {
                       launch.footprint = footprint;
                       target.launch(kernel, launch);
                     });
    }
  } catch (const Error& error) {
    if (error.kind() == ErrorKind::index) throw;  // A late error of other work.
    const std::string& name = signature_->name == "main" ? module_->name() : signature_->name;
    if (std::string_view(error.what()).starts_with(name)) throw;
    fail(error.kind(), "{}: {}", name, error.what());
  }
}

void Kernel::prepare(Device device) const { static_cast<void>(module_->on(device)); }

}  // namespace numcore
