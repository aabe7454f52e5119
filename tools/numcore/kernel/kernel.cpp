#include "kernel/kernel.hpp"

#include <algorithm>
#include <array>
#include <charconv>

#include "expression/parser.hpp"
#include "kernel/trial.hpp"

namespace numcore::tool::kernel {
namespace {

struct Language {
  std::string_view extension;
  Module (*compile)(const Source&, const ModuleOptions&);
  std::optional<DeviceKind> kind;  ///< Nothing if it runs on both.
};

constexpr auto languages = std::to_array<Language>({{".cu", Module::from_cuda, DeviceKind::cuda},
                                                    {".ptx", Module::from_ptx, DeviceKind::cuda},
                                                    {".comp", Module::from_glsl, DeviceKind::vulkan},
                                                    {".glsl", Module::from_glsl, DeviceKind::vulkan},
                                                    {".spv", Module::from_spirv, DeviceKind::vulkan},
                                                    {".h", Module::from_portable, std::nullopt}});

const Language& language_of(const std::string& file) {
  const auto* found =
      std::ranges::find_if(languages, [&](const Language& one) { return file.ends_with(one.extension); });
  if (found != languages.end()) return *found;
  fail(ErrorKind::syntax, "'", file, "' should end in .cu, .ptx, .comp, .glsl, .spv, or .h for a portable kernel");
}

SpecializationConstant parse_constant(const std::string& word) {
  const auto [name, expression] = split_assignment(word);
  std::uint32_t id = 0;
  const auto [stop, error] = std::from_chars(name.data(), name.data() + name.size(), id);
  const Value value = parse(expression).run();
  if (error != std::errc() || *stop != '\0' || value.get_if<Scalar>() == nullptr) {
    fail(ErrorKind::syntax, "--constant: '", word, "' should be two numbers, as in 0=128");
  }
  return {id, *value.get_if<Scalar>()};
}

ModuleOptions options_of(const Request& request) {
  ModuleOptions options{.include_folders = {request.include_folders.begin(), request.include_folders.end()},
                        .nvrtc_options = request.options,
                        .templates = request.templates};
  for (const std::string& word : request.definitions) {
    const auto [name, value] = split_assignment(word.find('=') != std::string::npos ? word : word + "=1");
    options.definitions.push_back({name, value});
  }
  for (const std::string& word : request.constants) options.constants.push_back(parse_constant(word));
  return options;
}

class Examination {
 public:
  explicit Examination(const Request& request) : request_(request), language_(language_of(request.file)) {}

  Report run() && {
    try {
      options_ = options_of(request_);
      const Source source{std::filesystem::path(request_.file)};
      for (const std::string& target : request_.targets) add_target(source, target);
      if (request_.runs() || !request_.device.empty()) {
        on_device(source);
      } else if (request_.targets.empty()) {
        add_usual_targets(source);
      }
    } catch (const Error& error) {
      if (error.kind() == ErrorKind::syntax) throw;
      report_.error = error;
    }
    return std::move(report_);
  }

 private:
  /// With the CPU current, no GPU has a say in the target. An empty `target` is the language's own default.
  void add_target(const Source& source, const std::string& target) {
    ModuleOptions options = options_;
    if (!target.empty() && language_.kind && (target == "vulkan") != (language_.kind == DeviceKind::vulkan)) {
      fail(ErrorKind::syntax, "--arch: a ", language_.extension, " file cannot be compiled for ", target);
    }
    try {
      if (!target.empty() && target != "vulkan") options.architecture = parse_cuda_architectures(target).at(0);
    } catch (const std::exception& error) {
      fail(ErrorKind::syntax, "--arch: ", error.what());
    }
    try {
      const DeviceScope on{Device()};
      const Module module = language_.compile(source, options);
      if (target == "vulkan" && module.target() != target)
        fail(ErrorKind::unsupported, "numcore was built without Vulkan");
      add_resources(module);
    } catch (const Error& error) {
      report_.targets.push_back(
          {.target = target.empty() ? std::string(to_string(*language_.kind)) : target, .error = error});
    }
  }

  void add_usual_targets(const Source& source) {
    if (language_.kind) return add_target(source, "");
    add_target(source, "sm_80");
    add_target(source, "vulkan");
    const auto lacks_compiler = [](const TargetReport& one) {
      return one.error && (one.error->kind() == ErrorKind::device || one.error->kind() == ErrorKind::unsupported);
    };
    if (std::ranges::all_of(report_.targets, lacks_compiler)) return;
    for (TargetReport& one : report_.targets) one.skipped = lacks_compiler(one);
  }

  void add_resources(const Module& module) {
    const TargetReport target{module.target(), module.resources(), module.warnings()};
    if (target.kernels.empty()) fail(ErrorKind::compile, request_.file, " has no kernel; a template needs --template");
    for (const KernelResources& one : target.kernels) {
      if (!request_.forbids_spills || one.spill_store_bytes.value_or(0) == 0) continue;
      report_.faults.push_back(text(one.kernel, " spills ", *one.spill_store_bytes, " bytes on ", target.target));
    }
    report_.targets.push_back(target);
  }

  [[nodiscard]] Device device() const {
    if (!request_.device.empty()) return request_.device;
    const DeviceKind current = current_device().kind();
    const bool suits = current != DeviceKind::cpu && language_.kind.value_or(current) == current;
    return suits ? current_device() : Device(language_.kind.value_or(DeviceKind::vulkan));
  }

  void on_device(const Source& source) {
    ModuleOptions options = options_;
    options.device = device();
    // One named target, such as sm_90a, is also the one to run.
    if (request_.targets.size() == 1 && options.device->kind() == DeviceKind::cuda && request_.targets[0] != "vulkan") {
      options.architecture = parse_cuda_architectures(request_.targets[0]).at(0);
    }
    const Module module = language_.compile(source, options);
    try {
      if (request_.targets.empty()) add_resources(module);
    } catch (const Error& error) {
      // PTX runs with only a driver, though its figures need the toolkit.
      if (error.kind() != ErrorKind::device || !request_.runs()) throw;
      report_.targets.push_back({.target = module.target(), .error = error, .skipped = true});
    }
    if (!request_.runs()) return;
    run_trial(request_, request_.kernel.empty() ? module.kernel() : module.kernel(request_.kernel), *options.device,
              report_);
  }

  const Request& request_;
  const Language& language_;
  ModuleOptions options_;
  Report report_;
};

}  // namespace

Report examine(const Request& request) { return Examination(request).run(); }

}  // namespace numcore::tool::kernel
