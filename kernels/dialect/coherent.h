// The part of the dialect for threads of one workgroup that pass floats to each other through device memory.
// What one stores by COHERENT_AT before `memory_barrier`, the others can load by COHERENT_AT after it.

#ifdef TARGET_CUDA

#define COHERENT_AT(type, address, index) AT(type, address, index)
FUNCTION void memory_barrier() { __syncthreads(); }

#else

#define DECLARE_COHERENT(type, bytes) \
  layout(buffer_reference, std430, buffer_reference_align = bytes) coherent buffer Coherent_##type { type value; };
DECLARE_COHERENT(float, 4)
#if HAS_F64
DECLARE_COHERENT(double, 8)
#endif

#define COHERENT_EXPANDED(type, address, index) Coherent_##type((address) + u64(index) * size_of_##type).value
#define COHERENT_AT(type, address, index) COHERENT_EXPANDED(type, address, index)

void memory_barrier() {
  groupMemoryBarrier();
  barrier();
}

#endif
