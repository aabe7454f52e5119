// kernels/math/dense/ as a template, whose instance is the room of a team of one thread.
#pragma once

#include <limits>

#include "backend/cpu/dense_loops.hpp"
#include "backend/cpu/simd/target.hpp"

#define AT(type, address, index) (reinterpret_cast<type*>(address)[index])
#define SHARED
#define STRAND_LOOP NUMCORE_INDEPENDENT
#define ROOM_FUNCTION [[gnu::always_inline]]
#define ROOM_THREADS 1  // NOLINT(modernize-macro-to-enum): a GPU kernel defines it too
#define ROOM_EXTENT SMALL_ORDER(sizeof(T))

namespace numcore::math::NUMCORE_ISA {

using dense::block::Matrices;
using dense::block::MergeParameters;
using dense::block::SmallParameters;

template <class T, class PART>
struct Dense {
  static constexpr bool T_IS_COMPLEX = !std::is_same_v<T, PART>;
  static constexpr i32 PART_MANTISSA = std::numeric_limits<PART>::digits - 1;
  static constexpr i32 PART_BIAS = std::numeric_limits<PART>::max_exponent - 1;

  FUNCTION PART real_part(T x) {
    if constexpr (T_IS_COMPLEX) {
      return x.re;
    } else {
      return x;
    }
  }
  FUNCTION PART imaginary_part(T x) {
    if constexpr (T_IS_COMPLEX) {
      return x.im;
    } else {
      return 0;
    }
  }
  FUNCTION T from_parts(PART re, PART im) {
    if constexpr (T_IS_COMPLEX) {
      return {re, im};
    } else {
      return static_cast<void>(im), re;
    }
  }
  FUNCTION void barrier() {}

#include "math/dense/numbers.h"

#include "math/dense/merge.h"
#include "math/dense/small.h"
};

}  // namespace numcore::math::NUMCORE_ISA
