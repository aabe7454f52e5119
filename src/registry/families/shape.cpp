// The names of shape.hpp.

#include "numcore/shape.hpp"

#include "registry/family.hpp"

namespace numcore::registry {

template <>
SlidingWindowOptions Arguments::next() {
  return {.step = next<Int>(), .axis = next<Int>()};
}

template <>
AxisOptions Arguments::next() {
  return {.axis = next<Int>()};
}

template <>
RepeatOptions Arguments::next() {
  return {.axis = next_optional<Int>()};
}

template <>
RollOptions Arguments::next() {
  return {.axis = next_optional<Axes>()};
}

template <>
PadOptions Arguments::next() {
  using enum PadMode;
  return {.mode = next_choice<PadMode>({{"constant", constant}, {"edge", edge}, {"reflect", reflect}, {"wrap", wrap}}),
          .value = next<Scalar>()};
}

/// NumPy's three spellings: a pair for each axis, one pair for them all, or one width for every side.
template <>
std::vector<PadWidth> Arguments::next() {
  const auto to_width = [this](const Value& value) {
    const std::vector<std::int64_t> sides = to_integers(value);
    if (sides.empty() || sides.size() > 2) refuse(value, "[before, after] pairs");
    return PadWidth{sides.front(), sides.back()};
  };
  const Value& value = take();
  const auto* items = value.get_if<List>();
  if (items == nullptr || (!items->empty() && items->front().get_if<List>() == nullptr)) return {to_width(value)};
  std::vector<PadWidth> widths;
  for (const Value& item : *items) widths.push_back(to_width(item));
  return widths;
}

namespace {

Tensors split_evenly_or_at(Arguments& arguments) {
  const auto x = arguments.next<Tensor>();
  const bool listed = arguments.next_is_list();
  const auto numbers = arguments.next<std::vector<std::int64_t>>();
  const auto options = arguments.next<AxisOptions>();
  return listed ? split(x, numbers, options) : split(x, numbers.front(), options);
}

Tensor repeat_all_or_each(Arguments& arguments) {
  const auto x = arguments.next<Tensor>();
  const bool listed = arguments.next_is_list();
  const auto counts = arguments.next<std::vector<std::int64_t>>();
  const auto options = arguments.next<RepeatOptions>();
  return listed ? repeat(x, counts, options) : repeat(x, counts.front(), options);
}

}  // namespace

void add_shape(Family family) {
  family.add("reshape(x, shape)", reshape);
  family.add("transpose(x, axes=None)", transpose);
  family.add("swapaxes(x, axis1, axis2)", swapaxes);
  family.add("moveaxis(x, source, destination)", moveaxis);
  family.add("squeeze(x, axis=None)", squeeze);
  family.add("expand_dims(x, axis)", expand_dims);
  family.add("broadcast_to(x, shape)", broadcast_to);
  family.add("flip(x, axis=None)", flip);
  family.add("diagonal(x, offset=0)", diagonal);
  family.add("sliding_window(x, size, step=1, axis=-1)", sliding_window);
  family.add("split(x, sections_or_indices, axis=0)", split_evenly_or_at);
  family.add("contiguous(x)", contiguous);
  family.add("concat(xs, axis=0)", concat);
  family.add("stack(xs, axis=0)", stack);
  family.add("tile(x, reps)", tile);
  family.add("repeat(x, repeats, axis=None)", repeat_all_or_each);
  family.add("roll(x, shift, axis=None)", roll);
  family.add("pad(x, widths, mode='constant', value=0)", pad);
  family.add("tril(x, k=0)", tril);
  family.add("triu(x, k=0)", triu);
  family.add("diag(x, k=0)", diag);
}

}  // namespace numcore::registry
