# Puts the kernel sources, the list of variants, and the PTX of those variants into the library.

set(kernel_root "${PROJECT_SOURCE_DIR}/kernels")
if(NUMCORE_WITH_CUDA)
  find_program(NUMCORE_GZIP gzip REQUIRED)  # It shrinks PTX to a sixth.
endif()

# numcore_variant(<file> [FROM <architecture>] [BELOW <architecture>] <NAME=VALUE>...)
# Lists one variant. It is compiled for each CUDA architecture within the bounds, unless it is for Vulkan alone.
function(numcore_variant file)
  cmake_parse_arguments(PARSE_ARGV 1 variant "" "FROM;BELOW" "")
  set(definitions ${variant_UNPARSED_ARGUMENTS})
  list(SORT definitions)
  string(JOIN " " key ${file} ${definitions})
  set_property(GLOBAL APPEND_STRING PROPERTY numcore_listed_rows "    \"${key}\",\n")
  if(NOT NUMCORE_WITH_CUDA OR file MATCHES "^vulkan/")
    return()
  endif()

  list(TRANSFORM definitions PREPEND -D)
  string(MD5 hash "${key}")
  string(SUBSTRING "${hash}" 0 10 hash)
  cmake_path(GET file STEM stem)
  foreach(architecture IN LISTS NUMCORE_CUDA_ARCHITECTURES)
    string(REGEX MATCH "[0-9]+" number ${architecture})
    if((variant_FROM AND number LESS variant_FROM) OR (variant_BELOW AND number GREATER_EQUAL variant_BELOW))
      continue()
    endif()
    string(REPLACE sm_ compute_ target ${architecture})
    set(ptx "${PROJECT_BINARY_DIR}/ptx/${architecture}/${stem}-${hash}.ptx")
    file(MAKE_DIRECTORY "${PROJECT_BINARY_DIR}/ptx/${architecture}")
    add_custom_command(
      OUTPUT "${ptx}.gz"
      COMMAND "${NUMCORE_NVCC}" -x cu -ptx -arch=${target} -std=c++17 --fmad=false -I "${kernel_root}"
              -include dialect/cuda.h ${definitions} "${kernel_root}/${file}" -o "${ptx}" -MD -MF "${ptx}.d" -MT "${ptx}.gz"
      COMMAND "${NUMCORE_GZIP}" --force --no-name "${ptx}"
      DEPENDS "${kernel_root}/${file}"
      DEPFILE "${ptx}.d"
      COMMENT "Compiling for ${architecture}: ${key}"
      VERBATIM)
    set(symbol numcore_ptx_${architecture}_${hash})
    set_property(GLOBAL APPEND PROPERTY numcore_ptx_files "${ptx}.gz")
    set_property(GLOBAL APPEND_STRING PROPERTY numcore_embeddings "EMBED(${symbol}, \"${ptx}.gz\")\n")
    set_property(GLOBAL APPEND_STRING PROPERTY numcore_ptx_rows
                 "    EmbeddedPtx{\"${key}\", \"${architecture}\", ${symbol}, ${symbol}_end},\n")
  endforeach()
endfunction()

# Writes the C++ file that holds it all, and sets <result> to its path.
function(numcore_embed_kernels result)
  get_property(listed_rows GLOBAL PROPERTY numcore_listed_rows)
  get_property(ptx_rows GLOBAL PROPERTY numcore_ptx_rows)
  get_property(ptx_files GLOBAL PROPERTY numcore_ptx_files)
  get_property(embeddings GLOBAL PROPERTY numcore_embeddings)
  list(LENGTH ptx_files ptx_count)

  file(GLOB_RECURSE sources CONFIGURE_DEPENDS RELATIVE "${kernel_root}"
       "${kernel_root}/*.h" "${kernel_root}/*.def" "${kernel_root}/*.cu" "${kernel_root}/*.comp")
  set(source_rows "")
  foreach(source IN LISTS sources)
    string(MAKE_C_IDENTIFIER "numcore_source_${source}" symbol)
    string(APPEND embeddings "EMBED(${symbol}, \"${kernel_root}/${source}\")\n")
    string(APPEND source_rows "    EmbeddedFile{\"${source}\", ${symbol}},\n")
  endforeach()
  list(TRANSFORM sources PREPEND "${kernel_root}/")

  set(generated "${CMAKE_CURRENT_BINARY_DIR}/embedded_data.cpp")
  configure_file("${PROJECT_SOURCE_DIR}/cmake/embedded_data.cpp.in" "${generated}" @ONLY)
  set_property(SOURCE "${generated}" PROPERTY OBJECT_DEPENDS ${sources} ${ptx_files})
  set(${result} "${generated}" PARENT_SCOPE)

  if(NUMCORE_WITH_CUDA)
    foreach(architecture IN LISTS NUMCORE_CUDA_ARCHITECTURES)
      set(files ${ptx_files})
      list(FILTER files INCLUDE REGEX "/ptx/${architecture}/")
      list(LENGTH files count)
      message(STATUS "numcore: CUDA is on: ${NUMCORE_NVCC} compiles ${count} kernels to PTX for ${architecture}")
    endforeach()
  endif()
endfunction()
