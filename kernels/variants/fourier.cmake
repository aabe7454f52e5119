# The variants of the Fourier transforms. basic.cmake says what a list is for.

foreach(type DTYPE_F32 DTYPE_F64)
  numcore_variant(portable/fourier.h COMPUTE=${type})
endforeach()
