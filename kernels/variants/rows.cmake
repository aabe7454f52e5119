# The variants of softmax and the norms. basic.cmake says what a list is for.

foreach(type DTYPE_F32 DTYPE_F64)
  numcore_variant(portable/normalize.h COMPUTE=${type})
endforeach()
