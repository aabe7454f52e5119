#include "backend/cpu/iterative.hpp"

#include "backend/cpu/thread_pool.hpp"
#include "core/math.hpp"

namespace numcore::math {
#define TIER TIER_ITERATIVE
#include "math/special/special.h"
}  // namespace numcore::math

namespace numcore::cpu {
namespace {

/// One element takes as long as some hundreds of a simple loop, so even a short row is worth several threads.
template <class Result, class... T>
void apply(Result (*body)(T...), void* out, Index count, const T*... inputs) {
  constexpr Index element_work = 256;
  parallel_for(count, element_work, [&](Index first, Index last) {
    for (Index i = first; i < last; ++i) static_cast<Result*>(out)[i] = body(inputs[i]...);
  });
}

}  // namespace

void run_iterative(Function function, const void* a, const void* b, const void* c, void* out, Index count) {
#define INPUTS_1(T) static_cast<const T*>(a)
#define INPUTS_2(T) INPUTS_1(T), static_cast<const T*>(b)
#define INPUTS_3(T) INPUTS_2(T), static_cast<const T*>(c)
#define CASE(name, inputs) \
  case Function::name:     \
    return apply(math::nc_##name, out, count, inputs);
#define CASE_ITERATIVE(name, arity) CASE(name, INPUTS_##arity(double))
#define CASE_ITERATIVE_COMPLEX(name, arity) CASE(name, INPUTS_##arity(math::c128))
#define CASE_ALL(name, arity)
#define CASE_INTEGER(name, arity)
#define CASE_REAL(name, arity)
#define CASE_COMPLEX(name, arity)
#define CASE_ORDERED(name, arity)
#define CASE_INEXACT(name, arity)
#define CASE_SPECIAL(name, arity)
#define ROW(name, arity, types, result) CASE_##types(name, arity)
  switch (function) {
#include "math/functions.def"
    default: return;
  }
}

}  // namespace numcore::cpu
