#include "backend/gpu/variant.hpp"

#include <algorithm>
#include <cctype>
#include <charconv>
#include <sstream>
#include <utility>

#include "backend/gpu/kernels.hpp"
#include "core/format.hpp"

namespace numcore::gpu {
namespace {

constinit const KernelFamily* last_family = nullptr;

const KernelFamily portable_family(kernels::portable);
constexpr std::array matrix_unit_kernels{&kernels::gemm_tensor_core, &kernels::gemm_cooperative};
const KernelFamily matrix_unit_family(matrix_unit_kernels);
const KernelFamily generated_family(kernels::generated);

bool is_setting(std::string_view text) {
  const auto is_word = [](std::string_view word) {
    constexpr std::string_view marks = "_-(),;";
    return !word.empty() && std::ranges::all_of(word, [&](char c) {
      return std::isalnum(static_cast<unsigned char>(c)) != 0 || marks.find(c) != std::string_view::npos;
    });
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

std::size_t parameter_bytes_of(const Kernel& kernel, const std::vector<std::string>& settings) {
  if (std::ranges::find(kernels::generated, &kernel) != kernels::generated.end()) {
    // After the kernel's own members come the addresses, then loops of an extent and as many strides, then constants.
    const auto count = [&](std::string_view prefix) { return number_after(prefix, settings).value_or(0); };
    const std::size_t operands = count("OPERANDS=");
    return kernel.parameter_bytes +
           sizeof(std::uint64_t) * (operands + (1 + operands) * count("RANK=") + count("CONSTANT_WORDS="));
  }
  const std::size_t loops =
      std::min<std::size_t>(number_after("LOOP_LIMIT=", settings).value_or(LOOP_LIMIT), LOOP_LIMIT);
  return kernel.parameter_bytes - (LOOP_LIMIT - loops) * kernel.loop_bytes;
}

ProgramRequest request_of(const Kernel& kernel, std::vector<std::string> settings) {
  std::ranges::sort(settings);
  ProgramRequest request{.file = kernel.file,
                         .key = kernel.file,
                         .definitions = {},
                         .parameter_bytes = parameter_bytes_of(kernel, settings),
                         .dynamic_shared_bytes = number_after("SHARED_BYTES=", settings).value_or(0)};
  for (std::string& setting : settings) {
    request.key += " " + setting;
    setting[setting.find('=')] = ' ';
    request.definitions += format("#define {}\n", setting);
  }
  return request;
}

}  // namespace

KernelFamily::KernelFamily(std::span<const Kernel* const> kernels) noexcept
    : kernels_(kernels), earlier_(std::exchange(last_family, this)) {}

std::vector<const Kernel*> KernelFamily::all() {
  std::vector<const Kernel*> all;
  for (const KernelFamily* family = last_family; family != nullptr; family = family->earlier_) {
    all.insert(all.end(), family->kernels_.begin(), family->kernels_.end());
  }
  std::ranges::stable_sort(
      all, {}, [](const Kernel* kernel) { return std::pair(kernel->primitive, std::string_view(kernel->file)); });
  return all;
}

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
  const std::vector<const Kernel*> known = KernelFamily::all();
  const auto kernel = std::ranges::find(known, file, &Kernel::file);
  if (kernel == known.end()) return std::nullopt;
  std::vector<std::string> settings;
  for (std::string setting; words >> setting; settings.push_back(setting)) {
    if (!is_setting(setting)) fail(ErrorKind::value, "the variant '{}' has '{}' in place of NAME=VALUE", key, setting);
  }
  return request_of(**kernel, std::move(settings));
}

bool suits(const ProgramRequest& request, const Capabilities& device) {
  const auto mentions = [&](std::string_view part) { return request.key.find(part) != std::string::npos; };
  if (request.file.starts_with("vulkan/")) {
    return mentions("DTYPE_BF16") ? device.cooperative_bf16 : device.cooperative_f16;
  }
  if (request.file.starts_with("hopper/")) return device.hopper_multiprocessors > 0;
  if (request.file.starts_with("cuda/")) {
    // Two stages are for the GPUs that have no asynchronous copies. Those have no bf16, and little shared memory.
    const bool is_old = device.cuda_architecture < 80;
    if (device.cuda_architecture == 0 || (is_old && (mentions("DTYPE_BF16") || request.dynamic_shared_bytes > 65536)))
      return false;
    return !mentions("STAGES=") || is_old == mentions("STAGES=2");
  }
  return device.has_f64 || !(mentions("DTYPE_F64") || mentions("DTYPE_C128"));
}

bool operator==(const Variant& a, const Variant& b) noexcept {
  return a.kernel_ == b.kernel_ && std::ranges::equal(a.definitions(), b.definitions());
}

}  // namespace numcore::gpu
