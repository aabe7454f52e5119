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
endif()

if(NUMCORE_WITH_VULKAN)
  set(skip SKIP_REGULAR_EXPRESSION "vulkan:0 is not available" LABELS vulkan)
  numcore_add_isolated_suite(vulkan numcore_vulkan_tests "vulkan*_test.cpp" ENVIRONMENT NUMCORE_DEVICE=vulkan ${skip})
  target_include_directories(numcore_vulkan_tests SYSTEM PRIVATE "${NUMCORE_VULKAN_INCLUDE_DIR}")

  # The layers write what they find to standard output, and the loader says there whether it found them.
  add_test(NAME api.vulkan.validated COMMAND numcore_tests)
  set_tests_properties(api.vulkan.validated PROPERTIES ${skip} TIMEOUT 900
    ENVIRONMENT "NUMCORE_DEVICE=vulkan;VK_LOADER_DEBUG=layer;VK_INSTANCE_LAYERS=VK_LAYER_KHRONOS_validation;\
VK_LAYER_ENABLES=VK_VALIDATION_FEATURE_ENABLE_SYNCHRONIZATION_VALIDATION_EXT"
    PASS_REGULAR_EXPRESSION "Insert instance layer [^\n]*validation.*Status: SUCCESS"
    FAIL_REGULAR_EXPRESSION "VUID-|SYNC-HAZARD|Validation (Error|Warning)")

  if(TARGET numcore_tool)
    # Runs the very variants that CUDA embeds, and fails on any case that they leave uncovered.
    add_test(NAME smoke.vulkan.embedded COMMAND numcore_tool smoke --device vulkan)
    set_tests_properties(smoke.vulkan.embedded PROPERTIES ${skip} TIMEOUT 900 COST 200 ENVIRONMENT NUMCORE_KERNELS=embedded)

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
