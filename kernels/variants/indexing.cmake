# The variants of the kernels that gather, scatter, sort, compact and search. See basic.cmake.

# General.

foreach(key_bytes 4 8)
  foreach(kernel sort_tiny sort_short radix_count radix_move select search)
    numcore_variant(portable/${kernel}.h KEY_BYTES=${key_bytes})
  endforeach()
endforeach()
numcore_variant(portable/compact.h TALLY=1)
numcore_variant(portable/compact.h)
numcore_variant(portable/scatter.h ACTION=SCATTER_KEY COMPUTE=DTYPE_BITS)
numcore_variant(portable/scatter.h ACTION=SCATTER_STORE COMPUTE=DTYPE_BITS)
numcore_variant(portable/scatter.h ACTION=SCATTER_ADD COMPUTE=DTYPE_I64)
numcore_variant(portable/scatter.h ACTION=SCATTER_ADD COMPUTE=DTYPE_F32 ADDS_F64=1)
foreach(type I32 U32 F32)
  numcore_variant(portable/scatter.h ACTION=SCATTER_EXTREME COMPUTE=DTYPE_${type})
endforeach()
foreach(type BITS I32 U32 I64 U64 F32 F64 C64 C128)
  numcore_variant(portable/fold.h COMPUTE=DTYPE_${type})
endforeach()

# Exact: sorting f32, and choosing rows.

set(f32_keys EXACT=1 KEY_BYTES=4 BYTES=4 IS_FLOAT=1)
numcore_variant(portable/sort_short.h ${f32_keys})
numcore_variant(portable/select.h ${f32_keys} VECTOR=4)
numcore_variant(portable/gather.h EXACT=1 BYTES=16 INDEX_DTYPE=DTYPE_I64 LOOP_LIMIT=2)
numcore_variant(portable/radix_count.h ${f32_keys})
foreach(position_bytes 0 4 8)
  numcore_variant(portable/radix_move.h ${f32_keys} POSITION_BYTES=${position_bytes})
endforeach()

# The running sums of digits' counts, and of masks'.
set(running_counts portable/scan.h EXACT=1 COMPUTE=DTYPE_I64 MULTIPLIES=0 VECTOR=2 LOOP_LIMIT=1 A_ACCESS=ACCESS_PACKED
                   OUT_DTYPE=DTYPE_I64 OUT_ACCESS=ACCESS_PACKED)
numcore_variant(${running_counts} A_DTYPE=DTYPE_U32)
numcore_variant(${running_counts} A_DTYPE=DTYPE_I64)
