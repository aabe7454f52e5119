// The readers of io.hpp.

#include "numcore/io.hpp"

#include "registry/family.hpp"

namespace numcore::registry {
namespace {

std::optional<char> next_character(Arguments& arguments) {
  const Value& value = arguments.take();
  const auto* text = value.get_if<std::string>();
  if (value.is_none()) return std::nullopt;
  // An expression's strings have no escapes.
  if (text != nullptr && *text == "\\t") return '\t';
  if (text == nullptr || text->size() != 1) arguments.refuse(value, "one character");
  return text->front();
}

std::vector<std::string> next_words(Arguments& arguments) {
  const Value& value = arguments.take();
  const auto* list = value.get_if<List>();
  std::vector<std::string> words;
  for (const Value& word : list != nullptr ? *list : value.is_none() ? List() : List{value}) {
    if (word.get_if<std::string>() == nullptr) arguments.refuse(value, "strings");
    words.push_back(*word.get_if<std::string>());
  }
  return words;
}

Tensor load_csv(Arguments& arguments) {
  const auto path = arguments.next<std::string_view>();
  return io::load_csv(path, {.separator = next_character(arguments),
                             .decimal = next_character(arguments),
                             .skip_lines = arguments.next_optional<Int>(),
                             .columns = arguments.next_optional<std::vector<std::int64_t>>(),
                             .missing = next_words(arguments)});
}

Value load(Arguments& arguments) {
  const auto path = arguments.next<std::string_view>();
  const auto name = arguments.next_optional<std::string_view>();
  if (!name && io::is_sparse(path)) return io::load_sparse(path);
  return name ? io::open(path).load(*name) : io::load(path);
}

}  // namespace

void add_io(Family family) {
  family.add("io.load(path, name=None)", load, "reading the file");
  family.add("io.load_csv(path, separator=None, decimal=None, skip_lines=None, columns=None, missing=None)", load_csv,
             "reading the file");
}

}  // namespace numcore::registry
