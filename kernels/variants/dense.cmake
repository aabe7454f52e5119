# The variants of dense linear algebra. basic.cmake says what a list is for.

numcore_variant(portable/dense/row_order.h)
foreach(type DTYPE_F32 DTYPE_F64)
  numcore_variant(portable/dense/merge.h COMPUTE=${type})
endforeach()
foreach(type DTYPE_F32 DTYPE_F64 DTYPE_C64 DTYPE_C128)
  foreach(kernel check_pivots definite_tile lu_column qr_column reduce_column reduce_rest substitution update)
    numcore_variant(portable/dense/${kernel}.h COMPUTE=${type})
  endforeach()
  foreach(operation LU SOLVE CHOLESKY QR EIGEN SVD)
    numcore_variant(portable/dense/small.h COMPUTE=${type} OPERATION=SMALL_${operation})
  endforeach()
endforeach()
