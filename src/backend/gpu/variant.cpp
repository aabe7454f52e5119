#include "backend/gpu/variant.hpp"

#include <algorithm>
#include <vector>

#include "backend/gpu/kernels.hpp"
#include "core/format.hpp"

namespace numcore::gpu {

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
  std::ranges::sort(settings);

  const std::size_t unused_loops = level == Level::exact ? LOOP_LIMIT - loops_ : 0;
  ProgramRequest request{.file = kernel_->file,
                         .key = kernel_->file,
                         .definitions = {},
                         .parameter_bytes = kernel_->parameter_bytes - unused_loops * kernel_->loop_bytes,
                         .dynamic_shared_bytes = shared_bytes_};
  for (std::string& setting : settings) {
    request.key += " " + setting;
    setting[setting.find('=')] = ' ';
    request.definitions += format("#define {}\n", setting);
  }
  return request;
}

bool operator==(const Variant& a, const Variant& b) noexcept {
  return a.kernel_ == b.kernel_ && std::ranges::equal(a.definitions(), b.definitions());
}

}  // namespace numcore::gpu
