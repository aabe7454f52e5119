// The steps of dense linear algebra on the CPU: the loops of one matrix, shared out over a batch and its parts.

#include "backend/dense/dense.hpp"

#include <numeric>

#include "backend/cpu/gemm.hpp"
#include "backend/cpu/kernels.hpp"
#include "backend/cpu/temporary.hpp"
#include "backend/cpu/thread_pool.hpp"
#include "backend/dense/matrices.hpp"
#include "core/arithmetic.hpp"

namespace numcore::cpu {
namespace {

using dense::batch_of;
using dense::columns_of;
using dense::matrices_of;
using dense::rows_of;

const DenseLoopsOfType& loops_for(const Tensor& x) { return loops().dense[x.dtype()]; }

std::byte* member_of(const Tensor& x, Index member) { return (elements_of(x) + member * x.strides()[0]).data; }
Index* indices_of(const Tensor& x, Index member) { return reinterpret_cast<Index*>(member_of(x, member)); }

Columns columns_in(const Tensor& x, Index member) {
  return {member_of(x, member), x.strides()[2], rows_of(x), columns_of(x)};
}

/// `products` is about how many multiply-adds a member takes.
void for_each_member(const Tensor& x, Index products, FunctionRef<void(Index)> work) {
  parallel_for(batch_of(x), products / 4 + 1, [&](Index first, Index last) {
    for (Index member = first; member < last; ++member) work(member);
  });
}

class CpuSteps final : public dense::Steps {
 public:
  [[nodiscard]] dense::Blocking blocking(DType dtype) const override {
    const Index small = size_of(dtype) > 8 ? 16 : 32;
    return {
        .lu_panel = 16, .qr_panel = 32, .definite = small, .triangle = Substitution::largest_order, .most_depth = 256};
  }

  [[nodiscard]] Tensor allocate(const Shape& shape, DType dtype) override { return new_temporary(shape, dtype); }

  void run(const Map& map) override { execute(map); }
  void run(const Copy& copy) override { execute(copy); }
  void run(const Reduce& reduce) override { execute(reduce); }
  void run(const Matmul& matmul) override { execute(matmul); }

  void run(const dense::Small& small) override {
    note("small_matrix");
    const dense::block::SmallParameters block = small.parameters();
    const auto loop = loops_for(small.a).small.at(static_cast<std::size_t>(small.operation));
    const Index sweeps = small.operation >= dense::Small::Operation::eigen ? 32 : 4;
    for_each_member(small.a, sweeps * (Index{block.rows} * block.columns * block.extent + 64), [&](Index member) {
      const int pivot = loop(block, member);
      if (pivot >= 0 && small.check.operation != nullptr) fail_pivot(small.check, member, batch_of(small.a), pivot);
    });
  }

  void run(const dense::Product& product) override {
    using enum dense::Product::Effect;
    note("update");
    const auto& [a, b, out, effect] = product;
    Products products{out.dtype(), last_two_axes(a), last_two_axes(b),        last_two_axes(out),
                      {},          effect != assign, effect == subtract_lower};
    for (int axis = 0; axis + 2 < out.rank(); ++axis) {
      products.batch.add_inner(out.shape()[axis], {a.strides()[axis], b.strides()[axis], out.strides()[axis]});
    }
    run_gemm(products);
  }

  void run(const dense::Merge& merge) override {
    note("merge");
    const dense::block::MergeParameters block = merge.parameters();
    const Index work = merge.stage == dense::Merge::Stage::roots ? 2 * merge.width + 64 : merge.width / 2 + 8;
    parallel_for(merge.values.size(), merge.stage == dense::Merge::Stage::deflate ? 8 : work,
                 [&](Index first, Index last) { loops_for(merge.values).merge(block, first, last); });
  }

