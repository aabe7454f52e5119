// The codes of fp6 weights, each in a byte. docs/lowbit.md has the layout.

// The codes that are kept in the spare bits of three others. Each byte of the words is taken on its own.
FUNCTION u32 fp6_from_spare_bits(u32 low, u32 middle, u32 high) {
  return ((low >> 5) & 0x03030303u) | ((middle >> 3) & 0x0C0C0C0Cu) | ((high >> 1) & 0x10101010u) |
         ((high << 1) & 0x80808080u);
}

// The value of the code in the lowest byte, whatever its spare bits are.
FUNCTION f32 fp6_level(u32 code) {
  // Without its leading one, a subnormal would be twice what its exponent says.
  const f32 normal = from_bits(((code & 31u) << 21) + (124u << 23));
  const f32 subnormal = multiply_add(normal, f32(2), f32(-0.25));
  return from_bits(bits_of(subnormal < normal ? subnormal : normal) | ((code & 128u) << 24));
}
