// A sum across a workgroup of SPARSE_THREADS, in a fixed order.

#define SQUAD 16

SHARED T addends[SPARSE_THREADS];

// All threads must call it, and the first gets the sum.
FUNCTION T group_sum(T addend) {
  barrier();
  addends[local_id] = addend;
  barrier();
  if (local_id < u32(SQUAD)) {
    UNROLL
    for (u32 i = u32(SQUAD); i < u32(SPARSE_THREADS); i += u32(SQUAD)) addend = nc_add(addend, addends[local_id + i]);
    addends[local_id] = addend;
  }
  barrier();
  if (local_id == 0u) {
    UNROLL
    for (u32 i = 1u; i < u32(SQUAD); ++i) addend = nc_add(addend, addends[i]);
  }
  return addend;
}
