// The inner loop of complex matrix products, which is Eigen's.

#include <Eigen/Core>
#include <complex>

#include "backend/cpu/simd/target.hpp"

namespace numcore::cpu::NUMCORE_ISA {

template <class Real>
void multiply_complex(const ProductBlock& block) {
  using Number = std::complex<Real>;
  using Dense = Eigen::Matrix<Number, Eigen::Dynamic, Eigen::Dynamic, Eigen::RowMajor>;
  using Input = Eigen::Map<const Dense, Eigen::Unaligned, Eigen::OuterStride<>>;
  Eigen::Map<Dense, Eigen::Unaligned, Eigen::OuterStride<>> c(static_cast<Number*>(block.c), block.rows, block.columns,
                                                              Eigen::OuterStride<>(block.c_stride));
  if (!block.accumulate) c.setZero();
  for (Index start = 0; start < block.depth; start += product_run) {
    const Index depth = least(product_run, block.depth - start);
    const Input a(static_cast<const Number*>(block.a) + start, block.rows, depth, Eigen::OuterStride<>(block.a_stride));
    const Input b(static_cast<const Number*>(block.b) + start * block.columns, depth, block.columns,
                  Eigen::OuterStride<>(block.columns));
    c.noalias() += a * b;
  }
}

template void multiply_complex<float>(const ProductBlock&);
template void multiply_complex<double>(const ProductBlock&);

}  // namespace numcore::cpu::NUMCORE_ISA
