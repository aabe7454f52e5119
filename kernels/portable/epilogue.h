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

// The first `valid` of 8 elements of a bias or a residual, which is f32 or INPUT; if there is none, zeros.
FUNCTION Run load_addends(u64 tensor, i32 dtype, u64 first, i32 valid) {
  return load_run(tensor, dtype, first, tensor != u64(0) ? valid : 0);
}

FUNCTION Run finished_run(Run run, Run biases, i32 activation, Run residuals) {
  UNROLL
  for (i32 i = 0; i < 8; ++i) run.sum[i] += biases.sum[i];
  // With the choice made outside the loop over the sums, their chains of arithmetic overlap.
  UNROLL
  for (i32 known = 1; known <= last_activation; ++known) {
    if (activation == known) {
      UNROLL
      for (i32 i = 0; i < 8; ++i) run.sum[i] = activate(known, run.sum[i]);
    }
  }
  UNROLL
  for (i32 i = 0; i < 8; ++i) run.sum[i] += residuals.sum[i];
  return run;
}

#endif
