# The variants of order statistics and distances. basic.cmake says what a list is for.

foreach(key_bytes 4 8)
  numcore_variant(portable/order_statistic.h KEY_BYTES=${key_bytes})
endforeach()
numcore_variant(portable/order_statistic.h EXACT=1 KEY_BYTES=4 BYTES=4 IS_FLOAT=1)

foreach(type DTYPE_F32 DTYPE_F64)
  foreach(term SQUARE ABSOLUTE GREATEST UNEQUAL)
    numcore_variant(portable/distances.h COMPUTE=${type} TERM=TERM_${term} SIDE=4)
  endforeach()
  numcore_variant(portable/distances.h COMPUTE=${type} TERM=TERM_POWER SIDE=1)
endforeach()
