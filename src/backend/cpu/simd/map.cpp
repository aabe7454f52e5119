// A loop for each row of the function table and each of its compute types. The compiler vectorises them.

#include "backend/cpu/iterative.hpp"
#include "backend/cpu/simd/target.hpp"

namespace numcore::math {
#define TIER TIER_SPECIAL
#include "math/special/special.h"
}  // namespace numcore::math

namespace numcore::cpu::NUMCORE_ISA {
namespace {

// Most functions have no parts such as `is_rare_` and `common_`. In a template, a call to one that does not exist is
// merely an unsatisfied requirement.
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
    NUMCORE_FORWARD(is_far, is_far_##name)   \
    NUMCORE_FORWARD(near, near_##name)       \
    NUMCORE_FORWARD(far, far_##name)         \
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

/// For each run of elements, whichever of the two ranges it needs.
template <class Body, class T>
void apply_by_range(T* out, Index count, const T* input) {
  constexpr Index run = 128;
  for (Index start = 0; start < count; start += run) {
    const Index length = least(run, count - start);
    const T* x = input + start;
    Index far = 0;
    for (Index i = 0; i < length; ++i) far += Body::is_far(x[i]) ? 1 : 0;

    // The second pass needs the input, which `out` may be.
    T aside[run];
    T* results = far == 0 ? out + start : aside;
    if (far < length) {
      NUMCORE_INDEPENDENT
      for (Index i = 0; i < length; ++i) results[i] = Body::near(x[i]);
    }
    if (far == 0) continue;
    NUMCORE_INDEPENDENT
    for (Index i = 0; i < length; ++i) {
      const T value = Body::far(x[i]);
      aside[i] = Body::is_far(x[i]) ? value : aside[i];
    }
    if constexpr (requires { Body::is_rare(*x); }) {
      Index rare = 0;
      for (Index i = 0; i < length; ++i) rare += Body::is_rare(x[i]) ? 1 : 0;
      for (Index i = 0; rare > 0 && i < length; ++i) {
        if (Body::is_rare(x[i])) aside[i] = Body::any(x[i]);
      }
    }
    for (Index i = 0; i < length; ++i) out[start + i] = aside[i];
  }
}

template <Function Name, DType Compute>
void map_loop(const void* a, const void* b, const void* c, void* out, Index count) {
  constexpr FunctionRow row = row_of(Name);
  using Input = const Stored<Compute>*;
  auto* results = static_cast<Stored<row.returns(Compute)>*>(out);
  if constexpr (row.tier() == FunctionTier::special) {
    apply_by_range<Body<Name>>(results, count, static_cast<Input>(a));
  } else if constexpr (row.arity == 1) {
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
    if constexpr (!is_compute_type<Compute> || !row_of(Name).takes(Compute)) {
      return nullptr;
    } else if constexpr (row_of(Name).tier() == FunctionTier::iterative) {
      return [](const void* a, const void* b, const void* c, void* out, Index count) {
        run_iterative(Name, a, b, c, out, count);
      };
    } else {
      return map_loop<Name, Compute>;
    }
  });
}

}  // namespace

constinit const MapTable map_loops{
#define ROW(name, arity, types, result) loops_of<Function::name>(),
#include "math/functions.def"
};

}  // namespace numcore::cpu::NUMCORE_ISA
