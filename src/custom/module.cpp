#include "numcore/module.hpp"

#include <algorithm>
#include <cctype>

#include "core/format.hpp"
#include "custom/module_state.hpp"

namespace numcore {
namespace {

using gpu::Language;

void check_definition(std::string_view operation, const Definition& definition) {
  const auto& [name, value] = definition;
  const std::string_view macro = std::string_view(name).substr(0, name.find('('));
  const bool is_name = !macro.empty() && std::isdigit(static_cast<unsigned char>(macro[0])) == 0 &&
                       std::ranges::all_of(macro, [](unsigned char c) { return std::isalnum(c) != 0 || c == '_'; });
  if (!is_name) fail(ErrorKind::value, "{}: '{}' cannot be the name of a definition", operation, name);
  if ((name + value).find_first_of("\r\n") != std::string::npos)
    fail(ErrorKind::value, "{}: the definition of {} has a line break", operation, macro);
}

std::shared_ptr<detail::ModuleState> make_state(std::string_view operation, Language language,
                                                std::vector<Source> sources, ModuleOptions options) {
  const auto allow = [&](const char* option, bool is_given, std::initializer_list<Language> languages) {
    if (is_given && std::ranges::find(languages, language) == languages.end()) {
      fail(ErrorKind::value, "{}: the option '{}' has no meaning for this language", operation, option);
    }
  };
  allow("definitions", !options.definitions.empty(), {Language::cuda, Language::glsl, Language::portable});
  allow("include_folders", !options.include_folders.empty(), {Language::cuda, Language::glsl, Language::portable});
  allow("nvrtc_options", !options.nvrtc_options.empty(), {Language::cuda});
  allow("templates", !options.templates.empty(), {Language::cuda});
  allow("architecture", options.architecture.has_value(), {Language::cuda, Language::ptx, Language::portable});
  allow("constants", !options.constants.empty(), {Language::glsl, Language::spirv});
  for (const Definition& definition : options.definitions) check_definition(operation, definition);
  if (sources.empty()) fail(ErrorKind::value, "{}: there is no code", operation);

  if (options.name.empty()) options.name = sources.front().file();
  if (options.name.empty()) {
    constexpr std::array names{"kernel.cu", "kernel.ptx", "kernel.comp", "kernel.spv", "kernel.h"};
    options.name = names[static_cast<std::size_t>(language)];
  }
  for (const Source& source : sources) {
    const std::string& text = source.text();
    if (source.file().empty() && text.find('.') != std::string::npos &&
        text.find_first_of(std::string_view(" \n({\0", 5)) == std::string::npos) {
      fail(ErrorKind::value, "{}: '{}' is taken for code; name a file with a std::filesystem::path", operation, text);
    }
    // A compiler would stop there. Zeros at the very end are only what tools leave after PTX.
    if (language != Language::spirv && text.find_first_not_of('\0', text.find('\0')) != std::string::npos) {
      fail(ErrorKind::compile, "{}: {} is not text: it has a zero byte", operation, options.name);
    }
  }
  return std::make_shared<detail::ModuleState>(gpu::UserSource{language, std::move(sources), std::move(options)});
}

std::string list_of(const gpu::UserCode& code, std::string KernelSignature::*member) {
  std::string names;
  for (const gpu::KernelLayout& layout : code.layouts) names += (names.empty() ? "" : ", ") + layout.signature.*member;
  return names.empty() ? "none (a template needs an entry in the option 'templates')" : names;
}

}  // namespace

Module Module::from_cuda(const Source& source, const ModuleOptions& options) {
  return Module(make_state("from_cuda", Language::cuda, {source}, options));
}

Module Module::from_ptx(const Source& source, const ModuleOptions& options) {
  return Module(make_state("from_ptx", Language::ptx, {source}, options));
}

Module Module::from_ptx(std::span<const std::string_view> targets, const ModuleOptions& options) {
  return Module(make_state("from_ptx", Language::ptx, {targets.begin(), targets.end()}, options));
}

Module Module::from_glsl(const Source& source, const ModuleOptions& options) {
  return Module(make_state("from_glsl", Language::glsl, {source}, options));
}

Module Module::from_spirv(const Source& source, const ModuleOptions& options) {
  return Module(make_state("from_spirv", Language::spirv, {source}, options));
}

Module Module::from_portable(const Source& source, const ModuleOptions& options) {
  return Module(make_state("from_portable", Language::portable, {source}, options));
}

Kernel Module::kernel(std::string_view name) const {
  std::vector<Kernel> found = kernels();
  std::erase_if(found,
                [&](const Kernel& one) { return one.signature().name != name && one.signature().symbol != name; });
  if (found.size() == 1) return found.front();
  if (found.empty()) {
    fail(ErrorKind::value, "{} has no kernel '{}'; it has: {}", state_->name(), name,
         list_of(state_->code(), &KernelSignature::name));
  }
  fail(ErrorKind::value, "{} has several kernels '{}'; name one by its symbol: {}", state_->name(), name,
       list_of(state_->code(), &KernelSignature::symbol));
}

Kernel Module::kernel() const {
  const gpu::UserCode& code = state_->code();
  if (code.layouts.size() != 1) {
    fail(ErrorKind::value, "{} does not have exactly one kernel; it has: {}", state_->name(),
         list_of(code, &KernelSignature::name));
  }
  return {state_, code.layouts.front().signature};
}

std::vector<Kernel> Module::kernels() const {
  std::vector<Kernel> all;
  for (const gpu::KernelLayout& layout : state_->code().layouts) all.push_back({state_, layout.signature});
  return all;
}

std::string Module::target() const { return state_->code().target; }
std::string Module::warnings() const { return state_->code().warnings; }
std::vector<KernelResources> Module::resources() const { return state_->code().resources(); }

}  // namespace numcore
