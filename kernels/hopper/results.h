// From a thread's `Sums` to the output. With OUT_ALIGNED, its rows are whole, aligned chunks.

#include "cuda/rounded_pair.h"
#include "hopper/quick_activation.h"

constexpr i32 out_bytes = OUT_DTYPE == COMPUTE ? sizeof(T) : 2;

// The sums leave in panels of this many of a thread's columns, which bounds the registers that are in use.
constexpr u32 panel_width = Sums::columns < 16 ? Sums::columns : 16;
constexpr u32 panels = Sums::columns / panel_width;
static_assert(panels == 1 || panels * PANEL_COLUMNS == TILE_N);

struct Panel {
  // Registers have no addresses, so where `number` is not a constant, each panel is tried.
  __device__ Panel(Sums& all, u32 number) : number(number) {
    UNROLL
    for (u32 known = 0; known < panels; ++known) {
      if (known > 0 && known != number) continue;
      UNROLL
      for (i32 i = 0; i < Sums::rows * panel_width; ++i)
        sums[i / panel_width][i % panel_width] = all.at(i / panel_width, known * panel_width + i % panel_width);
    }
  }

  __device__ i32 first_column() const { return number * PANEL_COLUMNS; }
  __device__ i32 column(i32 j) const { return first_column() + Sums::column(j); }

  template <class Change>
  __device__ void change_each(Change change) {
    UNROLL
    for (i32 i = 0; i < Sums::rows * panel_width; ++i) change(sums[i / panel_width][i % panel_width]);
  }

  u32 number;
  T sums[Sums::rows][panel_width];
};

// Calls `visit(sum, element)` for every `Step`th column of a panel that lies inside the output.
template <i32 Step, class Visit>
FUNCTION void for_each_sum(const HopperParameters& p, const Tile& tile, Panel& panel, Visit visit) {
  UNROLL
  for (i32 i = 0; i < Sums::rows; ++i) {
    const i32 row = tile.row + Sums::row(i);
    const i64 first = tile.layer * p.layer_stride + row * p.row_stride + tile.column;
    const i32 width = row < p.m ? p.n - tile.column : 0;
    UNROLL
    for (i32 j = 0; j < panel_width; j += Step) {
      if (panel.column(j) < width) visit(panel.sums[i][j], first + panel.column(j));
    }
  }
}

// All loads come before any store, which they could otherwise not pass.
FUNCTION void finish(const HopperParameters& p, const Tile& tile, Panel& panel) {
  // For f32 the scale is 1. It frees the sums from the registers that a store needs, so that they meet in fewer banks.
  if constexpr (input_bytes == 1 || INPUT == DTYPE_F32) panel.change_each([&](T& sum) { sum *= p.scale; });
#ifdef SUBTRACTS
  for_each_sum<1>(p, tile, panel, [&](T& sum, i64 element) { sum = AT(T, p.target, element) - sum; });
#endif
#ifdef EPILOGUE
  if (p.epilogue.bias != 0) {
    UNROLL
    for (i32 j = 0; j < panel_width; ++j) {
      const T bias = load(p.epilogue.bias + u64(min(tile.column + panel.column(j), p.n - 1)) * out_bytes, OUT_DTYPE);
      UNROLL
      for (auto& row : panel.sums) row[j] += bias;
    }
  }
  panel.change_each(
      [](T& sum) { sum = out_bytes == 2 ? quickly_activated(ACTIVATION, sum) : activate(ACTIVATION, sum); });
  if (p.epilogue.residual != 0) {
    for_each_sum<1>(p, tile, panel,
                    [&](T& sum, i64 element) { sum += load(p.epilogue.residual + element * out_bytes, OUT_DTYPE); });
  }
#endif
}

#if OUT_DTYPE == COMPUTE

FUNCTION void store(const HopperParameters& p, const Tile& tile, Panel& panel) {
  constexpr i32 length = OUT_ALIGNED ? Sums::run : 1;
  struct alignas(length * sizeof(T)) Run {
    T value[length];
  };
  for_each_sum<length>(p, tile, panel, [&](const T& first, i64 element) {
    Run run;
    UNROLL
    for (i32 done = 0; done < length; ++done) run.value[done] = (&first)[done];
    *reinterpret_cast<Run*>(&AT(T, p.target, element)) = run;
  });
}

#elif !OUT_ALIGNED

FUNCTION void store(const HopperParameters& p, const Tile& tile, Panel& panel) {
  for_each_sum<1>(p, tile, panel,
                  [&](T sum, i64 element) { AT(u16, p.target, element) = u16(encode_part(sum, OUT_DTYPE).x); });
}

#else

// Each warp hands its rows to the copy engine a panel at a time, and goes on to the next tile while they leave.
FUNCTION void store(const HopperParameters& p, const Tile& tile, Panel& panel) {
  const auto pair = [&](i32 i, i32 j) { return rounded_pair<OUT_DTYPE>(panel.sums[i][j], panel.sums[i][j + 1]); };
  const u32 staged = staging_start() + (2 * warp() + panel.number % 2) * PANEL_ROWS * SLICE_BYTES;
  if (lane() == 0) wait_for_stores<(panels > 1 ? 1 : 0)>();
  __syncwarp();
  UNROLL
  for (i32 block = 0; block < PANEL_COLUMNS / 16; ++block) {
    const i32 j = 4 * block;
    asm volatile("stmatrix.sync.aligned.m8n8.x4.shared.b16 [%0], {%1, %2, %3, %4};" ::"r"(
                     staged + chunk_offset(lane() % 16, 2 * block + lane() / 16)),
                 "r"(pair(0, j)), "r"(pair(1, j)), "r"(pair(0, j + 2)), "r"(pair(1, j + 2))
                 : "memory");
  }
  fence_for_engines();
  __syncwarp();
  const Corner corner{tile.column + panel.first_column(), tile.row + i32(warp()) * PANEL_ROWS, tile.layer};
  if (lane() == 0) store_box(p.out, corner, staged);
}

#endif

FUNCTION void write_results(const HopperParameters& p, const Tile& tile, Sums& sums) {
  // A copy of a long activation for each panel would not fit the instruction cache.
#ifdef EPILOGUE
  constexpr u32 unrolled = ACTIVATION > relu_activation ? 1 : panels;
#else
  constexpr u32 unrolled = panels;
#endif
#pragma unroll unrolled
  for (u32 number = 0; number < panels; ++number) {
    Panel panel(sums, number);
    finish(p, tile, panel);
    store(p, tile, panel);
  }
}
