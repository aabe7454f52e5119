#include "backend/cuda/ptx.hpp"

#include <cxxabi.h>

#include <algorithm>
#include <cctype>
#include <charconv>
#include <cstdlib>
#include <map>
#include <set>
#include <sstream>

#include "backend/gpu/user_text.hpp"
#include "core/arithmetic.hpp"
#include "core/format.hpp"

namespace numcore::cuda {
namespace {

constexpr std::size_t most_parameter_bytes = 32764;

/// "blas::scale<float>" of "void blas::scale<float>(float*, float)".
std::string source_name(const std::string& symbol) {
  if (!symbol.starts_with("_Z")) return symbol;
  const std::unique_ptr<char, void (*)(void*)> demangled(abi::__cxa_demangle(symbol.c_str(), nullptr, nullptr, nullptr),
                                                         std::free);
  if (demangled == nullptr) return symbol;
  std::string_view name = demangled.get();
  if (name.starts_with("void ")) name.remove_prefix(5);
  for (int depth = 0; name.ends_with(')') || (depth > 0 && !name.empty()); name.remove_suffix(1)) {
    depth += name.back() == ')' ? 1 : name.back() == '(' ? -1 : 0;
  }
  return std::string(name);
}

class Reader {
 public:
  Reader(std::string_view name, std::string_view ptx) : name_(name), text_(gpu::without_comments(ptx)), rest_(text_) {
    next();
  }

  PtxSummary read() {
    PtxSummary summary;
    while (!token_.empty()) {
      if (take(".target")) {
        summary.target = read_target();
      } else if (take(".address_size")) {
        if (number() != 64) refuse("its addresses are not of 64 bits");
      } else if (take(".extern")) {
        if (take(".shared")) dynamic_shared_.insert(read_variable().name);
      } else if (take(".entry")) {
        read_entry(summary.entries);
      } else {
        next();
      }
    }
    if (summary.target.number == 0) fail(ErrorKind::compile, "{} is not PTX: it has no .target", name_);
    return summary;
  }

 private:
  struct Variable {
    std::string_view name;
    ParameterKind kind = ParameterKind::bytes;
    std::size_t size = 0;
    std::size_t alignment = 1;
  };

  Architecture read_target() {
    Architecture target{.specific = token_.ends_with('a')};
    if (token_.starts_with("sm_")) std::from_chars(token_.data() + 3, token_.data() + token_.size(), target.number);
    if (target.number <= 0) refuse("the .target is no architecture");
    next();
    return target;
  }

  /// As in ".align 8 .b8 name[24]" or ".u64 .ptr .global .align 4 name".
  Variable read_variable() {
    Variable variable;
    while (token_.starts_with('.')) {
      const std::string_view word = next();
      if (word == ".align") {
        const std::size_t alignment = number();
        if (variable.kind != ParameterKind::pointer) variable.alignment = std::max(variable.alignment, alignment);
      } else if (word.starts_with(".ptr")) {
        variable.kind = ParameterKind::pointer;
        if (word.ends_with(".align")) number();
      } else if (std::size_t width = 0;
                 word.size() > 2 &&
                 std::from_chars(word.data() + 2, word.data() + word.size(), width).ec == std::errc() && width >= 8) {
        variable.size = width / 8;
        variable.alignment = std::max(variable.alignment, variable.size);
        variable.kind = word[1] == 'f'                  ? ParameterKind::real
                        : word[1] == 'b' && width != 64 ? ParameterKind::bytes
                                                        : ParameterKind::integer;
      }
    }
    variable.name = next();
    if (take("[") && token_ != "]") {
      variable.size *= number();
      variable.kind = ParameterKind::bytes;
    }
    take("]");
    return variable;
  }

  void read_entry(std::vector<PtxEntry>& entries) {
    PtxEntry entry;
    gpu::KernelLayout& layout = entry.layout;
    layout.signature.symbol = next();
    layout.signature.name = source_name(layout.signature.symbol);
    std::map<std::string_view, std::size_t> positions;
    if (take("(")) {
      for (; take(".param"); take(",")) {
        const Variable parameter = read_variable();
        const std::size_t offset = round_up(layout.block_bytes, parameter.alignment);
        layout.block_bytes = offset + parameter.size;
        if (parameter.size == 0 || layout.block_bytes > most_parameter_bytes)
          refuse("a parameter has no size, or too large a one");
        positions[parameter.name] = layout.slots.size();
        layout.slots.push_back({offset});
        layout.signature.parameters.push_back({.kind = parameter.kind, .size = parameter.size});
      }
      if (!take(")")) refuse("a parameter list is not closed");
    }
    while (!take("{")) {
      if (token_.empty()) refuse("a kernel has no body");
      const std::string_view word = next();
      if (word == ".pragma")
        while (!token_.empty() && !take(";")) next();
      if (word == ";") return;  // It is only declared here.
      if (word == ".reqntid") layout.signature.block = read_extent();
      if (word == ".maxntid") entry.largest_block = read_extent();
    }
    read_body(layout, positions);
    entries.push_back(std::move(entry));
  }

