// GPU kernels of your own: compiling them, and launching them on tensors. docs/extending.md is the guide.
#pragma once

#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "numcore/cuda_architecture.hpp"
#include "numcore/kernel.hpp"

namespace numcore {

/// Code as text, or from a file. A string is always the code itself; only a `std::filesystem::path` names a file.
class NUMCORE_API Source {
 public:
  Source(std::string text) noexcept : text_(std::move(text)) {}
  Source(std::string_view text) : text_(text) {}
  Source(const char* text) : text_(text != nullptr ? text : "") {}
  /// SPIR-V.
  Source(std::span<const std::uint32_t> words);
  Source(const std::vector<std::uint32_t>& words) : Source(std::span(words)) {}
  /// Reads the file now. One that is unreadable, or larger than 256 MiB, is an `io` error.
  Source(const std::filesystem::path& file);

  [[nodiscard]] const std::string& text() const noexcept { return text_; }
  /// Empty for code that was given as text.
  [[nodiscard]] const std::filesystem::path& file() const noexcept { return file_; }

 private:
  std::string text_;
  std::filesystem::path file_;
};

/// As `#define name value`.
struct Definition {
  std::string name;
  std::string value = "1";
};

/// The value of a shader's `layout(constant_id = id)` or `local_size_x_id = id`.
struct SpecializationConstant {
  std::uint32_t id;
  Scalar value;
};

/// An option that the language has no use for is a `value` error.
struct ModuleOptions {
  ByName by_name = {};
  /// What compiler messages call the source; by default its file's path.
  std::string name = {};
  /// CUDA, GLSL and portable. `#include "file"` looks beside the including file, and then in the folders.
  std::vector<Definition> definitions = {};
  std::vector<std::filesystem::path> include_folders = {};
  /// CUDA: further options for NVRTC, such as "--maxrregcount=64".
  std::vector<std::string> nvrtc_options = {};
  /// CUDA: the kernel templates to instantiate, such as "scale<float>". Each is then a kernel of that name.
  std::vector<std::string> templates = {};
  /// CUDA, PTX and portable: what to compile for, with no need of a GPU. By default each GPU that runs it.
  std::optional<CudaArchitecture> architecture = {};
  /// GLSL and SPIR-V.
  std::vector<SpecializationConstant> constants = {};
  /// The GPU to compile for at once. By default the current device if it can run the language; the code is compiled
  /// again for any other at its first launch there.
  std::optional<Device> device = {};
};

/// What one kernel takes of a multiprocessor. Vulkan's drivers tell nothing of registers.
struct KernelResources {
  std::string kernel = {};
  std::size_t shared_bytes = 0;       ///< Those that it declares with a size.
  std::optional<int> registers = {};  ///< For each thread, as are the rest.
  std::optional<std::size_t> stack_bytes = {};
  std::optional<std::size_t> spill_store_bytes = {};
  std::optional<std::size_t> spill_load_bytes = {};
};

/// Compiled code with one or more kernels: a cheap handle that threads may share.
///
/// None of the functions that make one needs a GPU. Code that does not compile is a `compile` error with the
/// compiler's log, in the source's own line numbers. Results are kept in the kernel cache.
class NUMCORE_API Module {
 public:
  /// CUDA C++, through NVRTC. The toolkit's headers are found if they are installed beside it.
  [[nodiscard]] static Module from_cuda(const Source& source, const ModuleOptions& options = {});
  /// PTX. The driver assembles it at the first launch, so most errors in it are found only then, or by `resources()`.
  [[nodiscard]] static Module from_ptx(const Source& source, const ModuleOptions& options = {});
  /// The same code as PTX for several architectures. Each GPU takes the newest that it can run.
  [[nodiscard]] static Module from_ptx(std::span<const std::string_view> targets, const ModuleOptions& options = {});
  /// A compute shader for Vulkan 1.2. Its parameters are its buffers, by set and binding, then its push constants.
  [[nodiscard]] static Module from_glsl(const Source& source, const ModuleOptions& options = {});
  /// The same, already compiled. It is validated first.
  [[nodiscard]] static Module from_spirv(const Source& source, const ModuleOptions& options = {});
  /// One kernel in numcore's dialect, for CUDA and Vulkan alike. Its parameters are the fields of its `PARAMS`.
  [[nodiscard]] static Module from_portable(const Source& source, const ModuleOptions& options = {});

  /// A move copies, so that no handle is ever empty.
  Module(const Module&) = default;
  Module& operator=(const Module&) = default;
  ~Module() = default;

  /// The kernel of that name or symbol; if there is none, a `value` error lists them. It keeps the module alive.
  [[nodiscard]] Kernel kernel(std::string_view name) const;
  /// The only kernel.
  [[nodiscard]] Kernel kernel() const;
  [[nodiscard]] std::vector<Kernel> kernels() const;

  /// What it was compiled for when it was made: "sm_90" or the like, or "vulkan".
  [[nodiscard]] std::string target() const;
  /// The compiler's warnings.
  [[nodiscard]] std::string warnings() const;
  /// For each kernel, on that target. For PTX it needs the toolkit's nvJitLink library.
  [[nodiscard]] std::vector<KernelResources> resources() const;

 private:
  explicit Module(std::shared_ptr<detail::ModuleState> state) noexcept : state_(std::move(state)) {}

  std::shared_ptr<detail::ModuleState> state_;
};

}  // namespace numcore
