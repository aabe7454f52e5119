# Compiles and runs the samples of the README and the manual, which are taken from the pages themselves.
#
# The C and C++ blocks of docs/fft.md become samples/fft-1.inc and so on. A test includes each among the variables that
# it assumes, and checks what it gives. A block that no test names stops the configuration.

enable_language(C)
set(samples "${CMAKE_CURRENT_BINARY_DIR}/samples")
file(GLOB users CONFIGURE_DEPENDS *.cpp *.c *.cu)
execute_process(COMMAND "${CMAKE_COMMAND}" -E cat ${users} "${CMAKE_CURRENT_LIST_FILE}" OUTPUT_VARIABLE tests)

# Sets `result` to the text of a page, and configures again when it changes.
function(numcore_read_page result page)
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS "${page}")
  file(READ "${page}" text)
  set(${result} "${text}" PARENT_SCOPE)
endfunction()

file(GLOB pages CONFIGURE_DEPENDS "${PROJECT_SOURCE_DIR}/docs/*.md" "${PROJECT_SOURCE_DIR}/README.md")
# The reference has only declarations, and pages_test.py finds the other's excerpts in the source.
list(FILTER pages EXCLUDE REGEX "/(reference|adding-an-operation)\\.md$")
foreach(page IN LISTS pages)
  numcore_read_page(text "${page}")
  cmake_path(GET page STEM stem)
  set(number 0)
  while(text MATCHES "```(cpp|c)\n([^`]*)```(.*)")
    set(sample "${CMAKE_MATCH_2}")
    set(text "${CMAKE_MATCH_3}")
    math(EXPR number "${number} + 1")
    file(CONFIGURE OUTPUT "${samples}/${stem}-${number}.inc" CONTENT "@sample@" @ONLY)
    if(NOT tests MATCHES "${stem}-${number}\\.inc")
      message(SEND_ERROR "No test in tests/docs includes ${stem}-${number}.inc, which is a sample of ${page}")
    endif()
  endwhile()
endforeach()

# Each row of the side-by-side tables has a C++ expression in its second cell.
numcore_read_page(numpy "${PROJECT_SOURCE_DIR}/docs/numpy.md")
string(REGEX REPLACE "## Differences.*" "" numpy "${numpy}")
string(REGEX MATCHALL "\n\\| `[^`]+` \\| `[^`]+` \\|" rows "${numpy}")
list(JOIN rows "" rows)
string(REGEX REPLACE "\\| `[^`]+` \\| `([^`]+)` \\|" "static_cast<void>(\\1);" statements "${rows}")
file(CONFIGURE OUTPUT "${samples}/numpy-rows.inc" CONTENT "@statements@" @ONLY)

function(numcore_add_sample_program name)
  add_executable(numcore_docs_${name} ${ARGN})
  target_include_directories(numcore_docs_${name} SYSTEM PRIVATE "${samples}")
  target_link_libraries(numcore_docs_${name} PRIVATE numcore::numcore)
  target_compile_options(numcore_docs_${name} PRIVATE -O0 -Wno-unused-variable)
  set_target_properties(numcore_docs_${name} PROPERTIES LINKER_LANGUAGE CXX)
endfunction()

numcore_add_sample_program(tests families_test.cpp kernels_test.cpp runtime_test.cpp)
target_link_libraries(numcore_docs_tests PRIVATE numcore_test_support Eigen3::Eigen)
target_compile_definitions(numcore_docs_tests PRIVATE NUMCORE_SAMPLES="${samples}")
if(NUMCORE_WITH_CUDA)
  numcore_embed_cuda(numcore_docs_tests scale.cu)
  # Only nvcc reads a launch, and numcore links no CUDA runtime, so this one is compiled and not run.
  add_test(NAME docs.launch COMMAND "${NUMCORE_NVCC}" -std=c++20 -c "${CMAKE_CURRENT_SOURCE_DIR}/launch.cu"
           -I "${samples}" -I "${PROJECT_SOURCE_DIR}/include")
endif()
numcore_add_backend_tests(docs numcore_docs_tests)

file(CREATE_LINK "${samples}/README-1.inc" "${samples}/readme.cpp" SYMBOLIC)
numcore_add_sample_program(readme "${samples}/readme.cpp")
add_test(NAME docs.readme COMMAND numcore_docs_readme)
set_tests_properties(docs.readme PROPERTIES PASS_REGULAR_EXPRESSION "^\\[22\\. 58\\.\\]\n$")

numcore_add_sample_program(c interop.c)
add_test(NAME docs.c COMMAND numcore_docs_c)

if(TARGET numcore::distributed)
  numcore_add_sample_program(distributed distributed.cpp)
  target_link_libraries(numcore_docs_distributed PRIVATE numcore::distributed)
  numcore_launch(command 4 numcore_docs_distributed)
  add_test(NAME docs.distributed COMMAND ${command})
  set_tests_properties(docs.distributed PROPERTIES ENVIRONMENT NUMCORE_DEVICE=cpu PASS_REGULAR_EXPRESSION "^\\[6 6 6\\]\n$")
endif()

find_program(NUMCORE_PYTHON python3)
if(NUMCORE_PYTHON AND TARGET numcore_tool AND NOT CMAKE_CROSSCOMPILING)
  add_test(NAME docs.pages COMMAND "${NUMCORE_PYTHON}" -B "${CMAKE_CURRENT_SOURCE_DIR}/pages_test.py" $<TARGET_FILE:numcore_tool>)
endif()
