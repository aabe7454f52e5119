#include "kernel/arguments.hpp"

#include <algorithm>
#include <bit>

#include "expression/lexer.hpp"
#include "expression/parser.hpp"
#include "files.hpp"
#include "numcore/create.hpp"

namespace numcore::tool::kernel {
namespace {

/// The expression that "f32[3, n]" stands for; any other word itself.
std::string expand_random(const std::string& word) {
  const std::string name = word.substr(0, word.find('['));
  const auto* dtype = std::ranges::find(all_dtypes, name, [](DType one) { return to_string(one); });
  if (dtype == all_dtypes.end() || !word.ends_with(']')) return word;
  const std::string shape = word.substr(name.size());
  const std::string normal = text("random.normal(g, ", shape, size_of(*dtype) >= 8 ? ", dtype='f64')" : ")");
  const std::string drawn = is_complex(*dtype) ? text("complex(", normal, ", ", normal, ")")
                            : is_float(*dtype)
                                ? normal
                                : text("random.integers(g, ", shape, ", 0, ", *dtype == bool_ ? 2 : 100, ")");
  return text("astype(", drawn, ", '", name, "')");
}

Argument named(const std::string& label) {
  const std::size_t colon = label.find(':');
  const std::string use = colon == std::string::npos ? "in" : label.substr(0, colon);
  const std::string name = label.substr(colon + 1);
  if ((use != "in" && use != "out" && use != "inout") || !is_identifier(name)) {
    fail(ErrorKind::syntax, "'", label, "' should be a name, after in:, out:, inout: or nothing");
  }
  return {name, use == "in" ? TensorUse::read : use == "out" ? TensorUse::write : TensorUse::read_and_write, {}};
}

}  // namespace

Value read_value(const std::string& word, const Variables& variables) {
  const DeviceScope on{Device()};
  Value value = names_file(word) ? load_named(word) : parse(expand_random(word), variables).run();
  if (value.get_if<List>() != nullptr) value = registry::call("tensor", {value});
  if (value.get_if<Tensor>() != nullptr || value.get_if<Scalar>() != nullptr) return value;
  fail(ErrorKind::value, "'", word, "' gives ", describe(value), ", which is neither a tensor nor a number");
}

Arguments read_arguments(const Request& request) {
  Arguments arguments{.list = {}, .variables = {{"g", random::Generator(request.seed)}}};
  std::vector<std::string> words;
  for (const std::string& word : request.arguments) {
    const auto [label, value] = split_assignment(word);
    const Argument argument = named(label);
    if (std::ranges::count(arguments.list, argument.name, &Argument::name) > 0 || argument.name == "g") {
      fail(ErrorKind::syntax, "the name '", argument.name, "' is taken");
    }
    arguments.list.push_back(argument);
    words.push_back(value);
  }
  // Each round reads those whose names are known by then.
  for (std::size_t known = 0; arguments.variables.size() <= words.size();) {
    const bool is_stuck = std::exchange(known, arguments.variables.size()) == arguments.variables.size();
    for (std::size_t i = 0; i < words.size(); ++i) {
      Argument& argument = arguments.list[i];
      try {
        if (argument.value.is_none())
          arguments.variables[argument.name] = argument.value = read_value(words[i], arguments.variables);
      } catch (const Error& error) {
        if (is_stuck || error.kind() != ErrorKind::value) fail(error.kind(), argument.name, ": ", error.what());
      }
    }
  }
  return arguments;
}

KernelArgument plain_argument(const std::string& name, const Scalar& number, const KernelParameter& parameter) {
  const std::size_t size = parameter.size;
  const bool is_real = is_float(number.dtype());
  const bool fits = parameter.kind == ParameterKind::real || (parameter.kind == ParameterKind::integer && !is_real);
  if (!fits || size > 8 || !std::has_single_bit(size) || is_complex(number.dtype())) {
    fail(ErrorKind::dtype, name, ": the kernel's parameter does not take the number ", to_string(number),
         parameter.kind == ParameterKind::bytes
             ? text("; give its ", size, " bytes as a tensor, such as tensor([1, 2], 'f32')")
             : "");
  }
  // Compiled code does not tell a signed integer from an unsigned one, so either range will do.
  const auto* integer = std::get_if<std::int64_t>(&number.value());
  constexpr std::array<std::array<DType, 4>, 3> by_size{
      {{f16, f16, f32, f64}, {i8, i16, i32, i64}, {u8, u16, u32, u64}}};
  const std::size_t row = is_real || parameter.kind == ParameterKind::real ? 0
                          : integer != nullptr && *integer < 0             ? 1
                                                                           : 2;
  const DType dtype = by_size[row][static_cast<std::size_t>(std::countr_zero(size))];
  std::vector<std::byte> bytes(size_of(dtype));
  try {
    full({}, number, {.dtype = dtype, .device = Device()}).copy_to(bytes, dtype);
  } catch (const Error& error) {
    fail(error.kind(), name, ": ", error.what());
  }
  return {bytes, parameter.kind};
}

}  // namespace numcore::tool::kernel
