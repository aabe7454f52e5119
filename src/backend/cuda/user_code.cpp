// A user's CUDA C++, PTX or portable kernel on CUDA. Parameters are read from the PTX.

#include "backend/gpu/user_code.hpp"

#include <algorithm>
#include <filesystem>

#include "backend/cuda/assembler.hpp"
#include "backend/cuda/driver.hpp"
#include "backend/cuda/images.hpp"
#include "backend/cuda/ptx.hpp"
#include "backend/gpu/embedded.hpp"
#include "backend/gpu/user_text.hpp"
#include "core/format.hpp"

namespace numcore::cuda {
namespace {

using gpu::Language;

/// With no driver to go by, a toolkit may be somewhat newer than the one that built numcore.
constexpr int newest_toolkit = NUMCORE_NVCC_VERSION / 1000 + 2;
/// The target when there is no GPU and no other wish.
constexpr int usual_architecture = 80;

struct CudaCode final : gpu::UserCode {
  /// How the driver knows a kernel. A portable one has many parameters to its user, and one struct here.
  struct Entry {
    std::string symbol;
    std::vector<std::size_t> offsets;
  };

  void add(const gpu::KernelLayout& layout) {
    Entry& entry = entries.emplace_back(Entry{layout.signature.symbol, {}});
    for (const auto& slot : layout.slots) entry.offsets.push_back(slot.offset);
    layouts.push_back(layout);
  }

  [[nodiscard]] std::vector<KernelResources> resources() const override {
    std::vector<gpu::KernelLayout> compiled = layouts;
    for (std::size_t i = 0; i < compiled.size(); ++i) compiled[i].signature.symbol = entries[i].symbol;
    // NVRTC reports nothing for PTX, nor for a cubin from the driver's own cache.
    const bool has_report = report.find("Compiling entry function") != std::string::npos;
    return read_resources(has_report ? report : assembler_report(name, ptx, architecture, newest_toolkit), compiled);
  }

  [[nodiscard]] std::unique_ptr<gpu::LoadedCode> load(gpu::Driver& driver) const override;

  std::string name;
  Architecture architecture;
  std::string ptx;
  std::string cubin;  ///< May be empty.
  std::string report;
  std::vector<Entry> entries;
  bool is_portable = false;  ///< Its grid is then one row, as on Vulkan.
};

class LoadedCuda final : public gpu::LoadedCode {
 public:
  LoadedCuda(const CudaCode& code, CudaDriver& driver)
      : code_(code), driver_(driver), module_(driver.load_module(image(), code.name), Unload{&driver}) {
    const CurrentContext current(driver.context());
    const auto limit = [&](CUdevice_attribute which) -> std::int64_t { return driver.gpu().attribute(which); };
    const gpu::LaunchLimits of_device{
        .block = {limit(CU_DEVICE_ATTRIBUTE_MAX_BLOCK_DIM_X), limit(CU_DEVICE_ATTRIBUTE_MAX_BLOCK_DIM_Y),
                  limit(CU_DEVICE_ATTRIBUTE_MAX_BLOCK_DIM_Z)},
        .grid = {limit(CU_DEVICE_ATTRIBUTE_MAX_GRID_DIM_X), limit(CU_DEVICE_ATTRIBUTE_MAX_GRID_DIM_Y),
                 limit(CU_DEVICE_ATTRIBUTE_MAX_GRID_DIM_Z)},
        .dynamic_shared_bytes = limit(CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK_OPTIN)};
    for (const CudaCode::Entry& entry : code.entries) {
      CUfunction function = nullptr;
      api().check(api().cuModuleGetFunction(&function, module_.get(), entry.symbol.c_str()), "cuModuleGetFunction");
      gpu::LaunchLimits limits = of_device;
      if (code.is_portable) limits.grid[1] = limits.grid[2] = 1;
      limits.threads = attribute(function, CU_FUNC_ATTRIBUTE_MAX_THREADS_PER_BLOCK);
      limits.dynamic_shared_bytes -= attribute(function, CU_FUNC_ATTRIBUTE_SHARED_SIZE_BYTES);
      // This only lifts the default limit of 48 KiB. A launch takes what it asks for.
      api().check(api().cuFuncSetAttribute(function, CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES,
                                           static_cast<int>(limits.dynamic_shared_bytes)),
                  "cuFuncSetAttribute");
      functions_.emplace_back(function, limits);
    }
  }

  [[nodiscard]] const gpu::LaunchLimits& limits(std::size_t kernel) const override { return functions_[kernel].second; }

