# Finds nvcc and checks NUMCORE_CUDA_ARCH. CMake's CUDA language is not enabled: nvcc only writes PTX, and nothing
# of the toolkit is linked.
#
# Sets NUMCORE_WITH_CUDA, and if that is true NUMCORE_NVCC, NUMCORE_NVCC_VERSION (1000 * major + 10 * minor),
# NUMCORE_CUDA_INCLUDE_DIR and NUMCORE_CUDA_ARCHITECTURES.

include("${CMAKE_CURRENT_LIST_DIR}/EmbedCuda.cmake")

set(NUMCORE_CUDA AUTO CACHE STRING "Build the CUDA backend: ON, OFF, or AUTO for when nvcc is found")
set_property(CACHE NUMCORE_CUDA PROPERTY STRINGS AUTO ON OFF)

# The environment variable wins whenever it differs from what the last configuration saw.
set(architecture_help "The CUDA architectures to embed PTX for, such as sm_75 or sm_80;sm_90a")
if(NOT "$ENV{NUMCORE_CUDA_ARCH}" STREQUAL "" AND NOT "$ENV{NUMCORE_CUDA_ARCH}" STREQUAL "${NUMCORE_CUDA_ARCH_SEEN}"
   AND (DEFINED NUMCORE_CUDA_ARCH_SEEN OR NOT DEFINED NUMCORE_CUDA_ARCH))
  set(NUMCORE_CUDA_ARCH "$ENV{NUMCORE_CUDA_ARCH}" CACHE STRING "${architecture_help}" FORCE)
endif()
set(NUMCORE_CUDA_ARCH_SEEN "$ENV{NUMCORE_CUDA_ARCH}" CACHE INTERNAL "")
set(NUMCORE_CUDA_ARCH sm_80 CACHE STRING "${architecture_help}")

set(NUMCORE_WITH_CUDA FALSE)
if(NOT NUMCORE_CUDA)
  return()
endif()

numcore_find_nvcc()
if(NUMCORE_NVCC)
  file(REAL_PATH "${NUMCORE_NVCC}" real_nvcc)
  cmake_path(GET real_nvcc PARENT_PATH toolkit_bin)
  find_path(NUMCORE_CUDA_INCLUDE_DIR nvrtc.h HINTS "${toolkit_bin}/.."
            PATH_SUFFIXES include "targets/${CMAKE_SYSTEM_PROCESSOR}-linux/include")
  execute_process(COMMAND "${NUMCORE_NVCC}" --version OUTPUT_VARIABLE nvcc_banner ERROR_QUIET)
  if(NOT nvcc_banner MATCHES "release ([0-9]+)\\.([0-9]+)" OR CMAKE_MATCH_1 LESS 12)
    set(problem "${NUMCORE_NVCC} is not an nvcc of CUDA 12 or later")
  elseif(NOT NUMCORE_CUDA_INCLUDE_DIR)
    set(problem "nvrtc.h is not in the toolkit of ${NUMCORE_NVCC}")
  else()
    math(EXPR NUMCORE_NVCC_VERSION "1000 * ${CMAKE_MATCH_1} + 10 * ${CMAKE_MATCH_2}")
  endif()
else()
  set(problem "nvcc is not in CUDA_PATH ($ENV{CUDA_PATH}), CUDAToolkit_ROOT ($ENV{CUDAToolkit_ROOT}), PATH, \
/usr/local/cuda* or /opt/cuda")
endif()

if(NOT DEFINED NUMCORE_NVCC_VERSION)
  if(NOT NUMCORE_CUDA STREQUAL "AUTO")
    message(FATAL_ERROR "NUMCORE_CUDA is ${NUMCORE_CUDA}, but ${problem}. Install the CUDA toolkit and set CUDA_PATH "
                        "to its folder, or configure with -DNUMCORE_CUDA=OFF.")
  endif()
  message(STATUS "numcore: CUDA is off: ${problem}")
  return()
endif()

execute_process(COMMAND "${NUMCORE_NVCC}" --list-gpu-code OUTPUT_VARIABLE listed_architectures)
string(REGEX MATCHALL "[0-9]+" listed_architectures "${listed_architectures}")
list(SORT listed_architectures COMPARE NATURAL)
set(valid_architectures "")
foreach(number IN LISTS listed_architectures)
  if(number GREATER_EQUAL 75)
    list(APPEND valid_architectures sm_${number})
  endif()
  if(number GREATER_EQUAL 90)
    list(APPEND valid_architectures sm_${number}a)
  endif()
endforeach()

string(REGEX MATCHALL "[^;, ]+" NUMCORE_CUDA_ARCHITECTURES "${NUMCORE_CUDA_ARCH}")
list(REMOVE_DUPLICATES NUMCORE_CUDA_ARCHITECTURES)
set(bad_architectures ${NUMCORE_CUDA_ARCHITECTURES})
list(REMOVE_ITEM bad_architectures ${valid_architectures})
if(NOT "${bad_architectures}" STREQUAL "" OR "${NUMCORE_CUDA_ARCHITECTURES}" STREQUAL "")
  list(JOIN valid_architectures " " valid_architectures)
  message(FATAL_ERROR "NUMCORE_CUDA_ARCH is '${NUMCORE_CUDA_ARCH}'. Give one or more of: ${valid_architectures}")
endif()
set(NUMCORE_WITH_CUDA TRUE)

# Makes a plain `cmake --build` notice a new value in the environment too: each build records it in a file on which
# the configuration depends. Ninja acts on that at once, Make at the build after.
set(recorded_architectures "${PROJECT_BINARY_DIR}/NUMCORE_CUDA_ARCH.txt")
file(CONFIGURE OUTPUT "${recorded_architectures}" CONTENT "$ENV{NUMCORE_CUDA_ARCH}" @ONLY)
add_custom_target(numcore_record_architectures ALL
  COMMAND "${CMAKE_COMMAND}" -DNAME=NUMCORE_CUDA_ARCH "-DFILE=${recorded_architectures}"
          -P "${CMAKE_CURRENT_LIST_DIR}/RecordVariable.cmake"
  BYPRODUCTS "${recorded_architectures}"
  COMMENT "Checking NUMCORE_CUDA_ARCH"
  VERBATIM)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS "${recorded_architectures}")
