// Both gradients of a gated activation.
//
// A thread takes one pack of each of the three inputs. Memory bandwidth bounds the kernel.

#include "portable/elements.h"
#include "portable/normalize_parameters.h"

#define real T
#include "math/slopes.h"

#ifndef EXACT
#define ACTIVATION p.activation
#define DTYPE p.dtype
#endif

PARAMS_FROM(GatedGradientParameters)

KERNEL(NORMALIZE_THREADS) {
  const u64 element = global_id * u64(VECTOR);
  if (element >= p.count) return;
  const i32 bytes = bytes_of(DTYPE);
  const u64 row = quotient(element, p.row_length);
  const u64 within = (element - row * p.row_length) * u64(bytes);
  const u32x4 gates = load_bits(p.gate + row * u64(p.gate_stride) + within, bytes * VECTOR);
  const u32x4 values = load_bits(p.value + row * u64(p.value_stride) + within, bytes * VECTOR);
  const u32x4 cotangents = load_bits(p.cotangent + row * u64(p.cotangent_stride) + within, bytes * VECTOR);

  u32x4 of_gates = bits32(0u);
  u32x4 of_values = bits32(0u);
  UNROLL
  for (i32 i = 0; i < VECTOR; ++i) {
    const T gate = unpack(gates, DTYPE, i);
    const T g = unpack(cotangents, DTYPE, i);
    const T opened = activate(ACTIVATION, gate);
    of_gates = with_value(of_gates, DTYPE, i, times_slope(ACTIVATION, gate, opened, g * unpack(values, DTYPE, i)));
    of_values = with_value(of_values, DTYPE, i, g * opened);
  }
  store_bits(p.of_gate + element * u64(bytes), bytes * VECTOR, of_gates);
  store_bits(p.of_value + element * u64(bytes), bytes * VECTOR, of_values);
}
