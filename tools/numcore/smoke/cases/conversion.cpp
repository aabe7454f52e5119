// `astype` between every two dtypes, and at every tie of the narrow floats.

#include <cmath>

#include "smoke/catalogue.hpp"
#include "text.hpp"

namespace numcore::tool::smoke {
namespace {

Case conversion_case(Input input, DType target) {
  const bool wraps = is_integer(input.dtype) && is_integer(target);
  return {.expression = text("astype(a, '", target, "')"),
          .inputs = {std::move(input)},
          .result = target,
          .reference = [=](Arrays arrays) {
            Expected expected{arrays[0]};
            for (Number& value : expected.array.values) {
              if (!is_inexact(target)) value = wraps ? wrap(whole(value), target) : convert(value, target);
            }
            return expected;
          }};
}

/// Halfway between two neighbours in `target`, or one step of the input's own dtype to either side of that. Rounding
/// in two stages gets those wrong.
Values around_ties(DType target) {
  return {text("near ties of ", target), [target](DType dtype, std::int64_t, Dice& dice) {
            const FloatFormat format = format_of(target);
            const int lowest = is_float(dtype) ? format.lowest_exponent - format.digits : format.digits + 1;
            const Real largest = is_float(dtype) ? format.largest : static_cast<Real>(highest_of(dtype));
            const int exponent = lowest + static_cast<int>(dice.below(std::ilogb(largest) - lowest + 1));
            const Real gap = std::ldexp(format.epsilon(), std::max(exponent, format.lowest_exponent));
            const Real tie = (std::floor(std::ldexp(dice.between(1, 2), exponent) / gap) + 0.5L) * gap;
            const Real step = is_float(dtype) ? std::ldexp(format_of(dtype).epsilon(), std::ilogb(tie)) : 1;
            const Real value = tie + step * (static_cast<Real>(dice.below(3)) - 1);
            return Number(dice.below(2) == 0 ? value : -value);
          }};
}

}  // namespace

void add_conversion_cases(Cases& cases) {
  for (const DType target : all_dtypes) {
    for (const DType source : all_dtypes) {
      if (is_complex(source) && !is_complex(target) && target != bool_) continue;
      std::vector<Number> edges = special_values(source);
      for (const Number edge : special_values(part_of(target))) edges.insert(edges.end(), {edge, edge + 0.75L});
      const Values values = sprinkled(is_inexact(source) ? whole_range() : ordinary(), among("edges", edges), 2);
      cases.add(conversion_case({source, {1027}, View::dense, values}, target), source == f32 && size_of(target) <= 2);
    }
  }
  for (const DType target : {f8e4m3, f8e5m2, f16, bf16, f32}) {
    for (const DType source : {f32, f64, i32, i64, u64}) {
      if (source != target) cases.add(conversion_case({source, {4099}, View::dense, around_ties(target)}, target));
    }
  }
  for (const auto& [source, target] : {std::pair(f32, f16), {bf16, f32}, {u8, i64}}) {
    for (const std::int64_t length : threshold_lengths) cases.add(conversion_case({source, {length}}, target));
    for (const View view : awkward_views) cases.add(conversion_case({source, {37, 64}, view}, target));
  }
}

}  // namespace numcore::tool::smoke
