# The tests. A file named *_test.cpp joins an executable by the folder that it is in:
#
#   tests/            numcore_tests           the public API, run once on each backend
#   tests/command/    numcore_command_tests   the numcore command and its expressions, likewise
#   tests/internal/   numcore_internal_tests  code under src/ and kernels/, with hidden symbols in reach
#   tests/sabotage/   numcore_sabotage_tests  the smoke tester, on a CPU backend that is broken on purpose
#
# The other folders have lists of their own.

find_package(doctest REQUIRED)

set(numcore_backends cpu cuda vulkan)

# Sets `result` to the tests in `folder`.
function(numcore_find_tests result folder)
  file(GLOB sources CONFIGURE_DEPENDS RELATIVE "${CMAKE_CURRENT_SOURCE_DIR}" "${folder}/*_test.cpp")
  set(${result} ${sources} PARENT_SCOPE)
endfunction()

# Adds the test `name`.cpu, `name`.cuda and so on, which runs the command in ARGN with NUMCORE_DEVICE set, and with
# <backend> replaced. It counts as skipped where the first thing that it says is that the backend is missing.
function(numcore_add_backend_tests name)
  foreach(backend IN LISTS numcore_backends)
    string(REPLACE "<backend>" ${backend} command "${ARGN}")
    add_test(NAME ${name}.${backend} COMMAND ${command})
    set_tests_properties(${name}.${backend} PROPERTIES LABELS ${backend} TIMEOUT 1800
      ENVIRONMENT NUMCORE_DEVICE=${backend} SKIP_REGULAR_EXPRESSION "^[a-z0-9_: ]*${backend}:0 is not available")
  endforeach()
endfunction()

# doctest's main() and the shared helpers. Whoever links them chooses between the library and its objects.
add_library(numcore_test_support STATIC support/main.cpp support/support.cpp)
target_include_directories(numcore_test_support PUBLIC "${CMAKE_CURRENT_SOURCE_DIR}" "${PROJECT_SOURCE_DIR}/include")
target_compile_definitions(numcore_test_support
  PUBLIC DOCTEST_CONFIG_SUPER_FAST_ASSERTS PRIVATE NUMCORE_TESTS_FOLDER="${CMAKE_CURRENT_SOURCE_DIR}")
target_link_libraries(numcore_test_support PUBLIC doctest::doctest)
# Tests spend their time inside the library, so optimising them would only slow the build.
target_compile_options(numcore_test_support PRIVATE -O0)

numcore_find_tests(api_tests .)
add_library(numcore_plain_matrix OBJECT support/plain_matrix.cpp)  # Optimised, for its cubic loops.
target_link_libraries(numcore_plain_matrix PUBLIC numcore_test_support)
add_executable(numcore_tests ${api_tests} support/plain_tensor.cpp support/random_program.cpp)
target_link_libraries(numcore_tests PRIVATE numcore_plain_matrix numcore_test_support numcore::numcore Threads::Threads)
target_compile_options(numcore_tests PRIVATE -O0)
set(left_out "")
if(CMAKE_CROSSCOMPILING)
  set(left_out "--test-case-exclude=*a whole process")  # It starts the program again, with no emulator.
endif()
numcore_add_backend_tests(api numcore_tests ${left_out})

numcore_find_tests(internal_tests internal)
add_executable(numcore_internal_tests ${internal_tests})
target_link_libraries(numcore_internal_tests PRIVATE numcore_test_support numcore_objects)
add_test(NAME internal COMMAND numcore_internal_tests)
add_subdirectory(gpu)
add_subdirectory(vendor)

if(TARGET numcore_tool)
  numcore_find_tests(command_tests command)
  add_executable(numcore_command_tests ${command_tests})
  target_link_libraries(numcore_command_tests PRIVATE numcore_test_support numcore_command)
  target_compile_options(numcore_command_tests PRIVATE -O0)
  numcore_add_backend_tests(command numcore_command_tests)
  numcore_add_backend_tests(smoke numcore_tool smoke --device <backend>)
  set_tests_properties(smoke.vulkan PROPERTIES COST 300)  # The longest test starts first.
  # smoke.cpu runs only the best instruction set that this machine has.
  foreach(set baseline avx2)
    add_test(NAME smoke.cpu.${set} COMMAND numcore_tool smoke --device cpu)
    set_tests_properties(smoke.cpu.${set} PROPERTIES LABELS cpu ENVIRONMENT NUMCORE_CPU_ISA=${set})
  endforeach()

  # The linker hands the test each call of numcore::cpu::open(), so the library needs no hook for this.
  numcore_find_tests(sabotage_tests sabotage)
  add_executable(numcore_sabotage_tests ${sabotage_tests} $<TARGET_OBJECTS:numcore_command>
    $<TARGET_OBJECTS:numcore_expression>)
  target_include_directories(numcore_sabotage_tests PRIVATE "${PROJECT_SOURCE_DIR}/tools/numcore")
  target_link_libraries(numcore_sabotage_tests PRIVATE numcore_test_support numcore_objects)
  target_link_options(numcore_sabotage_tests PRIVATE LINKER:--wrap=_ZN7numcore3cpu4openEv)
  target_compile_options(numcore_sabotage_tests PRIVATE -O0)
  add_test(NAME sabotage COMMAND numcore_sabotage_tests)
endif()

foreach(example heat spectrogram compress)
  if(TARGET numcore_${example})
    numcore_add_backend_tests(${example} numcore_${example} <backend> ${example}-<backend>.png)
  endif()
endforeach()

if(TARGET numcore_solve)
  numcore_add_backend_tests(solve numcore_solve <backend> 100)
endif()

if(TARGET numcore_options)
  numcore_add_backend_tests(options numcore_options <backend>)
endif()

if(TARGET numcore_gpt2)
  add_executable(numcore_gpt2_tests examples/gpt2_test.cpp $<TARGET_OBJECTS:numcore_gpt2_model>)
  target_include_directories(numcore_gpt2_tests PRIVATE "${PROJECT_SOURCE_DIR}/examples/gpt2")
  target_link_libraries(numcore_gpt2_tests PRIVATE numcore_test_support numcore::numcore)
  target_compile_options(numcore_gpt2_tests PRIVATE -O0)
  numcore_add_backend_tests(gpt2 numcore_gpt2_tests)
endif()

if(TARGET numcore_digits)
  add_executable(numcore_digits_tests examples/digits_test.cpp $<TARGET_OBJECTS:numcore_digits_network>)
  target_include_directories(numcore_digits_tests PRIVATE "${PROJECT_SOURCE_DIR}/examples/digits")
  target_link_libraries(numcore_digits_tests PRIVATE numcore_test_support numcore::numcore)
  target_compile_options(numcore_digits_tests PRIVATE -O0)
  numcore_add_backend_tests(digits numcore_digits_tests)
endif()

if(TARGET custom_kernel)
  numcore_add_backend_tests(custom_kernel custom_kernel <backend>)
endif()

add_executable(numcore_soak soak/loads.cpp soak/main.cpp)
target_link_libraries(numcore_soak PRIVATE numcore::numcore Threads::Threads)
target_compile_options(numcore_soak PRIVATE -O0)
numcore_add_backend_tests(soak numcore_soak)

add_subdirectory(distributed)
add_subdirectory(docs)
add_subdirectory(fuzz)
add_subdirectory(interop)
if(NOT CMAKE_CROSSCOMPILING)
  add_subdirectory(install)
endif()
