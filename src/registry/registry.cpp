// The table of operations, and looking one up.

#include "numcore/registry.hpp"

#include <algorithm>
#include <numeric>

#include "core/format.hpp"
#include "core/immortal.hpp"
#include "registry/family.hpp"

namespace numcore::registry {
namespace {

struct Table {
  Table() {
    add_elementwise({"elementwise", definitions});
    add_shape({"shape", definitions});
    add_reduce({"reduce", definitions});
    add_matmul({"matmul", definitions});
    add_index({"index", definitions});
    add_nn({"nn", definitions});
    add_layers({"nn", definitions});
    add_random({"random", definitions});
    add_special({"special", definitions});
    add_statistics({"stats", definitions});
    add_fft({"fft", definitions});
    add_linalg({"linalg", definitions});
    add_sparse({"sparse", definitions});
    add_lowbit({"lowbit", definitions});
    add_gradients({"grad", definitions});
    add_io({"io", definitions});
    for (const Operation::Definition& definition : definitions) handles.emplace_back(definition);
  }

  std::vector<Operation::Definition> definitions;
  std::vector<Operation> handles;
};

/// How many characters must be added, dropped or changed to turn `a` into `b`.
std::size_t edit_distance(std::string_view a, std::string_view b) {
  std::vector<std::size_t> row(b.size() + 1);
  std::iota(row.begin(), row.end(), 0);
  for (const char letter : a) {
    std::size_t diagonal = row[0]++;
    for (std::size_t j = 1; j < row.size(); ++j) {
      const std::size_t changed = diagonal + (letter == b[j - 1] ? 0 : 1);
      diagonal = std::exchange(row[j], std::min({changed, row[j] + 1, row[j - 1] + 1}));
    }
  }
  return row.back();
}

[[noreturn]] void fail_unknown(std::string_view name) {
  // A name that lacks only its namespace is the likeliest slip of all.
  const auto distance = [&](const Operation& operation) {
    return operation.name().ends_with(format(".{}", name)) ? 0 : edit_distance(name, operation.name());
  };
  const Operation nearest = std::ranges::min(operations(), {}, distance);
  const bool close = distance(nearest) <= (name.size() + 2) / 4;
  fail(ErrorKind::value, "there is no operation '{}'; {}", name,
       close ? format("did you mean {}?", nearest.name()) : "`numcore ops` lists them all");
}

}  // namespace

void Family::define(std::string_view signature, std::string_view host_step, std::function<Value(Arguments&)> run) {
  definitions_.push_back({parse_signature(signature), name_, host_step, std::move(run)});
}

std::string_view Operation::name() const noexcept { return definition_->signature.name; }
std::string_view Operation::family() const noexcept { return definition_->family; }
std::string_view Operation::signature() const noexcept { return definition_->signature.text; }
std::string_view Operation::host_step() const noexcept { return definition_->host_step; }

std::span<const Operation> operations() { return immortal<Table>().handles; }

Operation find(std::string_view name) {
  const std::span all = operations();
  const auto found = std::ranges::find(all, name, &Operation::name);
  if (found == all.end()) fail_unknown(name);
  return *found;
}

}  // namespace numcore::registry
