# The kernel variants that CUDA builds ahead of time, and that either GPU backend runs from their first use.
#
# The general ones cover every operation between them, so that a driver is enough. The exact ones are the commonest
# cases at full speed. Their definitions are those that the planners in src/backend/gpu/ give;
# NUMCORE_LOG=debug prints them.

set(reals DTYPE_F32 DTYPE_F64)
set(inexact ${reals} DTYPE_C64 DTYPE_C128)
set(integers DTYPE_I32 DTYPE_U32 DTYPE_I64 DTYPE_U64)

# General.

foreach(type IN LISTS integers inexact)
  numcore_variant(portable/map.h COMPUTE=${type})
  numcore_variant(portable/reduce.h REDUCER=REDUCER_COUNT COMPUTE=${type})
endforeach()
foreach(type DTYPE_I64 ${inexact})
  numcore_variant(portable/reduce.h REDUCER=REDUCER_SUM COMPUTE=${type})
  numcore_variant(portable/reduce.h REDUCER=REDUCER_PROD COMPUTE=${type})
  numcore_variant(portable/scan.h COMPUTE=${type})
endforeach()
foreach(type IN LISTS integers reals)
  numcore_variant(portable/reduce.h REDUCER=REDUCER_EXTREMUM COMPUTE=${type})
  numcore_variant(portable/reduce.h REDUCER=REDUCER_POSITION COMPUTE=${type})
endforeach()
foreach(type IN LISTS reals)
  numcore_variant(portable/reduce.h REDUCER=REDUCER_VARIANCE COMPUTE=${type})
  numcore_variant(portable/reduce.h REDUCER=REDUCER_LOGSUMEXP COMPUTE=${type})
endforeach()
foreach(type DTYPE_I32 DTYPE_I64 ${inexact})
  numcore_variant(portable/reduce.h REDUCER=REDUCER_DOT COMPUTE=${type})
  numcore_variant(portable/gemm.h COMPUTE=${type})
endforeach()
numcore_variant(portable/map.h COMPUTE=DTYPE_BITS ARITY=1)
numcore_variant(portable/gather.h)
foreach(bytes 1 2 4)
  numcore_variant(portable/transpose.h BYTES=${bytes} TILE=64)
endforeach()
foreach(bytes 8 16)
  numcore_variant(portable/transpose.h BYTES=${bytes} TILE=32)
endforeach()

# The matrix units.

# A kernel of cuda/tile_product.h, with square tiles.
function(tensor_core_variant file tile stages)
  math(EXPR bytes "${stages} * 2 * ${tile} * 128")
  set(bound FROM)
  if(stages EQUAL 2)
    set(bound BELOW)
  endif()
  numcore_variant(${file} ${bound} 80 TILE_M=${tile} TILE_N=${tile} STAGES=${stages} SHARED_BYTES=${bytes} ${ARGN})
endfunction()

function(matrix_unit_variants input a_along_k b_along_k)
  set(sizes 64 128)
  set(depths 4 3)
  foreach(tile stages IN ZIP_LISTS sizes depths)
    set(shared INPUT=${input} A_ALONG_K=${a_along_k} B_ALONG_K=${b_along_k})
    tensor_core_variant(cuda/gemm_tensor_core.cu ${tile} ${stages} ${shared})
    if(input MATCHES "_(F16|I8)")
      tensor_core_variant(cuda/gemm_tensor_core.cu ${tile} 2 ${shared})
    endif()
    if(input MATCHES "F16")
      list(APPEND shared TILE_M=${tile} TILE_N=${tile})
      numcore_variant(vulkan/gemm_cooperative.comp ${shared})
      numcore_variant(vulkan/gemm_cooperative.comp ${shared} EXACT=1 LOOP_LIMIT=1)
    endif()
  endforeach()
endfunction()

foreach(a_along_k 0 1)
  foreach(b_along_k 0 1)
    matrix_unit_variants(DTYPE_F16 ${a_along_k} ${b_along_k})
    matrix_unit_variants(DTYPE_BF16 ${a_along_k} ${b_along_k})
  endforeach()
endforeach()
matrix_unit_variants(DTYPE_F32 1 1)
matrix_unit_variants(DTYPE_I8 1 1)

# Exact.

set(compute_F16 DTYPE_F32)
set(compute_BF16 DTYPE_F32)
set(compute_F32 DTYPE_F32)
set(compute_F64 DTYPE_F64)
set(vector_F16 8)
set(vector_BF16 8)
set(vector_F32 4)
set(vector_F64 2)

