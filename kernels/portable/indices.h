// Reading an index, and checking it.

// Sign-extended, unless its dtype is unsigned.
FUNCTION i64 load_index(u64 address, i32 dtype) {
  const i32 bytes = bytes_of(dtype);
  const u64 bits = low_half(load_bits(address, bytes));
  const i32 spare = 64 - 8 * bytes;
  return dtype <= DTYPE_I64 ? i64(bits << spare) >> spare : i64(bits);
}

// The position that an index means, or `extent` if there is none.
FUNCTION i64 position_of(i64 index, i32 dtype, i64 extent) {
  const i64 position = dtype <= DTYPE_I64 && index < i64(0) ? index + extent : index;
  return u64(position) < u64(extent) ? position : extent;
}

// Records the index for the host, unless one is there already.
FUNCTION void report_index(u64 fault, u64 operation, i64 index, i32 dtype, i64 extent) {
  if (atomic_exchange(fault + u64(8 * FAULT_RAISED), 1u) != 0u) return;
  AT(u64, fault, FAULT_OPERATION) = operation;
  AT(u64, fault, FAULT_INDEX) = u64(index);
  AT(u64, fault, FAULT_KIND) = u64(dtype <= DTYPE_I64 ? FAULT_SIGNED_INDEX : FAULT_UNSIGNED_INDEX);
  AT(u64, fault, FAULT_EXTENT) = u64(extent);
}
