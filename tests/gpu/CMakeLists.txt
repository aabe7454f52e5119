# The tests of what only the GPU backends have. None of them needs a GPU.

# Makes each TEST_CASE of `source` a process of its own, since a driver is loaded once in a process.
function(numcore_add_isolated_tests prefix target source)
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${source})
  file(STRINGS ${source} cases REGEX "^TEST_CASE\\(")
  list(TRANSFORM cases REPLACE "^TEST_CASE\\(\"([^\"]+)\".*" "\\1")
  foreach(case IN LISTS cases)
    add_test(NAME "${prefix}: ${case}" COMMAND ${target} "--test-case=${case}")
    set_tests_properties("${prefix}: ${case}" PROPERTIES TIMEOUT 300 ${ARGN})
  endforeach()
endfunction()

function(numcore_add_gpu_test_program target)
  add_executable(${target} ${ARGN})
  target_link_libraries(${target} PRIVATE numcore_test_support numcore_objects)
  target_compile_options(${target} PRIVATE -O0)
endfunction()

# Makes one program of all the files that match `pattern`, and isolated tests of it with the properties in ARGN.
function(numcore_add_isolated_suite prefix target pattern)
  file(GLOB sources CONFIGURE_DEPENDS RELATIVE "${CMAKE_CURRENT_SOURCE_DIR}" "${pattern}")
  numcore_add_gpu_test_program(${target} ${sources})
  foreach(source IN LISTS sources)
    numcore_add_isolated_tests(${prefix} ${target} ${source} ${ARGN})
  endforeach()
endfunction()

# Checks the words with which a backend is refused under the environment in ARGN.
function(numcore_add_refusal_test backend situation words)
  add_test(NAME "${backend}: ${situation}" COMMAND numcore_tests)
  set_tests_properties("${backend}: ${situation}" PROPERTIES ENVIRONMENT "NUMCORE_DEVICE=${backend};${ARGN}"
                       PASS_REGULAR_EXPRESSION "${backend}:0 is not available: .*${words}")
endfunction()

# Libraries that do not load, which hide any that the machine has.
set(unloadable "${CMAKE_CURRENT_BINARY_DIR}/unloadable")
file(WRITE "${unloadable}/libcuda.so.1" "")
file(WRITE "${unloadable}/libvulkan.so.1" "")

add_test(NAME configure COMMAND "${CMAKE_COMMAND}" "-DSOURCE=${PROJECT_SOURCE_DIR}" "-DNVCC=${NUMCORE_NVCC}"
         "-DHAS_CUDA=${NUMCORE_WITH_CUDA}" "-DSCRATCH=${CMAKE_CURRENT_BINARY_DIR}/configure"
         -P "${CMAKE_CURRENT_SOURCE_DIR}/configure.cmake")

if(NUMCORE_WITH_CUDA)
  # It has the driver's soname, so a program that links it gets it from dlopen too.
  add_library(numcore_fake_cuda SHARED fake_cuda.cpp)
  target_include_directories(numcore_fake_cuda SYSTEM PUBLIC "${NUMCORE_CUDA_INCLUDE_DIR}")
  set_target_properties(numcore_fake_cuda PROPERTIES OUTPUT_NAME cuda SOVERSION 1 CXX_VISIBILITY_PRESET default
                        LIBRARY_OUTPUT_DIRECTORY "${CMAKE_CURRENT_BINARY_DIR}/fake")

  numcore_add_isolated_suite(cuda numcore_cuda_tests "cuda*_test.cpp")
  target_link_libraries(numcore_cuda_tests PRIVATE numcore_fake_cuda)
  cmake_path(REPLACE_FILENAME NUMCORE_NVCC ptxas OUTPUT_VARIABLE ptxas)
  target_compile_definitions(numcore_cuda_tests PRIVATE NUMCORE_PTXAS="${ptxas}")

  numcore_add_refusal_test(cuda "no driver" "install one" "LD_LIBRARY_PATH=${unloadable}")
  find_file(NUMCORE_CUDA_STUB libcuda.so PATHS "${NUMCORE_CUDA_INCLUDE_DIR}/.." PATH_SUFFIXES lib/stubs lib64/stubs
            NO_DEFAULT_PATH)
  if(NUMCORE_CUDA_STUB)
    file(MAKE_DIRECTORY "${CMAKE_CURRENT_BINARY_DIR}/stub")
    file(CREATE_LINK "${NUMCORE_CUDA_STUB}" "${CMAKE_CURRENT_BINARY_DIR}/stub/libcuda.so.1" SYMBOLIC)
    numcore_add_refusal_test(cuda "the toolkit's stub" "off the library path"
                             "LD_LIBRARY_PATH=${CMAKE_CURRENT_BINARY_DIR}/stub")
  endif()
