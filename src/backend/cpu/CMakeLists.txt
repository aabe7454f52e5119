numcore_add_part(cpu *.cpp)
numcore_calls_foreign_functions(blas.cpp blas_api.cpp lapack.cpp)
set_source_files_properties(strided_copy.cpp recur.cpp sparse_product.cpp substitute.cpp unpack.cpp
  PROPERTIES COMPILE_OPTIONS -O3)
# A short row is a few turns of a tiny loop, whose speed should not depend on where the linker puts it.
set_property(SOURCE sparse_product.cpp APPEND PROPERTY COMPILE_OPTIONS -falign-loops=32)

# Compiles simd/ in the namespace numcore::cpu::<name>, for that many vector registers of that many bytes.
#
# The linker keeps one copy of an inline function that several objects define, and could pick the one with the widest
# instructions. So simd/ shares none: -O3, in every kind of build, inlines the few that it takes from elsewhere.
function(numcore_add_instruction_set name vector_bytes vector_registers)
  numcore_add_part(cpu_${name} simd/*.cpp)
  target_compile_definitions(numcore_cpu_${name} PRIVATE
    NUMCORE_ISA=${name} NUMCORE_VECTOR_BYTES=${vector_bytes} NUMCORE_VECTOR_REGISTERS=${vector_registers})
  # Without traps and errno a selection between two results can become a blend; no value changes. The passes that GCC
  # is denied would turn selections back into branches, or merge loops that are apart on purpose.
  target_compile_options(numcore_cpu_${name} PRIVATE -O3 -fno-trapping-math -fno-math-errno ${ARGN}
    "$<$<CXX_COMPILER_ID:GNU>:--param=vect-epilogues-nomask=0;-fno-thread-jumps;-fno-tree-pre;-fno-tree-sink;-fno-loop-unroll-and-jam>"
    $<$<CXX_COMPILER_ID:Clang>:-Wno-pass-failed>)
endfunction()

# The vector type has no multiply-add of its own.
set_source_files_properties(simd/fourier.cpp simd/gemm.cpp PROPERTIES COMPILE_OPTIONS -ffp-contract=fast)

numcore_add_instruction_set(baseline 16 16)
if(CMAKE_SYSTEM_PROCESSOR MATCHES "^(x86_64|AMD64|amd64)$")
  set(avx2_flags -mavx2 -mfma -mf16c)
  set(avx512_flags ${avx2_flags} -mavx512f -mavx512bw -mavx512dq -mavx512vl -mprefer-vector-width=512)
  numcore_add_instruction_set(avx2 32 16 ${avx2_flags})
  numcore_add_instruction_set(avx512 64 32 ${avx512_flags})
  # clang-tidy checks a file once for each of its commands, and one copy is enough.
  set_target_properties(numcore_cpu_baseline numcore_cpu_avx512 PROPERTIES EXPORT_COMPILE_COMMANDS OFF)
endif()
