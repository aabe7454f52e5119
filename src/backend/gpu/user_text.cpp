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

constexpr std::size_t largest_expansion = std::size_t{64} << 20;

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

/// The files of that name beside `includer` and in the folders, the one that counts first.
std::vector<fs::path> files_named(const std::string& name, const fs::path& includer, const CompileOptions& options) {
  std::vector<fs::path> found{includer.parent_path() / name};
  for (const fs::path& folder : options.include_folders) found.push_back(folder / name);
  std::erase_if(found, [](const fs::path& file) {
    std::error_code error;
    return !fs::is_regular_file(file, error);
  });
  return found;
}

fs::path identity_of(const fs::path& file) {
  std::error_code error;
  return fs::weakly_canonical(file, error);
}

class Expansion {
 public:
  explicit Expansion(const UserSource& source) : source_(source) { add(source.sources.front(), source.options.name); }

  std::string text;

 private:
  void add(const Source& file, const std::string& name) {
    if (text.size() > largest_expansion)
      fail(ErrorKind::compile, "{} includes more than {}", source_.options.name, format_bytes(largest_expansion));
    text += line_marker(1, name);
    std::istringstream lines(without_comments(file.text()));
    std::size_t number = 0;
    for (std::string line; std::getline(lines, line);) {
      ++number;
      if (const auto included = included_name(line)) {
        include(*included, file.file());
        text += line_marker(number + 1, name);
      } else if (without_spaces(line) == "#pragmaonce") {
        once_.insert(identity_of(file.file()));
        text += '\n';
      } else {
        (text += line) += '\n';
      }
    }
  }

  void include(const std::string& name, const fs::path& includer) {
    if (source_.language == Language::portable && name == "numcore/math.h") {
      text += "#ifndef NUMCORE_MATH\n#define NUMCORE_MATH\n" + expanded_source("math/math.h") + "#endif\n";
      return;
    }
    const std::vector<fs::path> found = files_named(name, includer, source_.options);
    if (found.empty()) {
      // The compiler knows whether this line is inside an #if that drops it.
      text += format("#error cannot find the included file \"{}\"\n", name);
      return;
    }
    // A file that comes to include itself has a guard, which would drop it.
    const fs::path identity = identity_of(found.front());
    if (once_.contains(identity) || !open_.insert(identity).second) return;
    add(Source(found.front()), found.front());
    open_.erase(identity);
  }

  const UserSource& source_;
  std::set<fs::path> once_;
  std::set<fs::path> open_;
};

}  // namespace

std::string without_comments(std::string_view text) {
  if (text.starts_with("\xEF\xBB\xBF")) text.remove_prefix(3);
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

std::string define_lines(const CompileOptions& options) {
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

std::string with_includes(const UserSource& source) { return Expansion(source).text; }

std::optional<std::string> included_content(const UserSource& source) {
  std::string content;
  std::set<fs::path> seen;
  for (std::vector<Source> waiting{source.sources.front()}; !waiting.empty();) {
    const Source file = std::move(waiting.back());
    waiting.pop_back();
    std::istringstream lines(without_comments(file.text()));
    for (std::string line; std::getline(lines, line);) {
      const auto name = included_name(line);
      if (!name) continue;
      if (name->empty()) return std::nullopt;
      for (const fs::path& found : files_named(*name, file.file(), source.options)) {
        if (!seen.insert(identity_of(found)).second) continue;
        const Source& included = waiting.emplace_back(found);
        content += format("{} {}\n", found.string(), included.text().size()) + included.text();
      }
    }
  }
  return content;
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
    for (std::string word; words >> word;) name = word;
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