  void launch(std::size_t kernel, const gpu::UserLaunch& launch) const override {
    const std::vector<std::size_t>& offsets = code_.entries[kernel].offsets;
    std::vector<void*> parameters(offsets.size());
    auto* const block = const_cast<std::byte*>(launch.parameters.data());  // The driver only reads it.
    std::ranges::transform(offsets, parameters.begin(), [&](std::size_t offset) { return block + offset; });
    const CurrentContext current(driver_.context());
    api().check(api().cuLaunchKernel(functions_[kernel].first, launch.grid[0], launch.grid[1], launch.grid[2],
                                     launch.block[0], launch.block[1], launch.block[2], launch.shared_bytes,
                                     driver_.stream(), parameters.data(), nullptr),
                "cuLaunchKernel");
  }

 private:
  struct Unload {
    CudaDriver* driver;
    void operator()(CUmodule module) const noexcept { driver->unload_module(module); }
  };

  [[nodiscard]] const std::string& image() const {
    const int gpu = driver_.gpu().architecture;
    if (!code_.architecture.runs_on(gpu)) {
      fail(ErrorKind::device, "{} is compiled for {}, which this sm_{} GPU cannot run", code_.name, code_.architecture,
           gpu);
    }
    return !code_.cubin.empty() && code_.architecture.number / 10 == gpu / 10 ? code_.cubin : code_.ptx;
  }

  static int attribute(CUfunction function, CUfunction_attribute which) {
    int value = 0;
    api().check(api().cuFuncGetAttribute(&value, which, function), "cuFuncGetAttribute");
    return value;
  }

