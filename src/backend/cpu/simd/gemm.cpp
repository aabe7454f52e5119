// The inner loops of matrix products. A tile of the output fills three quarters of the vector
// registers; each step broadcasts one element of each of its rows of `a`, and multiplies a row of a panel of `b`.
// The multiply-add units bound it.
//
// Eigen 3.4 measured slower in every type tried. On one Zen 3 core with AVX2, in 10^9 operations a second, Eigen
// against these loops: f32 63 and 80, c64 39 and 89, i32 5 and 66, i64 5 and 10.

#include "backend/cpu/simd/target.hpp"

namespace numcore::cpu::NUMCORE_ISA {
namespace {

constexpr int tile_vectors = vector_registers >= 32 ? 3 : 2;
constexpr int tile_rows = vector_registers * 3 / 4 / tile_vectors;

/// `T` is unsigned for integers, so that they wrap. A `Transposed` `a` is column-major.
template <class T, bool Transposed = false>
struct Gemm {
  using Vector [[gnu::vector_size(vector_bytes)]] = T;
  using UnalignedVector [[gnu::vector_size(vector_bytes), gnu::aligned(alignof(T)), gnu::may_alias]] = T;
  static constexpr int lanes = vector_bytes / sizeof(T);
  static constexpr int panel_width = tile_vectors * lanes;

  static Index offset_in_a(Index row, Index k, Index stride) {
    return Transposed ? k * stride + row : row * stride + k;
  }

  struct Tile {
    const T* a;
    Index a_stride;
    const T* b;
    T* c;
    Index c_stride;
    Index depth;
    bool accumulate;
  };

  template <int Rows, int Vectors>
  static void multiply_tile(const Tile& tile) {
    const T* a = tile.a;
    const Index a_stride = tile.a_stride;
    const auto* b = reinterpret_cast<const UnalignedVector*>(tile.b);
    T* c = tile.c;
    const Index c_stride = tile.c_stride;

    Vector sums[Rows][Vectors];
    UNROLL
    for (int i = 0; i < Rows; ++i) {
      __builtin_prefetch(c + i * c_stride + Vectors * lanes - 1, 1);
      UNROLL
      for (int j = 0; j < Vectors; ++j) {
        __builtin_prefetch(c + i * c_stride + j * lanes, 1);
        sums[i][j] = Vector{};
      }
    }

    // Unrolling this loop makes GCC spill the sums, which halves the speed.
    for (Index k = 0; k < tile.depth; ++k) {
      UNROLL
      for (int i = 0; i < Rows; ++i) {
        const T factor = a[offset_in_a(i, k, a_stride)];
        UNROLL
        for (int j = 0; j < Vectors; ++j) sums[i][j] += factor * b[k * tile_vectors + j];
      }
    }

    const bool accumulate = tile.accumulate;
    UNROLL
    for (int i = 0; i < Rows; ++i) {
      auto* out = reinterpret_cast<UnalignedVector*>(c + i * c_stride);
      UNROLL
      for (int j = 0; j < Vectors; ++j) out[j] = accumulate ? out[j] + sums[i][j] : sums[i][j];
    }
  }

  using TileLoop = void (*)(const Tile&);

  /// By rows and then vectors, each less one.
  template <int... Shape>
  static TileLoop tile_loop(Index rows, Index vectors, std::integer_sequence<int, Shape...>) {
    static constexpr TileLoop table[]{multiply_tile<Shape / tile_vectors + 1, Shape % tile_vectors + 1>...};
    return table[(rows - 1) * tile_vectors + (vectors - 1)];
  }

  /// Any tile up to the full size. One that ends inside a vector goes by way of a buffer.
  static void multiply_any_tile(const Tile& tile, Index rows, Index columns) {
    const TileLoop loop =
        tile_loop(rows, (columns + lanes - 1) / lanes, std::make_integer_sequence<int, tile_rows * tile_vectors>());
    if (columns % lanes == 0) return loop(tile);
    alignas(vector_bytes) T sums[tile_rows][panel_width];
    loop({tile.a, tile.a_stride, tile.b, sums[0], panel_width, tile.depth, false});
    for (Index i = 0; i < rows; ++i) {
      T* out = tile.c + i * tile.c_stride;
      for (Index j = 0; j < columns; ++j) out[j] = tile.accumulate ? out[j] + sums[i][j] : sums[i][j];
    }
  }

