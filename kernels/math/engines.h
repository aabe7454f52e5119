// The engines other than Philox. Each gives blocks of four words. It is included after random.h.

FUNCTION u32 rotated(u32 x, i32 count) { return (x << count) | (x >> (32 - count)); }
FUNCTION u64 rotated(u64 x, i32 count) { return (x << count) | (x >> ((64 - count) & 63)); }

// Two rounds of Threefry, with their four rotations.
FUNCTION Words threefry_rounds(Words x, i32 a, i32 b, i32 c, i32 d) {
  const u32 first = x.word[0] + x.word[1];
  const u32 second = rotated(x.word[1], a) ^ first;
  const u32 third = x.word[2] + x.word[3];
  const u32 fourth = rotated(x.word[3], b) ^ third;
  Words next = {
      {first + fourth, rotated(second, d) ^ (third + second), third + second, rotated(fourth, c) ^ (first + fourth)}};
  return next;
}

// Threefry4x32-20, from the same paper as Philox. The upper half of its key is zero.
FUNCTION Words threefry(u64 key, u64 counter_low, u64 counter_high) {
  const u32 keys[5] = {u32(key), u32(key >> 32), 0u, 0u, u32(key) ^ u32(key >> 32) ^ 0x1BD11BDAu};
  Words x = philox_start(counter_low, counter_high);
  UNROLL
  for (i32 group = 0; group <= 5; ++group) {
    UNROLL
    for (i32 i = 0; i < 4; ++i) x.word[i] += keys[(group + i) % 5];
    x.word[3] += u32(group);
    if (group % 2 == 0) {
      x = threefry_rounds(threefry_rounds(x, 10, 26, 11, 21), 13, 27, 23, 5);
    } else if (group < 5) {
      x = threefry_rounds(threefry_rounds(x, 6, 20, 17, 11), 25, 10, 18, 20);
    }
  }
  return x;
}

// The other two engines step from state to state. This holds a state, or a jump over some number of steps.
struct EngineWords {
  u64 word[4];
};

// PCG64, or PCG XSL RR 128/64 (O'Neill, 2014). Its state is two 128-bit numbers, low words first: x and the
// increment. A jump is the factors of those two in the later x.

FUNCTION EngineWords pcg_jump(EngineWords state, EngineWords jump) {
  const u64 scaled = state.word[0] * jump.word[0];
  const u64 low = scaled + state.word[2] * jump.word[2];
  const u64 high = multiply_high(state.word[0], jump.word[0]) + state.word[0] * jump.word[1] +
                   state.word[1] * jump.word[0] + multiply_high(state.word[2], jump.word[2]) +
                   state.word[2] * jump.word[3] + state.word[3] * jump.word[2];
  EngineWords later = {{low, high + (low < scaled ? u64(1) : u64(0)), state.word[2], state.word[3]}};
  return later;
}

FUNCTION EngineWords pcg_step() {
  EngineWords jump = {{0x4385DF649FCCF645ul, 0x2360ED051FC65DA4ul, u64(1), u64(0)}};
  return jump;
}

FUNCTION u64 pcg_next(INOUT(EngineWords) state) {
  state = pcg_jump(state, pcg_step());
  return rotated(state.word[0] ^ state.word[1], (64 - i32(state.word[1] >> 58)) & 63);
}

// xoshiro256** (Blackman and Vigna, 2021). Its step is linear over GF(2), and a jump is a polynomial in that step.

FUNCTION u64 xoshiro_next(INOUT(EngineWords) state) {
  const u64 result = rotated(state.word[1] * u64(5), 7) * u64(9);
  const u64 shifted = state.word[1] << 17;
  state.word[2] ^= state.word[0];
  state.word[3] ^= state.word[1];
  state.word[1] ^= state.word[2];
  state.word[0] ^= state.word[3];
  state.word[2] ^= shifted;
  state.word[3] = rotated(state.word[3], 45);
  return result;
}

FUNCTION EngineWords xoshiro_jump(EngineWords state, EngineWords jump) {
  EngineWords power = state;
  EngineWords sum = {{u64(0), u64(0), u64(0), u64(0)}};
  UNROLL
  for (i32 part = 0; part < 4; ++part) {
    NO_UNROLL
    for (i32 bit = 0; bit < 64; ++bit) {
      const u64 mask = u64(0) - ((jump.word[part] >> bit) & u64(1));
      UNROLL
      for (i32 i = 0; i < 4; ++i) sum.word[i] ^= power.word[i] & mask;
      xoshiro_next(power);
    }
  }
  return sum;
}

// A block is two outputs, the low word of each first.
FUNCTION Words next_block(INOUT(EngineWords) state, bool is_pcg) {
  const u64 first = is_pcg ? pcg_next(state) : xoshiro_next(state);
  const u64 second = is_pcg ? pcg_next(state) : xoshiro_next(state);
  return philox_start(first, second);
}
