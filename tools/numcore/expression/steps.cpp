#include "expression/steps.hpp"

#include <algorithm>
#include <optional>
#include <string>

#include "text.hpp"

namespace numcore::tool {
namespace {

/// Copying and destroying a list recurse, and `a = [a]; a = [a]; ...` would otherwise nest them without end.
constexpr int deepest_list = 2 * max_rank;
/// A list holds copies, so `a = [a, a]; a = [a, a]; ...` would otherwise double it until memory ran out.
constexpr std::size_t most_list_mebibytes = 64;

/// What a value takes, apart from the elements of its tensors.
struct Bulk {
  int depth = 0;
  std::size_t bytes = sizeof(Value);

  void add_item(const Value& item);
};

Bulk bulk_of(const Value& value) {
  Bulk bulk;
  if (const auto* text = value.get_if<std::string>()) bulk.bytes += text->size();
  if (const auto* items = value.get_if<List>()) {
    bulk.depth = 1;
    for (const Value& item : *items) bulk.add_item(item);
  }
  return bulk;
}

void Bulk::add_item(const Value& item) {
  const Bulk inner = bulk_of(item);
  depth = std::max(depth, inner.depth + 1);
  bytes += inner.bytes;
}

Int to_index(const Value& value) {
  if (const auto* number = value.get_if<Scalar>()) {
    if (const auto* integer = std::get_if<std::int64_t>(&number->value())) return *integer;
    if (const auto* integer = std::get_if<std::uint64_t>(&number->value())) return *integer;
  }
  fail(ErrorKind::index, "an index is an integer, a slice, None or ..., not ", describe(value));
}

std::optional<Int> to_bound(const Value& value) {
  return value.is_none() ? std::nullopt : std::optional(to_index(value));
}

Value item_of(const List& items, std::int64_t index) {
  const std::int64_t count = std::ssize(items);
  if (index < -count || index >= count) fail(ErrorKind::index, "there is no item ", index, " in a list of ", count);
  return items[static_cast<std::size_t>(index < 0 ? index + count : index)];
}

class Subscripting {
 public:
  explicit Subscripting(std::vector<SubscriptForm> forms) : forms_(std::move(forms)) {}

  Value operator()(Operands operands) {
    const Value& target = *operands.front();
    if (const auto* x = target.get_if<Tensor>()) return x->view(subscripts(operands.subspan(1)));
    const auto* items = target.get_if<List>();
    if (items == nullptr) fail(ErrorKind::value, "only a tensor or a list can be indexed, not ", describe(target));
    if (forms_.size() != 1 || forms_.front() != SubscriptForm::single) {
      fail(ErrorKind::index, "a list, or the results of a call, can be indexed only by one integer");
    }
    return item_of(*items, to_index(*operands[1]));
  }

 private:
  std::span<const Subscript> subscripts(Operands operands) {
    subscripts_.clear();
    auto next = operands.begin();
    for (const SubscriptForm form : forms_) {
      if (form == SubscriptForm::ellipsis) {
        subscripts_.emplace_back(ellipsis);
      } else if (form == SubscriptForm::slice) {
        subscripts_.emplace_back(slice(to_bound(*next[0]), to_bound(*next[1]), to_bound(*next[2]).value_or(1)));
        next += 3;
      } else {
        const Value& index = **next++;
        subscripts_.push_back(index.is_none() ? Subscript(newaxis) : Subscript(to_index(index)));
      }
    }
    return subscripts_;
  }

  std::vector<SubscriptForm> forms_;
  std::vector<Subscript> subscripts_;  ///< Kept between runs for its capacity.
};

}  // namespace

Step operator_step(Operator operation, std::string_view function) {
  return [operation, call = registry::Call(registry::find(function), 2)](Operands operands) {
    const auto* a = operands[0]->get_if<Scalar>();
    const auto* b = operands[1]->get_if<Scalar>();
    return a != nullptr && b != nullptr ? Value(combine(operation, *a, *b)) : call(operands);
  };
}

Step negation_step() {
  return [call = registry::Call(registry::find("negative"), 1)](Operands operands) {
    const auto* number = operands[0]->get_if<Scalar>();
    return number != nullptr ? Value(negate(*number)) : call(operands);
  };
}

Step list_step() {
  return [](Operands operands) {
    List items;
    items.reserve(operands.size());
    Bulk bulk;
    for (const Value* item : operands) {
      bulk.add_item(*item);
      if (bulk.depth > deepest_list) fail(ErrorKind::value, "lists nest at most ", deepest_list, " deep");
      if (bulk.bytes > most_list_mebibytes << 20) {
        fail(ErrorKind::value, "a list takes at most ", most_list_mebibytes, " MiB; use a tensor, or a file");
      }
      items.push_back(*item);
    }
    return Value(std::move(items));
  };
}

Step unpack_step(std::size_t index, std::size_t count) {
  return [index, count](Operands operands) {
    const auto* items = operands[0]->get_if<List>();
    if (items == nullptr || items->size() != count) {
      fail(ErrorKind::value, describe(*operands[0]), " cannot be unpacked into ", count, " names");
    }
    return (*items)[index];
  };
}

Step subscript_step(std::vector<SubscriptForm> forms) { return Subscripting(std::move(forms)); }

}  // namespace numcore::tool
