#include "custom/builtins.hpp"

#include <algorithm>
#include <utility>
#include <vector>

#include "core/format.hpp"
#include "numcore/elementwise.hpp"
#include "ops/map.hpp"

namespace numcore::custom {
namespace {

using Arguments = std::span<const Operand>;

Tensor select(Arguments x) {
  return where(x[0].tensor()->dtype() == bool_ ? *x[0].tensor() : cast(x[0], bool_), x[1], x[2]);
}

template <std::size_t... Index>
void add_casts(std::vector<Builtin>& table, std::index_sequence<Index...> /*dtypes*/) {
  (table.push_back(
       {to_string(all_dtypes[Index]), 1, false, [](Arguments x) { return cast(x[0], all_dtypes[Index]); }, true}),
   ...);
}

std::vector<Builtin> make_table() {
#define BUILTIN_1(name) Builtin{#name, 1, true, [](Arguments x) { return numcore::name(*x[0].tensor()); }},
#define BUILTIN_2(name) Builtin{#name, 2, false, [](Arguments x) { return numcore::name(x[0], x[1]); }},
#define BUILTIN_3(name) Builtin{#name, 3, false, [](Arguments x) { return numcore::name(x[0], x[1], x[2]); }},
#define PLAIN(name, arity, types, result) BUILTIN_##arity(name)
#define CUSTOM(name, arity, types, result)
#define INNER(name, arity, types, result)
  // clang-format off
  std::vector<Builtin> table{
#include "math/functions.def"
      BUILTIN_1(bitwise_invert) BUILTIN_2(pow) BUILTIN_2(complex) BUILTIN_2(equal) BUILTIN_2(not_equal)
      BUILTIN_2(less) BUILTIN_2(less_equal) BUILTIN_2(greater) BUILTIN_2(greater_equal)
      Builtin{"where", 3, true, select},
      Builtin{"clip", 3, true, [](Arguments x) { return clip(*x[0].tensor(), x[1], x[2]); }},
      Builtin{"max", 2, false, [](Arguments x) { return maximum(x[0], x[1]); }},
      Builtin{"min", 2, false, [](Arguments x) { return minimum(x[0], x[1]); }}};
  // clang-format on
  add_casts(table, std::make_index_sequence<all_dtypes.size()>());
  return table;
}

}  // namespace

const Builtin* find_builtin(std::string_view name) {
  static const auto* const table = new std::vector<Builtin>(make_table());
  const auto found = std::ranges::find(*table, name, &Builtin::name);
  return found != table->end() ? &*found : nullptr;
}

Tensor cast(const Operand& x, DType dtype) {
  const DType source = x.tensor() != nullptr ? x.tensor()->dtype() : dtype;
  if (is_complex(source) && !is_complex(dtype) && dtype != bool_) {
    fail(ErrorKind::dtype, "converting {} to {} would drop the imaginary part", source, dtype);
  }
  return map("astype", Function::identity, {source, dtype}, {&x});
}

}  // namespace numcore::custom
