// Two values, rounded to a 16-bit float, as one word.

template <i32 Dtype = INPUT>
FUNCTION u32 rounded_pair(f32 low, f32 high) {
#if __CUDA_ARCH__ >= 800
  u32 word;
  if constexpr (Dtype == DTYPE_F16) {
    asm("cvt.rn.f16x2.f32 %0, %1, %2;" : "=r"(word) : "f"(high), "f"(low));
    return word;
  } else if constexpr (Dtype == DTYPE_BF16) {
    asm("cvt.rn.bf16x2.f32 %0, %1, %2;" : "=r"(word) : "f"(high), "f"(low));
    return word;
  }
#endif
  return encode_part(low, Dtype).x | (encode_part(high, Dtype).x << 16);
}