  void eliminate_panel(const Tensor& a, Index begin, Index end, const Tensor& pivots) override {
    note("lu_panel");
    const Tensor panel = dense::part(a, {begin, rows_of(a)}, {begin, end});
    const Index width = end - begin;
    for_each_member(a, rows_of(panel) * width * width, [&](Index member) {
      Index* chosen = indices_of(pivots, member);
      loops_for(a).eliminate(columns_in(panel, member), chosen + begin);
      for (Index i = begin; i < end; ++i) chosen[i] += begin;
      const Columns whole = columns_in(a, member);
      const auto exchange_in = [&](Index first, Index last) {
        std::byte* start = member_of(a, member) + first * whole.pitch * element_bytes(a.dtype());
        loops_for(a).exchange_rows({start, whole.pitch, whole.rows, last - first}, chosen, begin, end);
      };
      parallel_for(whole.columns, 4 * width, [&](Index first, Index last) {
        exchange_in(first, std::min(last, begin));
        exchange_in(std::max(first, end), last);
      });
    });
  }

  void order_rows(const Tensor& pivots, const Tensor& order) override {
    for_each_member(order, 4 * columns_of(order), [&](Index member) {
      Index* rows = indices_of(order, member);
      const Index* chosen = indices_of(pivots, member);
      std::iota(rows, rows + columns_of(order), Index{0});
      for (Index i = 0; i < columns_of(pivots); ++i) std::swap(rows[i], rows[chosen[i]]);
    });
  }

  void reflect_panel(const Tensor& a, Index begin, Index end, const Tensor& taus) override {
    note("qr_panel");
    const Tensor panel = dense::part(a, {begin, rows_of(a)}, {begin, end});
    const Tensor own_taus = narrow(taus, 1, begin, end - begin);
    for_each_member(a, rows_of(panel) * columns_of(panel) * columns_of(panel), [&](Index member) {
      loops_for(a).reflect(columns_in(panel, member), member_of(own_taus, member));
    });
  }

  void factor_definite(const Tensor& a) override { run(dense::Small{dense::Small::Operation::cholesky, a, a}); }

  void substitute(const Tensor& a, bool has_unit_diagonal, const Tensor& b) override {
    note("substitution");
    constexpr Index sides = 64;
    const Index order = rows_of(a);
    const Index pieces = ceil_div(columns_of(b), sides);
    const Substitution whole{matrices_of(&a), matrices_of(&b), 0, order, 0, columns_of(b), has_unit_diagonal};
    parallel_for(batch_of(a) * pieces, 4 * order * sides, [&](Index first, Index last) {
      for (Substitution job = whole; first < last; first += ceil_div(job.last_side - job.first_side, sides)) {
        job.matrix = first / pieces;
        job.first_side = first % pieces * sides;
        job.last_side = std::min(whole.last_side, job.first_side + (last - first) * sides);
        loops_for(a).substitute(job);
      }
    });
  }

  void check_diagonal(const Tensor& a, PivotCheck check) override {
    const dense::block::Matrices matrices = matrices_of(&a);
    for_each_member(a, 8 * rows_of(a), [&](Index member) {
      const Index pivot = loops_for(a).first_bad_pivot(matrices, member, rows_of(a), check.pivots == Pivots::positive);
      if (pivot >= 0) fail_pivot(check, member, batch_of(a), pivot);
    });
  }

  void tridiagonalize(const Tensor& a, const dense::Band& band) override {
    note("tridiagonalize");
    reduce(loops_for(a).tridiagonalize, a, band);
  }

  void bidiagonalize(const Tensor& a, const dense::Band& band) override {
    note("bidiagonalize");
    reduce(loops_for(a).bidiagonalize, a, band);
  }

 private:
  static void reduce(void (*loop)(const BandReduction&), const Tensor& a, const dense::Band& band) {
    for_each_member(a, rows_of(a) * columns_of(a) * 32, [&](Index member) {
      Scratch vectors(reduction_vectors * rows_of(a) * element_bytes(a.dtype()));
      loop({columns_in(a, member), member_of(band.diagonals, member), member_of(band.taus, member), vectors.data()});
    });
  }
};

}  // namespace

#define NUMCORE_RUN(Type)               \
  void execute(const Type& primitive) { \
    CpuSteps steps;                     \
    dense::run(steps, primitive);       \
  }
NUMCORE_LINALG_PRIMITIVES(NUMCORE_RUN)
#undef NUMCORE_RUN

}  // namespace numcore::cpu
