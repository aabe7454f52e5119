# The variants of the kernels that draw. basic.cmake says what a list is for.

numcore_variant(portable/random.h COMPUTE=DTYPE_U32 VECTOR=4)
numcore_variant(portable/random.h COMPUTE=DTYPE_F32 VECTOR=4)
numcore_variant(portable/random.h COMPUTE=DTYPE_F64 VECTOR=2)
numcore_variant(portable/random.h COMPUTE=DTYPE_U64 VECTOR=1)
numcore_variant(portable/random.h COMPUTE=DTYPE_U64 VECTOR=2)
numcore_variant(portable/sample.h COMPUTE=DTYPE_F64 VECTOR=1)
numcore_variant(portable/engine.h)
foreach(type DTYPE_F32 DTYPE_F64)
  numcore_variant(portable/sample.h COMPUTE=${type} VECTOR=2)
  numcore_variant(portable/sequence.h COMPUTE=${type})
endforeach()

# Exact: uniform and normal.
foreach(distribution 1 2)
  numcore_variant(portable/random.h EXACT=1 COMPUTE=DTYPE_F32 VECTOR=4 DISTRIBUTION=${distribution} IS_STORED=0
                  OUT_DTYPE=DTYPE_F32)
endforeach()