  const CudaCode& code_;
  CudaDriver& driver_;
  std::unique_ptr<CUmod_st, Unload> module_;
  std::vector<std::pair<CUfunction, gpu::LaunchLimits>> functions_;
};

std::unique_ptr<gpu::LoadedCode> CudaCode::load(gpu::Driver& driver) const {
  return std::make_unique<LoadedCuda>(*this, static_cast<CudaDriver&>(driver));
}

/// Takes the newest target that runs on `gpu`; if none does, the oldest, and loading it will say so.
void take_ptx(CudaCode& code, const gpu::UserSource& source, std::optional<int> gpu) {
  const std::optional<Architecture>& wanted = source.options.architecture;
  if (wanted) gpu = wanted->number;
  std::vector<std::pair<PtxSummary, const Source*>> choices;
  for (const Source& one : source.sources) choices.emplace_back(summarise_ptx(code.name, one.text()), &one);
  const auto& [summary, chosen] = *std::ranges::max_element(choices, {}, [&](const auto& choice) {
    const Architecture target = choice.first.target;
    return gpu && target.runs_on(*gpu) ? 2 * target.number + (target.specific ? 1 : 0) : -target.number;
  });
  if (wanted && !summary.target.runs_on(wanted->number)) {
    fail(ErrorKind::compile, "{} is PTX for {}, which does not run on {}", code.name, summary.target, *wanted);
  }
  code.ptx = chosen->text();
  code.architecture = summary.target.specific
                          ? summary.target
                          : wanted.value_or(std::max(summary.target, Architecture{oldest_architecture}));
  for (const PtxEntry& entry : summary.entries) code.add(entry.layout);
}

Architecture target_for(const Nvrtc& nvrtc, const ModuleOptions& options, std::optional<int> gpu) {
  if (options.architecture) return *options.architecture;
  return {nvrtc.newest_target(capped_architecture(gpu.value_or(usual_architecture)))};
}

Compiled run_nvrtc(CudaCode& code, const gpu::UserSource& source, const Nvrtc& nvrtc, Compilation job) {
  // NVRTC also looks beside the source's name, which a user's own name for it may put anywhere.
  if (code.name != source.sources.front().file() && code.name.find('/') != std::string::npos) job.included.reset();
  for (const auto& folder : gpu::search_folders(source)) job.options.push_back("-I" + folder.string());
  job.options.emplace_back("--ptxas-options=-v");
  job.is_users = true;
  Compiled compiled = nvrtc.compile(job);
  code.architecture = job.target;
  code.ptx = compiled.ptx;
  code.cubin = compiled.cubin;
  code.report = compiled.log;
  code.warnings = without_report(compiled.log);
  return compiled;
}

void compile_cuda(CudaCode& code, const gpu::UserSource& source, const Nvrtc& nvrtc, Architecture target) {
  const ModuleOptions& options = source.options;

  Compilation job{code.name,         source.sources.front().text(), target, Output::cubin, options.nvrtc_options,
                  options.templates, gpu::Survey(source).key};
  const auto has_option = [&](std::string_view part) {
    return std::ranges::any_of(options.nvrtc_options,
                               [&](const std::string& one) { return one.find(part) != std::string::npos; });
  };
  if (has_option("-arch") || has_option("--gpu-architecture")) {
    fail(ErrorKind::value, "{}: name the target with the option 'architecture', not among NVRTC's options", code.name);
  }
  if (has_option("-I") || has_option("include")) job.included.reset();
  // NVRTC has no standard library, and nearly every kernel includes one of these.
  job.headers.emplace_back("numcore/standard.h", gpu::expanded_source("dialect/standard.h"));
  for (const char* name : {"assert.h", "cassert", "float.h", "cfloat", "limits.h", "climits", "math.h", "cmath",
                           "stddef.h", "cstddef", "stdint.h", "cstdint", "stdio.h", "cstdio"}) {
    job.headers.emplace_back(name, "#include <numcore/standard.h>\n");
  }
  if (!has_option("-std")) job.options.emplace_back("--std=c++20");
  for (const auto& [name, value] : options.definitions) job.options.push_back(format("-D{}={}", name, value));
  std::error_code error;
  const auto toolkit = std::filesystem::weakly_canonical(nvrtc.path(), error).parent_path().parent_path();
  for (const char* headers : {"include", "include/cccl"}) {
    if (std::filesystem::exists(toolkit / "include/cuda_fp16.h", error))
      job.options.push_back("-I" + (toolkit / headers).string());
  }

  const Compiled compiled = run_nvrtc(code, source, nvrtc, std::move(job));
  for (PtxEntry& entry : summarise_ptx(code.name, code.ptx).entries) {
    KernelSignature& signature = entry.layout.signature;
    const auto lowered = std::ranges::find(compiled.symbols, signature.symbol);
    if (lowered != compiled.symbols.end())
      signature.name = options.templates[static_cast<std::size_t>(lowered - compiled.symbols.begin())];
    code.add(entry.layout);
  }
}

/// PTX shows `PARAMS` as bytes. So a second kernel takes each field as a parameter, and lays them out alike.
void compile_portable(CudaCode& code, const gpu::UserSource& source, const Nvrtc& nvrtc, Architecture target) {
  const gpu::Survey survey(source);
  const std::vector<std::string> names = gpu::portable_parameters(source, survey.code);
  std::string fields;
  for (const std::string& name : names)
    fields += format("{}decltype(Parameters::{})", fields.empty() ? "" : ", ", name);
  const std::string whole = gpu::expanded_source("dialect/cuda.h") + gpu::define_lines(source.options) +
                            gpu::line_marker(1, code.name) + source.sources.front().text() + "\n" +
                            gpu::line_marker(1, "PARAMS") +
                            format("extern \"C\" __global__ void numcore_fields({}) {{}}\n", fields);
  run_nvrtc(code, source, nvrtc,
            {code.name,
             whole,
             target,
             Output::cubin,
             {"--std=c++17", "--fmad=false"},
             {},
             survey.key,
             {{gpu::math_header, gpu::math_header_text()}}});

  const std::vector<PtxEntry> entries = summarise_ptx(code.name, code.ptx).entries;
  const auto entry_named = [&](std::string_view symbol) -> const PtxEntry& {
    const auto found =
        std::ranges::find(entries, symbol, [](const PtxEntry& one) { return one.layout.signature.symbol; });
    if (found == entries.end()) fail(ErrorKind::compile, "{} has no KERNEL(threads)", code.name);
    return *found;
  };
  const PtxEntry& kernel = entry_named("kernel_main");
  code.is_portable = true;
  code.add(kernel.layout);
  gpu::KernelLayout& layout = code.layouts.front() = entry_named("numcore_fields").layout;
  layout.block_bytes = kernel.layout.block_bytes;
  layout.signature.block = kernel.largest_block;
  for (std::size_t i = 0; i < names.size(); ++i) layout.signature.parameters.at(i).name = names[i];
  gpu::finish_portable_layout(layout, survey.code);
}

}  // namespace

std::unique_ptr<gpu::UserCode> compile(const gpu::UserSource& source, gpu::Driver* driver) {
  auto code = std::make_unique<CudaCode>();
  code->name = source.options.name;
  std::optional<int> gpu;
  if (driver != nullptr) gpu = static_cast<CudaDriver*>(driver)->gpu().architecture;
  if (source.language == Language::ptx) {
    take_ptx(*code, source, gpu);
  } else {
    const Nvrtc nvrtc(driver != nullptr ? std::min(api().version / 1000, newest_toolkit) : newest_toolkit);
    (source.language == Language::cuda ? compile_cuda : compile_portable)(*code, source, nvrtc,
                                                                          target_for(nvrtc, source.options, gpu));
  }
  code->target = to_string(code->architecture);
  return code;
}

}  // namespace numcore::cuda
