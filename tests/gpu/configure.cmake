# What cmake/Cuda.cmake does with good and bad settings, tried in a project that includes nothing else.

file(REMOVE_RECURSE "${SCRATCH}")
file(WRITE "${SCRATCH}/CMakeLists.txt" "
cmake_minimum_required(VERSION 3.25)
project(probe LANGUAGES NONE)
if(HIDE_PROGRAMS)
  set(CMAKE_FIND_ROOT_PATH \"${SCRATCH}\")
  set(CMAKE_FIND_ROOT_PATH_MODE_PROGRAM ONLY)
endif()
include(\"${SOURCE}/cmake/Cuda.cmake\")
message(STATUS \"cuda=\${NUMCORE_WITH_CUDA} for \${NUMCORE_CUDA_ARCHITECTURES}.\")
")

# Configures in `folder`, and checks the exit status and the output.
function(expect status pattern folder architecture)
  execute_process(COMMAND "${CMAKE_COMMAND}" -E env "NUMCORE_CUDA_ARCH=${architecture}"
                          "${CMAKE_COMMAND}" -S "${SCRATCH}" -B "${SCRATCH}/${folder}" -G Ninja ${ARGN}
                  RESULT_VARIABLE result OUTPUT_VARIABLE output ERROR_VARIABLE output)
  string(REGEX REPLACE "[ \n]+" " " output "${output}")
  if(NOT result EQUAL status OR NOT output MATCHES "${pattern}")
    message(FATAL_ERROR "Expected status ${status} and '${pattern}', and got ${result}: ${output}")
  endif()
endfunction()

set(hidden -DHIDE_PROGRAMS=ON)
expect(0 "CUDA is off: nvcc is not in CUDA_PATH.*cuda=FALSE" optional "" ${hidden})
expect(1 "CUDAToolkit_ROOT.*PATH, /usr/local/cuda.*/opt/cuda.*Install the CUDA toolkit" required "" ${hidden}
       -DNUMCORE_CUDA=ON)

if(HAS_CUDA)
  set(nvcc "-DNUMCORE_NVCC=${NVCC}")
  expect(0 "cuda=TRUE for sm_80\\." found "" ${nvcc})
  expect(0 "for sm_75;sm_90a\\." found "sm_75,sm_90a")
  expect(0 "for sm_86\\." found "sm_75,sm_90a" -DNUMCORE_CUDA_ARCH=sm_86)
  expect(0 "for sm_89\\." found sm_89)
  expect(1 "is 'sm_99'. Give one or more of: sm_75 sm_80 .*sm_90a" found sm_99)

  # A build, with no configuration of its own, follows the variable.
  expect(0 "for sm_80\\." built "" ${nvcc})
  execute_process(COMMAND "${CMAKE_COMMAND}" -E env NUMCORE_CUDA_ARCH=sm_75 "${CMAKE_COMMAND}" --build "${SCRATCH}/built"
                  OUTPUT_VARIABLE output)
  if(NOT output MATCHES "for sm_75\\.")
    message(FATAL_ERROR "The build did not notice NUMCORE_CUDA_ARCH=sm_75: ${output}")
  endif()
endif()
