// From a thread's `Sums` to the output. With OUT_ALIGNED, its rows are whole, aligned chunks.

constexpr i32 out_bytes = OUT_DTYPE == COMPUTE ? sizeof(T) : 2;

// The sums leave in panels of this many of a thread's columns, which bounds the registers that are in use.
constexpr i32 panel_width = Sums::columns < 16 ? Sums::columns : 16;
constexpr i32 panels = Sums::columns / panel_width;

// Calls `visit(i, j, element)` for every `Step`th column of a panel that lies inside the output.
template <i32 Step, class Visit>
FUNCTION void for_each_sum(const HopperParameters& p, const Tile& tile, i32 panel, Visit visit) {
  UNROLL
  for (i32 i = 0; i < Sums::rows; ++i) {
    const i32 row = tile.row + Sums::row(i);
    const i64 first = tile.layer * p.layer_stride + row * p.row_stride + tile.column;
    const i32 width = row < p.m ? p.n - tile.column : 0;
    UNROLL
    for (i32 j = panel * panel_width; j < (panel + 1) * panel_width; j += Step) {
      if (Sums::column(j) < width) visit(i, j, first + Sums::column(j));
    }
  }
}

template <class Change>
FUNCTION void change_panel(Sums& sums, i32 panel, Change change) {
  UNROLL
  for (i32 i = 0; i < Sums::rows * panel_width; ++i)
    change(sums.at(i / panel_width, panel * panel_width + i % panel_width));
}

#ifdef EPILOGUE
// The tensor cores wait for the epilogue. So for a result of 16 bits, gelu takes its reciprocal and its exponential
// from the hardware, which halves its instructions. That leaves a relative error under 2^-15, and far less near zero.
FUNCTION T activated(T x) {
  constexpr i32 gelu = 2;
  if constexpr (ACTIVATION != gelu || out_bytes != 2) return activate(ACTIVATION, x);
  f32 t;
  f32 decay;
  asm("rcp.approx.ftz.f32 %0, %1;" : "=f"(t) : "f"(multiply_add(native_abs(f32(x)), 0.25f, 1.0f)));
  asm("ex2.approx.f32 %0, %1;" : "=f"(decay) : "f"(f32(x) * f32(x) * (-0.5f / 0.6931471805599453f)));
  const T tail = t * normal_tail_polynomial(multiply_add(2.0f, t, -1.0f)) * decay;
  return weighted(x, x < 0 ? tail : 1 - tail);
}
#endif

// All loads come before any store, which they could otherwise not pass.
FUNCTION void finish(const HopperParameters& p, const Tile& tile, i32 panel, Sums& sums) {
  // For f32 the scale is 1. It frees the sums from the registers that a store needs, so that they meet in fewer banks.
  if constexpr (input_bytes == 1 || INPUT == DTYPE_F32) change_panel(sums, panel, [&](T& sum) { sum *= p.scale; });
#ifdef SUBTRACTS
  for_each_sum<1>(p, tile, panel,
                  [&](i32 i, i32 j, i64 element) { sums.at(i, j) = AT(T, p.target, element) - sums.at(i, j); });
#endif
#ifdef EPILOGUE
  if (p.epilogue.bias != 0) {
    UNROLL
    for (i32 j = panel * panel_width; j < (panel + 1) * panel_width; ++j) {
      const T bias = load(p.epilogue.bias + u64(min(tile.column + Sums::column(j), p.n - 1)) * out_bytes, OUT_DTYPE);
      UNROLL
      for (i32 i = 0; i < Sums::rows; ++i) sums.at(i, j) += bias;
    }
  }
  change_panel(sums, panel, [](T& sum) { sum = activated(sum); });
  if (p.epilogue.residual != 0) {
    for_each_sum<1>(p, tile, panel, [&](i32 i, i32 j, i64 element) {
      sums.at(i, j) += load(p.epilogue.residual + element * out_bytes, OUT_DTYPE);
    });
  }
#endif
}

#if OUT_DTYPE == COMPUTE

FUNCTION void store(const HopperParameters& p, const Tile& tile, i32 panel, Sums& sums) {
  constexpr i32 length = OUT_ALIGNED ? Sums::run : 1;
  struct alignas(length * sizeof(T)) Run {
    T value[length];
  };
  for_each_sum<length>(p, tile, panel, [&](i32 i, i32 j, i64 element) {
    Run run;
    UNROLL
    for (i32 done = 0; done < length; ++done) run.value[done] = sums.at(i, j + done);
    *reinterpret_cast<Run*>(&AT(T, p.target, element)) = run;
  });
}

#elif !OUT_ALIGNED

FUNCTION void store(const HopperParameters& p, const Tile& tile, i32 panel, Sums& sums) {
  for_each_sum<1>(p, tile, panel, [&](i32 i, i32 j, i64 element) {
    AT(u16, p.target, element) = u16(encode_part(sums.at(i, j), OUT_DTYPE).x);
  });
}

#else

FUNCTION u32 rounded_pair(Sums& sums, i32 i, i32 j) {
  u32 word;
#if OUT_DTYPE == DTYPE_F16
  asm("cvt.rn.f16x2.f32 %0, %1, %2;" : "=r"(word) : "f"(sums.at(i, j + 1)), "f"(sums.at(i, j)));
#else
  asm("cvt.rn.bf16x2.f32 %0, %1, %2;" : "=r"(word) : "f"(sums.at(i, j + 1)), "f"(sums.at(i, j)));
#endif
  return word;
}

// Each warp hands its rows to the copy engine a panel at a time, and goes on to the next tile while they leave.
FUNCTION void store(const HopperParameters& p, const Tile& tile, i32 panel, Sums& sums) {
  const u32 staged = staging_start() + (2 * warp() + panel % 2) * PANEL_ROWS * SLICE_BYTES;
  if (lane() == 0) wait_for_stores<(panels > 1 ? 1 : 0)>();
  __syncwarp();
  UNROLL
  for (i32 block = 0; block < PANEL_COLUMNS / 16; ++block) {
    const i32 j = panel * panel_width + 4 * block;
    asm volatile("stmatrix.sync.aligned.m8n8.x4.shared.b16 [%0], {%1, %2, %3, %4};" ::"r"(
                     staged + chunk_offset(lane() % 16, 2 * block + lane() / 16)),
                 "r"(rounded_pair(sums, 0, j)), "r"(rounded_pair(sums, 1, j)), "r"(rounded_pair(sums, 0, j + 2)),
                 "r"(rounded_pair(sums, 1, j + 2))
                 : "memory");
  }
  fence_for_engines();
  __syncwarp();
  const Corner corner{tile.column + panel * PANEL_COLUMNS, tile.row + i32(warp()) * PANEL_ROWS, tile.layer};
  if (lane() == 0) store_box(p.out, corner, staged);
}

#endif
