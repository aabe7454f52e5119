// The loops of dense linear algebra, for each type.

#include "backend/cpu/simd/bands.hpp"

namespace numcore::cpu::NUMCORE_ISA {
namespace {

template <class Math, int Operation>
int run_small(const dense::block::SmallParameters& block, Index matrix) {
  Math room;  // Left uninitialised: it is far larger than most matrices.
  const typename Math::Team team{matrix, true, 0, 1, 0, ROOM_PITCH(block.extent)};
  if constexpr (Operation == SMALL_SOLVE) return room.small_solve(team, block);
  if constexpr (Operation == SMALL_CHOLESKY) return room.small_cholesky(team, block);
  if constexpr (Operation == SMALL_LU) room.small_lu(team, block);
  if constexpr (Operation == SMALL_QR) room.small_qr(team, block);
  if constexpr (Operation == SMALL_EIGEN) room.small_eigen(team, block);
  if constexpr (Operation == SMALL_SVD) room.small_svd(team, block);
  return -1;
}

template <class Math>
void merge(const dense::block::MergeParameters& block, Index first, Index last) {
  if constexpr (!Math::T_IS_COMPLEX) {
    for (Index slot = first; slot < last; ++slot) {
      Math::run_merge_stage(block, slot / block.order, static_cast<int>(slot % block.order));
    }
  }
}

template <class T, class Part, class Math = typename Panels<T, Part>::Math>
constexpr DenseLoopsOfType loops_of{
    {run_small<Math, 0>, run_small<Math, 1>, run_small<Math, 2>, run_small<Math, 3>, run_small<Math, 4>,
     run_small<Math, 5>},
    merge<Math>,
    Panels<T, Part>::eliminate,
    Panels<T, Part>::exchange_rows,
    Panels<T, Part>::reflect,
    Panels<T, Part>::substitute,
    Panels<T, Part>::first_bad_pivot,
    Bands<T, Part>::tridiagonalize,
    Bands<T, Part>::bidiagonalize,
};

}  // namespace

constinit const DenseLoops dense_loops{for_each_dtype<DenseLoopsOfType>([]<DType Type>() -> DenseLoopsOfType {
  if constexpr (is_one_of<Type, f32, f64, c64, c128>) return loops_of<Stored<Type>, Stored<part_type(Type)>>;
  return {};
})};

}  // namespace numcore::cpu::NUMCORE_ISA
