// The warpgroup's matrix instruction, which multiplies 64 rows of INPUT while its four warps go on.
//
// It reads slices in shared memory that start at a multiple of 1,024 bytes, and are laid out as in cuda/slices.h. Of
// each block of 8 columns, a thread has two adjacent sums in each of two of its warp's 16 rows.

#if INPUT == DTYPE_F16
#define WGMMA_TYPES "k16.f32.f16.f16"
#elif INPUT == DTYPE_BF16
#define WGMMA_TYPES "k16.f32.bf16.bf16"
#elif INPUT == DTYPE_F32
#define WGMMA_TYPES "k8.f32.tf32.tf32"
#elif INPUT == DTYPE_F8E4M3 && B_INPUT == DTYPE_F8E4M3
#define WGMMA_TYPES "k32.f32.e4m3.e4m3"
#elif INPUT == DTYPE_F8E4M3
#define WGMMA_TYPES "k32.f32.e4m3.e5m2"
#elif B_INPUT == DTYPE_F8E4M3
#define WGMMA_TYPES "k32.f32.e5m2.e4m3"
#else
#define WGMMA_TYPES "k32.f32.e5m2.e5m2"
#endif

// Only 16-bit operands can be transposed as they are read.
#if INPUT != DTYPE_F16 && INPUT != DTYPE_BF16
#define WGMMA_ORDERS ""
#elif A_ALONG_K && B_ALONG_K
#define WGMMA_ORDERS ", 0, 0"
#elif A_ALONG_K
#define WGMMA_ORDERS ", 0, 1"
#elif B_ALONG_K
#define WGMMA_ORDERS ", 1, 0"
#else
#define WGMMA_ORDERS ", 1, 1"
#endif

// The instruction names each of its registers.
#define NAMES_32                                                                                                 \
  "%0, %1, %2, %3, %4, %5, %6, %7, %8, %9, %10, %11, %12, %13, %14, %15, %16, %17, %18, %19, %20, %21, %22, %23" \
  ", %24, %25, %26, %27, %28, %29, %30, %31"
#define NAMES_64                                                                                              \
  NAMES_32                                                                                                    \
  ", %32, %33, %34, %35, %36, %37, %38, %39, %40, %41, %42, %43, %44, %45, %46, %47, %48, %49, %50, %51, %52" \
  ", %53, %54, %55, %56, %57, %58, %59, %60, %61, %62, %63"
#define NAMES_128                                                                                                \
  NAMES_64                                                                                                       \
  ", %64, %65, %66, %67, %68, %69, %70, %71, %72, %73, %74, %75, %76, %77, %78, %79, %80, %81, %82, %83, %84"    \
  ", %85, %86, %87, %88, %89, %90, %91, %92, %93, %94, %95, %96, %97, %98, %99, %100, %101, %102, %103, %104"    \
  ", %105, %106, %107, %108, %109, %110, %111, %112, %113, %114, %115, %116, %117, %118, %119, %120, %121, %122" \
  ", %123, %124, %125, %126, %127"
#define SUMS_4(i) "+f"(sums[i][0]), "+f"(sums[i][1]), "+f"(sums[i][2]), "+f"(sums[i][3])
#define SUMS_16(i) SUMS_4(i), SUMS_4((i) + 1), SUMS_4((i) + 2), SUMS_4((i) + 3)
#define SUMS_32(i) SUMS_16(i), SUMS_16((i) + 4)
#define WGMMA(width, names) "wgmma.mma_async.sync.aligned.m64n" #width WGMMA_TYPES " {" names "}, "

// Describes one step of a slice: its start, the bytes between panels and between groups of 8 rows, and the permutation.
template <bool AlongK>
FUNCTION u64 descriptor_of(u32 slice, u32 step) {
  constexpr u64 row = 128;
  constexpr u64 layout = (AlongK ? 16 : 64 * row) / 16 << 16 | 8 * row / 16 << 32 | u64(1) << 62;
  return layout | (((slice & 0x3FFFF) >> 4) + step * u32(AlongK ? 32 : 16 * row) / 16);
}

// Steps go in groups. Their registers must have been written before the group opens.
FUNCTION void open_steps() { asm volatile("wgmma.fence.sync.aligned;" ::: "memory"); }
FUNCTION void close_steps() { asm volatile("wgmma.commit_group.sync.aligned;" ::: "memory"); }

// Starts `sums = left @ right` over a slice of each, or with `adds`, `sums += ...`.
template <i32 Blocks>
FUNCTION void start_slice(f32 (&sums)[Blocks][4], u32 left, u32 right, bool adds) {
#define STEP(instruction, operands, flag, ...)                                                                        \
  asm volatile("{ .reg .pred adds; setp.ne.b32 adds, " flag ", 0;\n" instruction operands ", adds, 1, 1" WGMMA_ORDERS \
               "; }"                                                                                                  \
               : __VA_ARGS__                                                                                          \
               : "l"(descriptor_of<A_ALONG_K>(left, step)), "l"(descriptor_of<B_ALONG_K>(right, step)),               \
                 "r"(u32(adds || step > 0)))
  UNROLL
  for (u32 step = 0; step < 4; ++step) {
    if constexpr (Blocks == 8) STEP(WGMMA(64, NAMES_32), "%32, %33", "%34", SUMS_32(0));
    if constexpr (Blocks == 16) STEP(WGMMA(128, NAMES_64), "%64, %65", "%66", SUMS_32(0), SUMS_32(8));
    if constexpr (Blocks == 32) {
      STEP(WGMMA(256, NAMES_128), "%128, %129", "%130", SUMS_32(0), SUMS_32(8), SUMS_32(16), SUMS_32(24));
    }
  }
#undef STEP
}

// Starts `sums += left @ right` for 16-bit operands, of which `left` is in registers and `right` has a row for each k.
template <i32 Blocks>
FUNCTION void start_slice(f32 (&sums)[Blocks][4], const u32 (&left)[4][4], u32 right) {
#define STEP(instruction, operands, ...)                                                         \
  asm volatile(instruction operands ", 1, 1, 1, 1;"                                              \
               : __VA_ARGS__                                                                     \
               : "r"(left[step][0]), "r"(left[step][1]), "r"(left[step][2]), "r"(left[step][3]), \
                 "l"(descriptor_of<false>(right, step)))
  UNROLL
  for (u32 step = 0; step < 4; ++step) {
    if constexpr (Blocks == 8) STEP(WGMMA(64, NAMES_32), "{%32, %33, %34, %35}, %36", SUMS_32(0));
    if constexpr (Blocks == 16) STEP(WGMMA(128, NAMES_64), "{%64, %65, %66, %67}, %68", SUMS_32(0), SUMS_32(8));
  }
#undef STEP
}

// Waits until at most `Pending` groups are unfinished.
template <int Pending>
FUNCTION void wait_for_steps() {
  asm volatile("wgmma.wait_group.sync.aligned %0;" ::"n"(Pending) : "memory");
}

// The compiler does not know when the instruction uses its sums. This keeps it from moving their other uses across.
template <i32 Blocks>
FUNCTION void pin(f32 (&sums)[Blocks][4]) {
  UNROLL
  for (i32 i = 0; i < 4 * Blocks; ++i) asm volatile("" : "+f"(sums[i / 4][i % 4])::"memory");
}
