#include "backend/gpu/variant.hpp"

#include <algorithm>
#include <cctype>
#include <charconv>
#include <sstream>
#include <vector>

#include "backend/gpu/kernels.hpp"
#include "core/format.hpp"

namespace numcore::gpu {
namespace {

const Kernel* kernel_in(std::string_view file) {
  for (const Kernel* kernel : kernels::portable) {
    if (kernel->file == file) return kernel;
  }
  for (const Kernel* kernel : {&kernels::gemm_tensor_core, &kernels::gemm_cooperative}) {
    if (kernel->file == file) return kernel;
  }
  return nullptr;
}

bool is_setting(std::string_view text) {
  const auto is_word = [](std::string_view word) {
    return !word.empty() &&
           std::ranges::all_of(word, [](unsigned char c) { return std::isalnum(c) != 0 || c == '_' || c == '-'; });
  };
  const std::size_t equals = text.find('=');
  return equals != std::string_view::npos && is_word(text.substr(0, equals)) && is_word(text.substr(equals + 1));
}

/// The value of the setting that starts with `prefix`, if it is there and is a number.
std::optional<std::size_t> number_after(std::string_view prefix, const std::vector<std::string>& settings) {
  for (const std::string& setting : settings) {
    std::size_t number = 0;
    if (setting.starts_with(prefix) &&
        std::from_chars(setting.data() + prefix.size(), setting.data() + setting.size(), number).ec == std::errc()) {
      return number;
    }
  }
  return std::nullopt;
}

ProgramRequest request_of(const Kernel& kernel, std::vector<std::string> settings) {
  std::ranges::sort(settings);
  const std::size_t loops =
      std::min<std::size_t>(number_after("LOOP_LIMIT=", settings).value_or(LOOP_LIMIT), LOOP_LIMIT);
  // A stage of a pipelined product holds a tile of each operand, with 128 bytes to a row.
  const std::size_t stage_bytes =
      128 * (number_after("TILE_M=", settings).value_or(0) + number_after("TILE_N=", settings).value_or(0));
  ProgramRequest request{.file = kernel.file,
                         .key = kernel.file,
                         .definitions = {},
                         .parameter_bytes = kernel.parameter_bytes - (LOOP_LIMIT - loops) * kernel.loop_bytes,
                         .dynamic_shared_bytes = number_after("STAGES=", settings).value_or(0) * stage_bytes};
  for (std::string& setting : settings) {
    request.key += " " + setting;
    setting[setting.find('=')] = ' ';
    request.definitions += format("#define {}\n", setting);
  }
  return request;
}

}  // namespace

Token::Token(DType dtype) {
  static constexpr std::array<const char*, all_dtypes.size()> names{
      "DTYPE_BOOL", "DTYPE_I8",  "DTYPE_I16",  "DTYPE_I32",    "DTYPE_I64",   "DTYPE_U8",
      "DTYPE_U16",  "DTYPE_U32", "DTYPE_U64",  "DTYPE_F16",    "DTYPE_BF16",  "DTYPE_F32",
      "DTYPE_F64",  "DTYPE_C64", "DTYPE_C128", "DTYPE_F8E4M3", "DTYPE_F8E5M2"};
  text = names[static_cast<std::size_t>(dtype)];
}

ProgramRequest Variant::request(Level level) const {
  std::vector<std::string> settings;
  if (level == Level::exact) settings.emplace_back("EXACT=1");
  for (const auto& [name, value, from] : definitions()) {
    if (from > level) continue;
    settings.push_back(value.text != nullptr ? format("{}={}", name, value.text) : format("{}={}", name, value.number));
  }
  return request_of(*kernel_, std::move(settings));
}

std::optional<ProgramRequest> request_named(std::string_view key) {
  std::istringstream words{std::string(key)};
  std::string file;
  words >> file;
  const Kernel* kernel = kernel_in(file);
  if (kernel == nullptr) return std::nullopt;
  std::vector<std::string> settings;
  for (std::string setting; words >> setting; settings.push_back(setting)) {
    if (!is_setting(setting)) fail(ErrorKind::value, "the variant '{}' has '{}' in place of NAME=VALUE", key, setting);
  }
  return request_of(*kernel, std::move(settings));
}

bool suits(const ProgramRequest& request, const Capabilities& device) {
  const auto mentions = [&](std::string_view part) { return request.key.find(part) != std::string::npos; };
  if (request.file == kernels::gemm_cooperative.file) {
    return mentions("DTYPE_BF16") ? device.cooperative_bf16 : device.cooperative_f16;
  }
  if (request.file == kernels::gemm_tensor_core.file) {
    // Two stages are for the GPUs that have no asynchronous copies.
    return device.cuda_architecture > 0 && (device.cuda_architecture < 80) == mentions("STAGES=2");
  }
  return device.has_f64 || !(mentions("DTYPE_F64") || mentions("DTYPE_C128"));
}

bool operator==(const Variant& a, const Variant& b) noexcept {
  return a.kernel_ == b.kernel_ && std::ranges::equal(a.definitions(), b.definitions());
}

}  // namespace numcore::gpu