# A function of contiguous operands of one dtype, in this many loops. Each input is PACKED or a CONSTANT.
function(exact_map name type loops)
  list(LENGTH ARGN arity)
  set(definitions EXACT=1 BODY=nc_${name} ARITY=${arity} COMPUTE=${compute_${type}} VECTOR=${vector_${type}} STEPS=2
                  LOOP_LIMIT=${loops} OUT_DTYPE=DTYPE_${type} OUT_ACCESS=ACCESS_PACKED)
  set(operands A B C)
  foreach(operand access IN ZIP_LISTS operands ARGN)
    if(access STREQUAL "PACKED")
      list(APPEND definitions ${operand}_DTYPE=DTYPE_${type} ${operand}_ACCESS=ACCESS_PACKED)
    elseif(access)
      list(APPEND definitions ${operand}_DTYPE=${compute_${type}} ${operand}_ACCESS=ACCESS_CONSTANT)
    endif()
  endforeach()
  numcore_variant(portable/map.h ${definitions})
endfunction()

foreach(type F16 BF16 F32 F64)
  exact_map(add ${type} 1 PACKED PACKED)
  exact_map(multiply ${type} 1 PACKED PACKED)
  exact_map(add ${type} 2 PACKED PACKED)
endforeach()
foreach(name subtract divide)
  exact_map(${name} F32 1 PACKED PACKED)
endforeach()
foreach(name add multiply)
  exact_map(${name} F32 1 PACKED CONSTANT)
endforeach()
foreach(name exp log sqrt tanh)
  exact_map(${name} F32 1 PACKED)
endforeach()
exact_map(identity F32 1 CONSTANT)

set(unary EXACT=1 ARITY=1 STEPS=2 OUT_ACCESS=ACCESS_PACKED A_ACCESS=ACCESS_PACKED)
set(cast portable/map.h ${unary} BODY=nc_identity COMPUTE=DTYPE_F32 VECTOR=4 LOOP_LIMIT=1)
foreach(narrow DTYPE_F16 DTYPE_BF16)
  numcore_variant(${cast} A_DTYPE=DTYPE_F32 OUT_DTYPE=${narrow})
  numcore_variant(${cast} A_DTYPE=${narrow} OUT_DTYPE=DTYPE_F32)
endforeach()
foreach(loops 1 2)
  set(copy portable/map.h ${unary} COMPUTE=DTYPE_BITS LOOP_LIMIT=${loops})
  numcore_variant(${copy} A_DTYPE=DTYPE_U16 OUT_DTYPE=DTYPE_U16 VECTOR=8)
  numcore_variant(${copy} A_DTYPE=DTYPE_U32 OUT_DTYPE=DTYPE_U32 VECTOR=4)
  numcore_variant(${copy} A_DTYPE=DTYPE_U64 OUT_DTYPE=DTYPE_U64 VECTOR=2)
endforeach()

set(reduce portable/reduce.h EXACT=1 OPTION=0 KEPT_RANK=1 LOOP_LIMIT=2)
set(f32_rows COMPUTE=DTYPE_F32 A_DTYPE=DTYPE_F32 A_ACCESS=ACCESS_PACKED VECTOR=4)
foreach(reducer SUM EXTREMUM VARIANCE)
  numcore_variant(${reduce} ${f32_rows} REDUCER=REDUCER_${reducer} OUT_DTYPE=DTYPE_F32)
endforeach()
numcore_variant(${reduce} ${f32_rows} REDUCER=REDUCER_POSITION OUT_DTYPE=DTYPE_I64)
numcore_variant(${reduce} REDUCER=REDUCER_SUM COMPUTE=DTYPE_F32 A_DTYPE=DTYPE_F32 A_ACCESS=ACCESS_STRIDED VECTOR=1
                OUT_DTYPE=DTYPE_F32)
foreach(type F16 BF16 F32)
  numcore_variant(${reduce} REDUCER=REDUCER_DOT COMPUTE=DTYPE_F32 VECTOR=${vector_${type}} OUT_DTYPE=DTYPE_${type}
                  A_DTYPE=DTYPE_${type} A_ACCESS=ACCESS_PACKED B_DTYPE=DTYPE_${type} B_ACCESS=ACCESS_PACKED)
endforeach()

numcore_variant(portable/scan.h EXACT=1 ${f32_rows} MULTIPLIES=0 LOOP_LIMIT=1 OUT_DTYPE=DTYPE_F32
                OUT_ACCESS=ACCESS_PACKED)

set(types F32 F64)
set(widths 128 64)
foreach(type tile_n IN ZIP_LISTS types widths)
  foreach(b_along_k 0 1)
    numcore_variant(portable/gemm.h EXACT=1 COMPUTE=DTYPE_${type} TILE_M=128 TILE_N=${tile_n} RESIDENT=2 LOOP_LIMIT=1
                    VECTOR=${vector_${type}} A_ALONG_K=1 B_ALONG_K=${b_along_k}
                    A_DTYPE=DTYPE_${type} B_DTYPE=DTYPE_${type} OUT_DTYPE=DTYPE_${type}
                    A_ACCESS=ACCESS_PACKED B_ACCESS=ACCESS_PACKED OUT_ACCESS=ACCESS_PACKED)
  endforeach()
endforeach()
