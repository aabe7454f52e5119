# The variants for sparse matrices. basic.cmake says what a list is for.

foreach(type DTYPE_F32 DTYPE_F64 DTYPE_C64 DTYPE_C128)
  foreach(kernel vector matrix pieces substitute recur)
    numcore_variant(portable/sparse/${kernel}.h COMPUTE=${type})
  endforeach()
  foreach(ways 8 32)
    numcore_variant(portable/sparse/row_products.h COMPUTE=${type} WAYS=${ways})
  endforeach()
endforeach()

foreach(type DTYPE_F32 DTYPE_F64)
  numcore_variant(portable/sparse/vector.h EXACT=1 COMPUTE=${type} IS_WIDE=0)
endforeach()

foreach(ways 8 32)
  numcore_variant(portable/sparse/row_products.h WAYS=${ways})
endforeach()
numcore_variant(portable/sparse/merge_lists.h)
