# The variants of the special functions. basic.cmake says what a list is for.

numcore_variant(portable/map.h TIER=1 COMPUTE=DTYPE_F32)
numcore_variant(portable/map.h TIER=1 COMPUTE=DTYPE_F64)
numcore_variant(portable/map.h TIER=2 COMPUTE=DTYPE_F64)
numcore_variant(portable/map.h TIER=2 COMPUTE=DTYPE_C128)
