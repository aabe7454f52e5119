#include "io/safetensors_header.hpp"

#include <nlohmann/json.hpp>
#include <set>

#include "core/format.hpp"

namespace numcore::io {
namespace {

using Json = nlohmann::json;

constexpr std::string_view metadata_name = "__metadata__";

/// Takes the parser's events, so that no tree is built of a header that may be large or deep. Depth 1 is among the
/// names, 2 among one's fields, and 3 in a list.
class HeaderReader final : public nlohmann::json_sax<Json> {
 public:
  explicit HeaderReader(const InputFile& file) : file_(file) {}

  SafetensorsHeader header;

  bool start_object(std::size_t /*size*/) override {
    require(++depth_ <= 2);
    if (depth_ == 2 && !in_metadata()) header.entries.push_back({name_});
    fields_.clear();
    return true;
  }

  bool key(std::string& text) override {
    (depth_ == 1 ? name_ : field_) = text;
    return depth_ == 1 || require(fields_.insert(text).second);
  }

  bool end_object() override {
    if (depth_-- == 1 || in_metadata()) return true;
    for (const char* field : {"dtype", "shape", "data_offsets"}) {
      if (!fields_.contains(field)) file_.refuse(format("the header gives '{}' no {}", name_, field));
    }
    return true;
  }

  bool start_array(std::size_t /*size*/) override {
    numbers_ = {};
    return require(depth_++ == 2 && !in_metadata() && field_ != "dtype");
  }

  bool number_unsigned(std::uint64_t number) override {
    if (depth_ != 3) return other();
    if (numbers_.size() == max_rank) file_.refuse(format("'{}' has more than {} axes", name_, max_rank));
    numbers_.push_back(Int(number));
    return true;
  }

  bool end_array() override {
    --depth_;
    SafetensorsEntry& entry = header.entries.back();
    if (field_ == "shape") entry.shape = numbers_;
    if (field_ != "data_offsets") return true;
    require(numbers_.size() == 2);
    entry.begin = static_cast<std::uint64_t>(numbers_[0]);
    entry.end = static_cast<std::uint64_t>(numbers_[1]);
    return true;
  }

  bool string(std::string& text) override {
    if (depth_ != 2 || !(in_metadata() || field_ == "dtype")) return other();
    (in_metadata() ? header.metadata[field_] : header.entries.back().dtype) = text;
    return true;
  }

  bool null() override { return (depth_ == 1 && in_metadata()) || other(); }
  bool boolean(bool /*value*/) override { return other(); }
  bool number_integer(std::int64_t /*number*/) override { return other(); }
  bool number_float(double /*number*/, const std::string& /*text*/) override { return other(); }
  bool binary(Json::binary_t& /*bytes*/) override { return other(); }

  bool parse_error(std::size_t position, const std::string& /*token*/, const Json::exception& /*error*/) override {
    file_.refuse(format("the header is not valid JSON at its character {}", position));
  }

 private:
  [[nodiscard]] bool in_metadata() const { return name_ == metadata_name; }

  /// A value that means nothing here is passed over in a field that this reader does not know.
  bool other() {
    return require(depth_ >= 2 && !in_metadata() && field_ != "dtype" && field_ != "shape" && field_ != "data_offsets");
  }

  bool require(bool is_sound) {
    if (!is_sound)
      file_.refuse(format("the header is malformed at '{}' of '{}'", field_.substr(0, 100), name_.substr(0, 100)));
    return true;
  }

  const InputFile& file_;
  int depth_ = 0;
  std::string name_;
  std::string field_;
  std::set<std::string> fields_;
  Dims numbers_;
};

}  // namespace

SafetensorsHeader parse_safetensors_header(const InputFile& file, std::string_view text) {
  HeaderReader reader(file);
  Json::sax_parse(text, &reader);
  return std::move(reader.header);
}

std::string safetensors_header_text(const SafetensorsHeader& header) {
  Json whole = Json::object();
  for (const auto& [name, dtype, shape, begin, end] : header.entries) {
    if (name == metadata_name) fail(ErrorKind::value, "save_safetensors: no tensor can be named {}", name);
    whole[name] = {
        {"dtype", dtype}, {"shape", std::vector(shape.begin(), shape.end())}, {"data_offsets", {begin, end}}};
  }
  for (const auto& [key, value] : header.metadata) whole[std::string(metadata_name)][key] = value;
  try {
    return whole.dump();
  } catch (const Json::type_error&) {
    fail(ErrorKind::value, "save_safetensors: names and metadata must be UTF-8");
  }
}

}  // namespace numcore::io
