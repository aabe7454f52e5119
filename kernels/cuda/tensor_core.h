// The instructions of the tensor cores, each with a real fallback for sm_75. Shared memory is addressed in 32 bits.

#include "cuda/rounded_pair.h"

// Copies `bytes` of 16 to shared memory and zeros the rest. From sm_80 on it runs in the background.
FUNCTION void copy_chunk(u32 target, u64 source, i32 bytes) {
#if __CUDA_ARCH__ >= 800
  asm volatile("cp.async.cg.shared.global [%0], [%1], 16, %2;" ::"r"(target), "l"(source), "r"(bytes));
#else
  u32x4 chunk;
  if (bytes == 16) {
    chunk = load_wide(source);
  } else {
    u64 low = 0;
    u64 high = 0;
    NO_UNROLL
    for (i32 i = 0; i < bytes; ++i) {
      const u64 byte = u64(AT(u8, source, i)) << (8 * (i & 7));
      low |= i < 8 ? byte : 0;
      high |= i < 8 ? 0 : byte;
    }
    chunk = bits128(low, high);
  }
  asm volatile("st.shared.v4.u32 [%0], {%1, %2, %3, %4};" ::"r"(target), "r"(chunk.x), "r"(chunk.y), "r"(chunk.z),
               "r"(chunk.w));
#endif
}

// Closes a group of copies.
FUNCTION void commit_copies() {
#if __CUDA_ARCH__ >= 800
  asm volatile("cp.async.commit_group;");
#endif
}

// Waits until at most `Pending` of this thread's groups are unfinished. On sm_75 all are finished already.
template <int Pending>
FUNCTION void wait_for_copies() {
#if __CUDA_ARCH__ >= 800
  asm volatile("cp.async.wait_group %0;" ::"n"(Pending) : "memory");
#endif
}

// A warp's share of 16 rows by 32 bytes of k.
struct Fragment {
  u32 word[4];
};

// Loads four matrices of 8 rows by 16 bytes; each lane names one row.
template <bool Transposed>
FUNCTION Fragment load_fragment(u32 row) {
  Fragment f;
  if (Transposed) {
    asm volatile("ldmatrix.sync.aligned.m8n8.x4.trans.shared.b16 {%0, %1, %2, %3}, [%4];"
                 : "=r"(f.word[0]), "=r"(f.word[1]), "=r"(f.word[2]), "=r"(f.word[3])
                 : "r"(row));
  } else {
    asm volatile("ldmatrix.sync.aligned.m8n8.x4.shared.b16 {%0, %1, %2, %3}, [%4];"
                 : "=r"(f.word[0]), "=r"(f.word[1]), "=r"(f.word[2]), "=r"(f.word[3])
                 : "r"(row));
  }
#if INPUT == DTYPE_F32
  // The tensor cores would truncate.
  UNROLL
  for (u32& word : f.word) asm("cvt.rna.tf32.f32 %0, %1;" : "=r"(word) : "f"(from_bits(word)));
#endif
  return f;
}

#define MMA_16X8(instruction, constraint)                                                  \
  asm(instruction " {%0, %1, %2, %3}, {%4, %5, %6, %7}, {%8, %9}, {%0, %1, %2, %3};"       \
      : constraint(sums[0]), constraint(sums[1]), constraint(sums[2]), constraint(sums[3]) \
      : "r"(a.word[0]), "r"(a.word[1]), "r"(a.word[2]), "r"(a.word[3]), "r"(b0), "r"(b1))

// sums[16 by 8] += a[16 by 32 bytes] @ b[32 bytes by 8].
FUNCTION void multiply_accumulate(T (&sums)[4], const Fragment& a, u32 b0, u32 b1) {
#if __CUDA_ARCH__ >= 800 && INPUT == DTYPE_F16
  MMA_16X8("mma.sync.aligned.m16n8k16.row.col.f32.f16.f16.f32", "+f");
#elif __CUDA_ARCH__ >= 800 && INPUT == DTYPE_BF16
  MMA_16X8("mma.sync.aligned.m16n8k16.row.col.f32.bf16.bf16.f32", "+f");
#elif __CUDA_ARCH__ >= 800 && INPUT == DTYPE_F32
  MMA_16X8("mma.sync.aligned.m16n8k8.row.col.f32.tf32.tf32.f32", "+f");
#elif __CUDA_ARCH__ >= 800 && INPUT == DTYPE_I8
  MMA_16X8("mma.sync.aligned.m16n8k32.row.col.s32.s8.s8.s32", "+r");
#elif INPUT == DTYPE_F16
  UNROLL
  for (i32 i = 0; i < 2; ++i) {
    asm("mma.sync.aligned.m16n8k8.row.col.f32.f16.f16.f32 {%0, %1, %2, %3}, {%4, %5}, {%6}, {%0, %1, %2, %3};"
        : "+f"(sums[0]), "+f"(sums[1]), "+f"(sums[2]), "+f"(sums[3])
        : "r"(a.word[2 * i]), "r"(a.word[2 * i + 1]), "r"(i == 0 ? b0 : b1));
  }
#elif INPUT == DTYPE_I8
  UNROLL
  for (i32 i = 0; i < 4; ++i) {
    asm("mma.sync.aligned.m8n8k16.row.col.s32.s8.s8.s32 {%0, %1}, {%2}, {%3}, {%0, %1};"
        : "+r"(sums[2 * (i & 1)]), "+r"(sums[2 * (i & 1) + 1])
        : "r"(a.word[i]), "r"(i < 2 ? b0 : b1));
  }
#elif defined(__CUDA_ARCH__)  // It is not, while nvcc only lists dependencies.
#error "bf16 and tf32 need sm_80; below it the host runs the portable kernel"
#endif
}

#if __CUDA_ARCH__ >= 800 || !defined(__CUDA_ARCH__)
// sums[16 by 8] += a[16 by 32] @ b[32 by 8] for a 16-bit INPUT, where `a` holds two of each four and `places` says
// which. Below sm_80 the host runs the portable kernel.
FUNCTION void multiply_accumulate_sparse(f32 (&sums)[4], const Fragment& a, u32 places, const Fragment& b) {
// CUDA 12.5 added a form that is faster on later GPUs, for places that are in order.
#if __CUDACC_VER_MAJOR__ * 100 + __CUDACC_VER_MINOR__ >= 1205
#define SPARSE_MMA "mma.sp::ordered_metadata"
#else
#define SPARSE_MMA "mma.sp"
#endif
#if INPUT == DTYPE_F16
#define SPARSE_TYPES "f16.f16"
#else
#define SPARSE_TYPES "bf16.bf16"
#endif
  asm(SPARSE_MMA ".sync.aligned.m16n8k32.row.col.f32." SPARSE_TYPES
                 ".f32 {%0, %1, %2, %3}, {%4, %5, %6, %7}, {%8, %9, %10, %11}, {%0, %1, %2, %3}, %12, 0;"
      : "+f"(sums[0]), "+f"(sums[1]), "+f"(sums[2]), "+f"(sums[3])
      : "r"(a.word[0]), "r"(a.word[1]), "r"(a.word[2]), "r"(a.word[3]), "r"(b.word[0]), "r"(b.word[1]), "r"(b.word[2]),
        "r"(b.word[3]), "r"(places));
}
#endif