endif()

if(NUMCORE_WITH_VULKAN)
  set(skip SKIP_REGULAR_EXPRESSION "vulkan:0 is not available" LABELS vulkan)
  numcore_add_isolated_suite(vulkan numcore_vulkan_tests "vulkan*_test.cpp" ENVIRONMENT NUMCORE_DEVICE=vulkan ${skip})
  target_include_directories(numcore_vulkan_tests SYSTEM PRIVATE "${NUMCORE_VULKAN_INCLUDE_DIR}")

  numcore_add_refusal_test(vulkan "no loader" "install libvulkan1" "LD_LIBRARY_PATH=${unloadable}")
  numcore_add_refusal_test(vulkan "no driver" "the GPU's driver" VK_DRIVER_FILES=/nonexistent VK_ICD_FILENAMES=/nonexistent)

  find_library(NUMCORE_VULKAN_LOADER libvulkan.so.1 HINTS $ENV{VULKAN_SDK} PATH_SUFFIXES lib)
  if(NUMCORE_VULKAN_LOADER)
    # It has the loader's soname, as the CUDA double has the driver's.
    add_library(numcore_faulty_vulkan SHARED faulty_vulkan.cpp)
    target_include_directories(numcore_faulty_vulkan SYSTEM PRIVATE "${NUMCORE_VULKAN_INCLUDE_DIR}")
    target_compile_definitions(numcore_faulty_vulkan PRIVATE NUMCORE_REAL_LOADER="${NUMCORE_VULKAN_LOADER}")
    target_link_libraries(numcore_faulty_vulkan PRIVATE ${CMAKE_DL_LIBS})
    set_target_properties(numcore_faulty_vulkan PROPERTIES OUTPUT_NAME vulkan SOVERSION 1 CXX_VISIBILITY_PRESET default
                          LIBRARY_OUTPUT_DIRECTORY "${CMAKE_CURRENT_BINARY_DIR}/faulty")
    numcore_add_isolated_suite(faulty_vulkan numcore_faulty_vulkan_tests faulty_vulkan_test.cpp
                               ENVIRONMENT NUMCORE_DEVICE=cpu ${skip})
    target_link_libraries(numcore_faulty_vulkan_tests PRIVATE numcore_faulty_vulkan)
  endif()

  # The layers write what they find to standard output, and the loader says there whether it found them.
  add_test(NAME api.vulkan.validated COMMAND numcore_tests)
  set_tests_properties(api.vulkan.validated PROPERTIES ${skip} TIMEOUT 1800
    ENVIRONMENT "NUMCORE_DEVICE=vulkan;VK_LOADER_DEBUG=layer;VK_INSTANCE_LAYERS=VK_LAYER_KHRONOS_validation;\
VK_LAYER_ENABLES=VK_VALIDATION_FEATURE_ENABLE_SYNCHRONIZATION_VALIDATION_EXT"
    PASS_REGULAR_EXPRESSION "Insert instance layer [^\n]*validation.*Status: SUCCESS"
    FAIL_REGULAR_EXPRESSION "VUID-|SYNC-HAZARD|Validation (Error|Warning)")

  if(TARGET numcore_tool)
    # Runs the very variants that CUDA embeds, and fails on any case that they leave uncovered.
    add_test(NAME smoke.vulkan.embedded COMMAND numcore_tool smoke --device vulkan)
    set_tests_properties(smoke.vulkan.embedded PROPERTIES ${skip} TIMEOUT 1800 COST 200 ENVIRONMENT NUMCORE_KERNELS=embedded)

    add_test(NAME smoke.vulkan.broken COMMAND "${CMAKE_COMMAND}" "-DNUMCORE=$<TARGET_FILE:numcore_tool>"
             "-DKERNELS=${PROJECT_SOURCE_DIR}/kernels" "-DSCRATCH=${CMAKE_CURRENT_BINARY_DIR}/broken"
             -P "${CMAKE_CURRENT_SOURCE_DIR}/broken_kernel.cmake")
    set_tests_properties(smoke.vulkan.broken PROPERTIES ${skip})
  endif()
endif()

if(NUMCORE_WITH_CUDA OR NUMCORE_WITH_VULKAN)
  numcore_add_gpu_test_program(numcore_cache_tests disk_cache_test.cpp)
  add_test(NAME disk_cache COMMAND numcore_cache_tests)
endif()

add_subdirectory(races)
