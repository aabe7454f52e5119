# The parsers on hostile input: as ordinary tests, and with NUMCORE_BUILD_FUZZER under libFuzzer.

if(NOT TARGET numcore_expression)
  return()
endif()

add_library(numcore_fuzz_targets OBJECT files.cpp texts.cpp)
target_link_libraries(numcore_fuzz_targets PRIVATE numcore_internal)
target_include_directories(numcore_fuzz_targets PUBLIC "${PROJECT_SOURCE_DIR}/tools/numcore")
target_compile_options(numcore_fuzz_targets PRIVATE -O0)

add_executable(numcore_parser_tests limits_test.cpp replay_test.cpp $<TARGET_OBJECTS:numcore_expression>)
target_link_libraries(numcore_parser_tests PRIVATE numcore_fuzz_targets numcore_test_support numcore_objects)
target_compile_options(numcore_parser_tests PRIVATE -O0)
add_test(NAME parsers COMMAND numcore_parser_tests)

if(NUMCORE_BUILD_FUZZER)
  add_executable(numcore_fuzzer fuzzer.cpp $<TARGET_OBJECTS:numcore_expression>)
  target_link_libraries(numcore_fuzzer PRIVATE numcore_fuzz_targets numcore_objects)
  target_link_options(numcore_fuzzer PRIVATE -fsanitize=fuzzer)
  # The kernels are left out: their branches say little about an input, and counting them slows every test.
  foreach(part backend core cuda custom disk_cache expression gpu io ops registry runtime vulkan)
    if(TARGET numcore_${part})
      target_compile_options(numcore_${part} PRIVATE -fsanitize=fuzzer-no-link)
    endif()
  endforeach()
endif()
