#include "backend/gpu/user_text.hpp"

#include <algorithm>
#include <cctype>
#include <filesystem>
#include <set>
#include <sstream>

#include "backend/gpu/embedded.hpp"
#include "core/format.hpp"

namespace numcore::gpu {
namespace {

namespace fs = std::filesystem;

bool is_space(char c) { return std::isspace(static_cast<unsigned char>(c)) != 0; }
bool continues_name(char c) { return std::isalnum(static_cast<unsigned char>(c)) != 0 || c == '_'; }

std::string without_spaces(std::string text) {
  std::erase_if(text, is_space);
  return text;
}

/// What a line, free of comments, includes: an empty name if a macro gives it.
std::optional<std::string> included_name(const std::string& line) {
  if (!without_spaces(line).starts_with("#include")) return std::nullopt;
  const std::size_t open = line.find_first_of("\"<");
  if (open == std::string::npos) return "";
  return line.substr(open + 1, line.find_first_of("\">", open + 1) - open - 1);
}

}  // namespace

std::string without_comments(std::string_view text) {
  std::string kept(text);
  for (std::size_t at = 0; at < text.size();) {
    const std::string_view rest = text.substr(at);
    std::size_t length = 1;
    if (rest.starts_with("//") || rest.starts_with("/*")) {
      const bool is_block = rest[1] == '*';
      const std::size_t end = is_block ? rest.find("*/", 2) : rest.find('\n');
      if (is_block && end == std::string_view::npos) break;  // The compiler will say so.
      length = std::min(end, rest.size()) + (is_block ? 2 : 0);
      std::ranges::replace_if(
          std::span(kept).subspan(at, length), [](char c) { return c != '\n'; }, ' ');
    } else if (rest[0] == '"') {
      length = std::min(rest.find_first_of("\"\n", 1), rest.size() - 1) + 1;
    }
    at += length;
  }
  return kept;
}

std::string define_lines(const ModuleOptions& options) {
  std::string lines;
  for (const auto& [name, value] : options.definitions) lines += format("#define {} {}\n", name, value);
  return lines;
}

std::string line_marker(std::size_t line, std::string_view file) {
  std::string name(file);
  std::ranges::replace_if(
      name, [](char c) { return c == '"' || c == '\\' || c == '\n'; }, '_');
  return format("#line {} \"{}\"\n", line, name);
}

std::string math_header_text() {
  return "#ifndef NUMCORE_MATH\n#define NUMCORE_MATH\n" + expanded_source("math/math.h") + "#endif\n";
}

std::vector<fs::path> search_folders(const UserSource& source) {
  const fs::path beside = source.sources.front().file().parent_path();
  std::vector<fs::path> folders{beside.empty() ? "." : beside};
  folders.insert(folders.end(), source.options.include_folders.begin(), source.options.include_folders.end());
  return folders;
}

std::vector<fs::path> files_named(const std::string& name, const fs::path& includer, const UserSource& source) {
  std::vector<fs::path> found{includer.parent_path() / name};
  for (const fs::path& folder : search_folders(source)) found.push_back(folder / name);
  std::erase_if(found, [](const fs::path& file) {
    std::error_code error;
    return !fs::is_regular_file(file, error);
  });
  return found;
}

Survey::Survey(const UserSource& source) {
  std::set<fs::path> seen;
  for (std::vector<Source> waiting{source.sources.front()}; !waiting.empty();) {
    const Source file = std::move(waiting.back());
    waiting.pop_back();
    const std::string text = without_comments(file.text());
    (code += text) += '\n';
    if (key) *key += format("{} {}\n", file.file().string(), file.text().size()) + file.text();
    if (text.find("__has_include") != std::string::npos) key.reset();

    std::istringstream lines(text);
    for (std::string line; std::getline(lines, line);) {
      const auto name = included_name(line);
      if (!name || *name == math_header) continue;
      const std::vector<fs::path> found = files_named(*name, file.file(), source);
      // Between angle brackets, one that is not the user's is the toolkit's.
      if (found.empty() && line.find('<') == std::string::npos) key.reset();
      for (const fs::path& path : found) {
        std::error_code error;
        if (seen.insert(fs::weakly_canonical(path, error)).second) waiting.emplace_back(path);
      }
    }
  }
}

std::vector<std::string> portable_parameters(const UserSource& source, std::string_view text) {
  const auto refuse = [&](const char* problem) {
    fail(ErrorKind::compile, "{}: {}; declare the parameters once, as in PARAMS(u64 x; f32 scale;)",
         source.options.name, problem);
  };
  std::vector<std::string_view> lists;
  for (std::size_t at = 0; (at = text.find("PARAMS", at)) != std::string_view::npos; ++at) {
    const std::size_t open = text.find_first_not_of(" \t\r\n", at + 6);
    if ((at > 0 && continues_name(text[at - 1])) || open == std::string_view::npos || text[open] != '(') continue;
    lists.push_back(text.substr(open + 1, text.find(')', open) - open - 1));
  }
  if (lists.size() != 1) refuse(lists.empty() ? "there is no PARAMS" : "there are several PARAMS");
  if (lists[0].find_first_of("[,(#") != std::string_view::npos) refuse("a field of PARAMS is not a type and a name");

  std::vector<std::string> names;
  std::istringstream fields{std::string(lists[0])};
  for (std::string field; std::getline(fields, field, ';');) {
    std::istringstream words(field);
    std::string name;
    for (std::string word; words >> word; name = word) {
      if (word == "bool") refuse("a bool has different sizes on CUDA and Vulkan, so use an i32");
    }
    if (!name.empty()) names.push_back(name);
  }
  if (names.empty()) refuse("PARAMS is empty");
  return names;
}

void finish_portable_layout(KernelLayout& layout, std::string_view text) {
  layout.signature.name = layout.signature.symbol = "main";
  const std::string packed = without_spaces(std::string(text));
  for (std::size_t at = 0; (at = packed.find("AT(", at)) != std::string::npos; ++at) {
    const std::string_view address = std::string_view(packed).substr(packed.find_first_of(",)", at) + 1);
    for (KernelParameter& parameter : layout.signature.parameters) {
      if (parameter.size == 8 && address.starts_with("p." + parameter.name + ","))
        parameter.kind = ParameterKind::pointer;
    }
  }
}

}  // namespace numcore::gpu
