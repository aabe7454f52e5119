// The parsers of expressions, names and declarations.

#include <algorithm>
#include <array>
#include <cctype>

#include "expression/parser.hpp"
#include "expression/sample_calls.hpp"
#include "numcore/numcore.hpp"
#include "targets.hpp"

namespace numcore::fuzz {
namespace {

using Seeds = std::vector<std::string>;

Seeds expression_seeds() {
  Seeds seeds{"a, b = split(X, 2); -a[..., ::-1] @ transpose(b) <= 1_000 / 2.5e-3 ** 2",
              "y = sum(sin(X))\ngrad(y, X)[None, 1:]", "pad(X, [[1, 2]], mode='edge'), (2j, True, -inf)"};
  for (const registry::Operation& operation : registry::operations()) {
    if (const auto call = tool::sample_call(operation)) seeds.push_back(call->expression);
  }
  return seeds;
}

/// Whether it names no file, and has too few digits and products to ask for a large tensor.
bool is_modest(const std::string& source) {
  const auto is_digit = [](unsigned char letter) { return std::isdigit(letter) != 0; };
  const auto continues_number = [&](char a, char b) { return is_digit(a) && (is_digit(b) || b == '_'); };
  return source.size() < 160 && source.find("io.") == std::string::npos && source.find("**") == std::string::npos &&
         std::ranges::count_if(source, is_digit) <= 6 && std::ranges::count(source, '*') <= 1 &&
         std::ranges::adjacent_find(source, continues_number) == source.end();
}

void run_expression(const std::string& source) {
  tool::Program program = tool::parse(source, tool::sample_variables(eye(4)));
  if (is_modest(source)) static_cast<void>(program.run());
}

Seeds formula_seeds() {
  return {"d = abs(a - n); d <= 1.5e0 ? 0.5 * d * d : max(a, pi) % 2",
          "(~n << 3 ^ 0xFF | n >> 1 & 7) != -i8(a) && !true", "u64(n) * 0x9E3779B97F4A7C15 + (1 << 62) / -3"};
}

void run_formula(const std::string& source) {
  static_cast<void>(ElementwiseFunction({"a", "n"}, source)(arange(-1.0, 2.0), arange(3)));
}

Seeds einsum_seeds() { return {"ij,jk->ik", "...ii, ...j -> j...", "ab,Bc,cb", "ii", "abc,cd,de->ea"}; }

/// Each operand has an axis of extent 2 for each of its letters, and one for its dots.
void run_einsum(const std::string& spec) {
  const std::string terms = spec.substr(0, spec.find('-')) + ',';
  Tensors operands;
  int rank = 0;
  int axes = 0;
  for (std::size_t i = 0; i < terms.size(); ++i) {
    if (terms[i] == ',') operands.push_back(ones(Dims::filled(std::exchange(rank, 0), axes < 14 ? 2 : 1)));
    const bool is_axis = std::isalpha(static_cast<unsigned char>(terms[i])) != 0 || terms.compare(i, 3, "...") == 0;
    rank += is_axis ? 1 : 0;
    axes += is_axis ? 1 : 0;
  }
  // Every term of every sum is 1.
  const Tensor result = einsum(spec, operands);
  if (max(result).item<double>() != min(result).item<double>()) throw std::logic_error("the sums differ");
}

Seeds name_seeds() { return {"cpu", "cuda:1", "vulkan:0", "f8e4m3", "sm_80;sm_90a, sm_100"}; }

/// A name that is accepted must be written as one that means the same.
void read_name(const std::string& name) {
  const auto check = [](const auto& parse, const auto& write, const std::string& text) {
    const auto value = attempt([&] { return parse(text); });
    if (value && parse(write(value.value())) != value.value()) throw std::logic_error("a name does not come back");
  };
  const auto write = [](auto value) { return std::string(to_string(value)); };
  if (name != "auto") check([](const std::string& text) { return Device(text); }, write, name);
  check(parse_dtype, write, name);
  const auto write_all = [&](const std::vector<CudaArchitecture>& list) {
    std::string text;
    for (const CudaArchitecture architecture : list) text += write(architecture) + ';';
    return text;
  };
  check(parse_cuda_architectures, write_all, name);
}

Seeds ptx_seeds() {
  return {
      ".version 8.0\n.target sm_80\n.address_size 64\n// a comment\n.visible .entry _Z5scalePfi(\n"
      ".param .u64 .ptr .align 4 x, .param .f32 a, .param .align 8 .b8 block[24])\n.maxntid 256, 1, 1\n.reqntid 32\n"
      "{ /* } */ .shared .align 4 .b8 tile[128]; ret; }\n"};
}

/// The few words of a shader with a workgroup size, a specialisation constant and push constants.
Seeds spirv_seeds() {
  constexpr std::uint32_t main = 0x6E69616D;
  // clang-format off
  constexpr std::uint32_t words[]{
      0x07230203, 0x10000, 0, 12, 0,  // The header
      0x20011, 1, 0x3000E, 0, 1,  // Capability, MemoryModel
      0x5000F, 5, 1, main, 0,  // EntryPoint
      0x60010, 1, 17, 8, 1, 1,  // ExecutionMode
      0x40047, 6, 1, 0, 0x30047, 7, 2,  // Decorate
      0x50048, 7, 0, 35, 0,  // MemberDecorate
      0x20013, 2, 0x30021, 3, 2, 0x40015, 5, 32, 0,  // TypeVoid, TypeFunction, TypeInt
      0x40032, 5, 6, 4, 0x3001E, 7, 5,  // SpecConstant, TypeStruct
      0x40020, 8, 9, 7, 0x4003B, 8, 9, 9,  // TypePointer, Variable
      0x50036, 2, 1, 0, 3, 0x200F8, 4, 0x100FD, 0x10038};  // The function
  // clang-format on
  return {std::string(reinterpret_cast<const char*>(words), sizeof(words))};
}

constexpr std::array targets{
    Target{"expression", expression_seeds, run_expression},
    Target{"formula", formula_seeds, run_formula},
    Target{"einsum", einsum_seeds, run_einsum},
    Target{"names", name_seeds, read_name},
    Target{"ptx", ptx_seeds, [](const std::string& ptx) { static_cast<void>(Module::from_ptx(ptx).kernels()); }},
    Target{"spirv", spirv_seeds,
           [](const std::string& code) { static_cast<void>(Module::from_spirv(code).kernels()); }},
};

}  // namespace

std::span<const Target> text_targets() { return targets; }

}  // namespace numcore::fuzz
