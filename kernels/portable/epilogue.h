// Applying an Epilogue to the sums of a matrix product.

#ifndef ACTIVATION
#define ACTIVATION p.epilogue.activation
#endif

// For element number `element` of the output, which is in this column.
INLINE_IF_EXACT T finished(T sum, Epilogue epilogue, i32 activation, i32 dtype, u64 element, u64 column) {
  const u64 bytes = u64(bytes_of(dtype));
  if (epilogue.bias != u64(0)) sum += load(epilogue.bias + column * bytes, dtype);
  sum = activate(activation, sum);
  if (epilogue.residual != u64(0)) sum += load(epilogue.residual + element * bytes, dtype);
  return sum;
}

#ifdef INPUT

#define LAST_ACTIVATION 6

// Up to 8 elements of a bias or a residual; if there is none, zeros.
FUNCTION u32x4 load_addends(u64 tensor, u64 first, i32 valid) {
  const u64 address = tensor + u64(2) * first;
  return load_pack(address, i64(2), 2, access_at(address), tensor != u64(0) ? valid : 0);
}

// Finishes and stores the first `valid` sums of a run, as f32 or as INPUT.
FUNCTION void store_finished(Run run, Epilogue epilogue, i32 activation, u64 target, i32 dtype, u64 element, u64 column,
                             i32 valid) {
  if (dtype == DTYPE_F32) {
    UNROLL
    for (i32 i = 0; i < 8; ++i) {
      if (i < valid && epilogue.bias != u64(0)) run.sum[i] += AT(f32, epilogue.bias, column + u64(i));
    }
  } else {
    run = plus(run, load_addends(epilogue.bias, column, valid));
  }
  const u32x4 residuals = load_addends(epilogue.residual, element, dtype == DTYPE_F32 ? 0 : valid);

  // With the choice made outside the loop over the sums, their chains of arithmetic overlap.
  UNROLL
  for (i32 known = 1; known <= LAST_ACTIVATION; ++known) {
    if (activation == known) {
      UNROLL
      for (i32 i = 0; i < 8; ++i) run.sum[i] = activate(known, run.sum[i]);
    }
  }

  if (dtype == DTYPE_F32) {
    UNROLL
    for (i32 i = 0; i < 8; ++i) {
      if (i < valid && epilogue.residual != u64(0)) run.sum[i] += AT(f32, epilogue.residual, element + u64(i));
    }
  } else {
    run = plus(run, residuals);
  }
  store_run(run, target, dtype, element, valid);
}

#endif
