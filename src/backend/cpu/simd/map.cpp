// A loop for each row of the function table and each of its compute types. The compiler vectorises them.

#include "backend/cpu/simd/target.hpp"

namespace numcore::cpu::NUMCORE_ISA {
namespace {

// Most functions have no `is_rare_` and `common_` parts. In a template, a call to one that does not exist is merely
// an unsatisfied requirement.
using namespace math;

template <Function>
struct Body;

#define NUMCORE_FORWARD(member, function)                                       \
  template <class... T>                                                         \
  [[gnu::always_inline]] static auto member(T... x)->decltype(function(x...)) { \
    return function(x...);                                                      \
  }
#define ROW(name, arity, types, result)      \
  template <>                                \
  struct Body<Function::name> {              \
    NUMCORE_FORWARD(any, nc_##name)          \
    NUMCORE_FORWARD(is_rare, is_rare_##name) \
    NUMCORE_FORWARD(common, common_##name)   \
  };
#include "math/functions.def"
#undef NUMCORE_FORWARD

template <class Body, class Result, class... T>
void apply(Result* out, Index count, const T*... inputs) {
  NUMCORE_INDEPENDENT
  for (Index i = 0; i < count; ++i) out[i] = Body::any(inputs[i]...);
}

/// The common path in SIMD lanes, and then the rare arguments one by one.
template <class Body, class Result, class... T>
requires requires(T... x) { Body::is_rare(x...); }
void apply(Result* out, Index count, const T*... inputs) {
  constexpr Index run = 256;
  for (Index start = 0; start < count; start += run) {
    const Index length = least(run, count - start);
    int rare = 0;
    for (Index i = 0; i < length; ++i) rare += Body::is_rare(inputs[start + i]...) ? 1 : 0;

    // The second pass needs the inputs, which `out` may be.
    Result aside[run];
    Result* results = rare == 0 ? out + start : aside;
    NUMCORE_INDEPENDENT
    for (Index i = 0; i < length; ++i) results[i] = Body::common(inputs[start + i]...);
    if (rare == 0) continue;
    for (Index i = start; i < start + length; ++i) {
      out[i] = Body::is_rare(inputs[i]...) ? Body::any(inputs[i]...) : aside[i - start];
    }
  }
}

template <Function Name, DType Compute>
void map_loop(const void* a, const void* b, const void* c, void* out, Index count) {
  constexpr FunctionRow row = row_of(Name);
  using Input = const Stored<Compute>*;
  auto* results = static_cast<Stored<row.returns(Compute)>*>(out);
  if constexpr (row.arity == 1) {
    apply<Body<Name>>(results, count, static_cast<Input>(a));
  } else if constexpr (row.arity == 2) {
    apply<Body<Name>>(results, count, static_cast<Input>(a), static_cast<Input>(b));
  } else {
    apply<Body<Name>>(results, count, static_cast<Input>(a), static_cast<Input>(b), static_cast<Input>(c));
  }
}

template <Function Name>
consteval ByDType<MapLoop> loops_of() {
  return for_each_dtype<MapLoop>([]<DType Compute>() -> MapLoop {
    if constexpr (is_compute_type<Compute> && row_of(Name).takes(Compute)) return map_loop<Name, Compute>;
    return nullptr;
  });
}

}  // namespace

constinit const MapTable map_loops{
#define ROW(name, arity, types, result) loops_of<Function::name>(),
#include "math/functions.def"
};

}  // namespace numcore::cpu::NUMCORE_ISA