  static void multiply(const ProductBlock& block) {
    const T* a = static_cast<const T*>(block.a);
    const T* b = static_cast<const T*>(block.b);
    T* c = static_cast<T*>(block.c);
    for (Index row = 0; row < block.rows; row += tile_rows) {
      for (Index start = 0; start < block.depth; start += product_run) {
        for (Index column = 0; column < block.columns; column += panel_width) {
          // Each tile fetches its share of the next rows of `a`, which nothing else would foresee.
          for (Index i = row + tile_rows; !Transposed && i < least<Index>(block.rows, row + 2 * tile_rows); ++i) {
            __builtin_prefetch(a + i * block.a_stride + least(start + column, block.depth - 1), 0, 2);
          }
          const Tile tile{a + offset_in_a(row, start, block.a_stride),
                          block.a_stride,
                          b + column * block.depth + start * panel_width,
                          c + row * block.c_stride + column,
                          block.c_stride,
                          least(product_run, block.depth - start),
                          block.accumulate || start > 0};
          multiply_any_tile(tile, least<Index>(tile_rows, block.rows - row),
                            least<Index>(panel_width, block.columns - column));
        }
      }
    }
  }

  static void pack(const void* source, Index stride, Index depth, Index columns, void* panels) {
    // A few rows at a time keep both the reads and the writes in runs that the prefetcher follows.
    constexpr Index band = 8;
    for (Index start = 0; start < depth; start += band) {
      for (Index column = 0; column < columns; column += panel_width) {
        const Index width = columns - column;
        for (Index k = start; k < least(depth, start + band); ++k) {
          const T* from = static_cast<const T*>(source) + k * stride + column;
          T* to = static_cast<T*>(panels) + column * depth + k * panel_width;
          if (width >= panel_width) {
            for (int j = 0; j < tile_vectors; ++j) {
              reinterpret_cast<UnalignedVector*>(to)[j] = reinterpret_cast<const UnalignedVector*>(from)[j];
            }
          } else {
            for (int j = 0; j < panel_width; ++j) to[j] = j < width ? from[j] : T{0};
          }
        }
      }
    }
  }
};

/// A complex product is a real one of twice the depth and width, if each element of `b` is packed as the matrix that
/// multiplies by it (Van Zee's "1m" method, 2020). `a` and `c` are used as they are.
template <class Real>
struct ComplexGemm {
  static constexpr int real_width = Gemm<Real>::panel_width;
  static constexpr int panel_width = real_width / 2;

  static void multiply(const ProductBlock& block) {
    Gemm<Real>::multiply({block.a, 2 * block.a_stride, block.b, block.c, 2 * block.c_stride, block.rows,
                          2 * block.columns, 2 * block.depth, block.accumulate});
  }

  static void pack(const void* source, Index stride, Index depth, Index columns, void* panels) {
    for (Index k = 0; k < depth; ++k) {
      for (Index column = 0; column < columns; column += panel_width) {
        const Real* from = static_cast<const Real*>(source) + 2 * (k * stride + column);
        Real* upper = static_cast<Real*>(panels) + 4 * (column * depth + k * panel_width);
        Real* lower = upper + real_width;
        const Index width = 2 * least<Index>(panel_width, columns - column);
        NUMCORE_INDEPENDENT
        for (Index j = 0; j < width; j += 2) {
          upper[j] = lower[j + 1] = from[j];
          upper[j + 1] = from[j + 1];
          lower[j] = -from[j + 1];
        }
        for (Index j = width; j < real_width; ++j) upper[j] = lower[j] = 0;
      }
    }
  }
};

template <class T>
void multiply_small(const SmallProducts& products) {
  const auto [a, b, first_out, count, rows, columns, depth] = products;
  T* out = static_cast<T*>(first_out);
  for (Index matrix = 0; matrix < count; ++matrix) {
    for (Index i = 0; i < rows; ++i) {
      const T* row = static_cast<const T*>(a.data) + matrix * a.matrix_stride + i * a.row_stride;
      for (Index j = 0; j < columns; ++j) {
        const T* column = static_cast<const T*>(b.data) + matrix * b.matrix_stride + j * b.column_stride;
        T sum{};
        for (Index k = 0; k < depth; ++k) sum = math::nc_fma(row[k * a.column_stride], column[k * b.row_stride], sum);
        *out++ = sum;
      }
    }
  }
}

template <class T>
constexpr auto transposed_loop() -> void (*)(const ProductBlock&) {
  if constexpr (std::is_floating_point_v<T>) return Gemm<T, true>::multiply;
  return nullptr;
}

template <class T, class Method = Gemm<T>>
constexpr ProductLoops packed_loops{Method::multiply,  transposed_loop<T>(), Method::pack,
                                    multiply_small<T>, Method::panel_width,  (Complex<T> ? 2 : 1) * sizeof(T),
                                    tile_rows};

}  // namespace

constinit const ByDType<ProductLoops> product_loops = for_each_dtype<ProductLoops>([]<DType Compute>() -> ProductLoops {
  using T = Stored<Compute>;
  if constexpr (is_one_of<Compute, f32, f64>) return packed_loops<T>;
  if constexpr (is_one_of<Compute, i32, i64>) return packed_loops<std::make_unsigned_t<T>>;
  if constexpr (is_complex(Compute)) return packed_loops<T, ComplexGemm<decltype(T::re)>>;
  return {};
});

}  // namespace numcore::cpu::NUMCORE_ISA
