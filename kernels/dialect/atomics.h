// The part of the dialect for threads that meet in memory. Only the kernels that need it include it.
//
// `team_barrier` orders the shared memory accesses of a team: TEAM threads with consecutive ids. It may wait for the
// whole workgroup, so all of that must reach it.

#define TEAM 16

#ifdef TARGET_CUDA

FUNCTION void team_barrier() { __syncwarp(); }
FUNCTION u32 count_ones(u32 x) { return u32(__popc(x)); }

#define add_to_shared(word, value) atomicAdd(&(word), value)
FUNCTION void add_to_memory(u64 address, i64 value) { atomicAdd(global_pointer<unsigned long long>(address), value); }
FUNCTION void add_to_memory(u64 address, f64 value) { atomicAdd(global_pointer<f64>(address), value); }
FUNCTION void raise_in_memory(u64 address, i32 value) { atomicMax(global_pointer<i32>(address), value); }
FUNCTION void raise_in_memory(u64 address, u32 value) { atomicMax(global_pointer<u32>(address), value); }
FUNCTION void lower_in_memory(u64 address, i32 value) { atomicMin(global_pointer<i32>(address), value); }
FUNCTION void lower_in_memory(u64 address, u32 value) { atomicMin(global_pointer<u32>(address), value); }

#else

void team_barrier() { barrier(); }
u32 count_ones(u32 x) { return u32(bitCount(x)); }

#define add_to_shared(word, value) atomicAdd(word, value)
void raise_in_memory(u64 address, i32 value) { atomicMax(AT(i32, address, 0), value); }
void raise_in_memory(u64 address, u32 value) { atomicMax(AT(u32, address, 0), value); }
void lower_in_memory(u64 address, i32 value) { atomicMin(AT(i32, address, 0), value); }
void lower_in_memory(u64 address, u32 value) { atomicMin(AT(u32, address, 0), value); }

// 64-bit atomics are optional. Whoever makes the low word wrap carries, so the sum is right once all have finished.
void add_to_memory(u64 address, i64 value) {
  const u32 low = u32(value);
  const u32 carry = atomicAdd(AT(u32, address, 0), low) + low < low ? 1u : 0u;
  const u32 high = u32(u64(value) >> 32) + carry;
  if (high != 0u) atomicAdd(AT(u32, address, 1), high);
}

#ifdef ADDS_F64
#extension GL_EXT_shader_atomic_float : require
void add_to_memory(u64 address, f64 value) { atomicAdd(AT(f64, address, 0), value); }
#endif

#endif