  /// A parameter is a pointer if the register that it is loaded into goes on to be converted as an address.
  void read_body(gpu::KernelLayout& layout, const std::map<std::string_view, std::size_t>& positions) {
    std::map<std::string_view, std::size_t> loaded;
    for (int depth = 1; depth > 0;) {
      if (token_.empty()) refuse("a kernel's body is not closed");
      const std::string_view word = next();
      depth += word == "{" ? 1 : word == "}" ? -1 : 0;
      layout.uses_dynamic_shared = layout.uses_dynamic_shared || dynamic_shared_.contains(word);
      // The driver gives a cooperative launch its workspace in this register.
      layout.waits_for_grid = layout.waits_for_grid || word == "%envreg2";
      if (word == "ld.param.u64" || word == "ld.param.b64") {
        const std::string_view target = next();
        if (take(",") && take("[") && positions.contains(token_)) loaded[target] = positions.at(token_);
      } else if (word == "cvta.to.global.u64") {
        const std::string_view target = next();
        if (take(",") && loaded.contains(token_)) {
          KernelParameter& parameter = layout.signature.parameters[loaded.at(token_)];
          if (parameter.kind == ParameterKind::integer) parameter.kind = ParameterKind::pointer;
        }
        loaded.erase(target);
      } else if (word.find('.') != std::string_view::npos) {
        loaded.erase(token_);  // An instruction writes its first operand.
      }
    }
  }

  Extent read_extent() {
    Extent extent = number();
    if (take(",")) extent.y = static_cast<std::int64_t>(number());
    if (take(",")) extent.z = static_cast<std::int64_t>(number());
    return extent;
  }

  std::size_t number() {
    std::uint32_t value = 0;
    const bool is_hexadecimal = token_.starts_with("0x");
    if (std::from_chars(token_.data() + (is_hexadecimal ? 2 : 0), token_.data() + token_.size(), value,
                        is_hexadecimal ? 16 : 10)
            .ec != std::errc()) {
      refuse("a number is missing");
    }
    next();
    return value;
  }

  /// Returns the current token, and moves on. A token is a word, a string or one other character; empty at the end.
  std::string_view next() {
    const auto is_in_word = [](char c) {
      return std::isalnum(static_cast<unsigned char>(c)) != 0 || c == '_' || c == '.' || c == '$' || c == '%';
    };
    rest_.remove_prefix(std::min(rest_.find_first_not_of(" \t\r\n"), rest_.size()));
    auto length = static_cast<std::size_t>(std::ranges::find_if_not(rest_, is_in_word) - rest_.begin());
    if (rest_.starts_with('"')) length = std::min(rest_.find('"', 1), rest_.size() - 1) + 1;
    const std::string_view passed = std::exchange(token_, rest_.substr(0, std::max<std::size_t>(length, 1)));
    rest_.remove_prefix(token_.size());
    return passed;
  }

  bool take(std::string_view token) {
    if (token_ != token) return false;
    next();
    return true;
  }

  [[noreturn]] void refuse(const char* problem) const {
    fail(ErrorKind::compile, "{}({}): {}", name_, std::count(text_.data(), token_.data(), '\n') + 1, problem);
  }

  std::string_view name_;
  std::string text_;
  std::string_view rest_;
  std::string_view token_;
  std::set<std::string_view> dynamic_shared_;
};

/// The sum of the numbers as in "12 registers", for " registers".
std::size_t number_before(std::string_view text, std::string_view words) {
  std::size_t total = 0;
  for (std::size_t end = 0; (end = text.find(words, end + 1)) != std::string_view::npos;) {
    std::size_t value = 0;
    std::from_chars(text.data() + (text.rfind(' ', end - 1) + 1), text.data() + end, value);
    total += value;
  }
  return total;
}

}  // namespace

PtxSummary summarise_ptx(std::string_view name, std::string_view ptx) { return Reader(name, ptx).read(); }

std::vector<KernelResources> read_resources(std::string_view report, std::span<const gpu::KernelLayout> layouts) {
  constexpr std::string_view heading = "Compiling entry function '";
  std::vector<KernelResources> found;
  for (const gpu::KernelLayout& layout : layouts) {
    KernelResources& resources = found.emplace_back(KernelResources{.kernel = layout.signature.name});
    const std::size_t start = report.find(format("{}{}'", heading, layout.signature.symbol));
    if (start == std::string_view::npos) continue;
    // It goes on with the functions that the kernel calls, whose spills are the kernel's too.
    std::string_view section = report.substr(start, report.find(heading, start + 1) - start);
    section = section.substr(0, section.find("\ninfo "));  // nvJitLink's own summary repeats some figures.
    resources.shared_bytes = number_before(section, " bytes smem");
    resources.registers = static_cast<int>(number_before(section, " registers"));
    resources.stack_bytes = number_before(section, " bytes stack frame");
    resources.spill_store_bytes = number_before(section, " bytes spill stores");
    resources.spill_load_bytes = number_before(section, " bytes spill loads");
  }
  return found;
}

std::string without_report(std::string_view log) {
  std::string kept;
  std::istringstream lines{std::string(log)};
  for (std::string line; std::getline(lines, line);) {
    if (!line.empty() && !line.starts_with("ptxas info") && line.find(" bytes stack frame, ") == std::string::npos)
      (kept += line) += '\n';
  }
  return kept;
}

}  // namespace numcore::cuda
