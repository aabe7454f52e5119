// Matching arguments to parameters, by Python's rules.

#include <algorithm>

#include "core/format.hpp"
#include "numcore/registry.hpp"
#include "registry/family.hpp"

namespace numcore::registry {

Call::Call(Operation operation, std::size_t positional, std::span<const std::string> keywords)
    : definition_(operation.definition_), argument_count_(positional + keywords.size()) {
  const Signature& signature = definition_->signature;
  const std::vector<Parameter>& parameters = signature.parameters;
  const auto refuse = [&](const std::string& reason) {
    fail(ErrorKind::value, "{}: {}; it is called as {}", signature.name, reason, signature.text);
  };
  if (positional > parameters.size()) refuse(format("{} arguments are too many", positional));

  const std::size_t absent = argument_count_;
  sources_.assign(parameters.size(), absent);
  for (std::size_t i = 0; i < positional; ++i) sources_[i] = i;
  for (std::size_t i = 0; i < keywords.size(); ++i) {
    const auto found = std::ranges::find(parameters, keywords[i], &Parameter::name);
    if (found == parameters.end()) refuse(format("there is no parameter '{}'", keywords[i]));
    std::size_t& source = sources_[static_cast<std::size_t>(found - parameters.begin())];
    if (source != absent) refuse(format("{} is given twice", keywords[i]));
    source = positional + i;
  }
  for (std::size_t i = 0; i < parameters.size(); ++i) {
    if (sources_[i] == absent && !parameters[i].default_value) refuse(format("{} is missing", parameters[i].name));
  }
}

Value Call::operator()(std::span<const Value* const> arguments) const {
  if (arguments.size() != argument_count_ || std::ranges::find(arguments, nullptr) != arguments.end()) {
    fail(ErrorKind::value, "{}: this call was prepared for {} arguments, none of them null, but is given {}",
         definition_->signature.name, argument_count_, arguments.size());
  }
  Arguments reader(definition_->signature, arguments, sources_);
  return definition_->run(reader);
}

Value call(std::string_view name, std::initializer_list<Value> positional, std::initializer_list<Keyword> keywords) {
  std::vector<const Value*> arguments;
  std::vector<std::string> names;
  for (const Value& value : positional) arguments.push_back(&value);
  for (const Keyword& keyword : keywords) {
    arguments.push_back(&keyword.value);
    names.push_back(keyword.name);
  }
  return Call(find(name), positional.size(), names)(arguments);
}

}  // namespace numcore::registry
