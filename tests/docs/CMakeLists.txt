# Builds and runs the C++ of the README and of some pages under docs/, taken from the pages themselves.

# Sets `result` to the text of a page, and configures again when it changes.
function(numcore_read_page result page)
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS "${PROJECT_SOURCE_DIR}/${page}")
  file(READ "${PROJECT_SOURCE_DIR}/${page}" text)
  set(${result} "${text}" PARENT_SCOPE)
endfunction()

# Adds the test docs.<name>, which runs <name>.cpp from the build folder.
function(numcore_add_page_test name)
  add_executable(numcore_docs_${name} "${CMAKE_CURRENT_BINARY_DIR}/${name}.cpp")
  target_link_libraries(numcore_docs_${name} PRIVATE numcore::numcore)
  target_compile_options(numcore_docs_${name} PRIVATE -O0)
  add_test(NAME docs.${name} COMMAND numcore_docs_${name})
endfunction()

# The README's sample says in a comment what it prints.
numcore_read_page(readme README.md)
if(NOT readme MATCHES "```cpp\n([^`]*// Prints ([^\n]+)[^`]*)```")
  message(FATAL_ERROR "README.md has no C++ sample with a comment that starts with 'Prints'")
endif()
set(sample "${CMAKE_MATCH_1}")
string(REGEX REPLACE "[][.+*]" "\\\\\\0" printed "${CMAKE_MATCH_2}")
file(CONFIGURE OUTPUT readme.cpp CONTENT "@sample@" @ONLY)
numcore_add_page_test(readme)
set_tests_properties(docs.readme PROPERTIES PASS_REGULAR_EXPRESSION "^${printed}\n$")

# Each row of the side-by-side tables has a C++ expression in its second cell.
numcore_read_page(numpy docs/numpy.md)
string(REGEX REPLACE "## Differences.*" "" numpy "${numpy}")
string(REGEX MATCHALL "\n\\| `[^`]+` \\| `[^`]+` \\|" rows "${numpy}")
list(JOIN rows "" rows)
string(REGEX REPLACE "\\| `[^`]+` \\| `([^`]+)` \\|" "  static_cast<void>(\\1);" statements "${rows}")
configure_file(numpy.cpp.in numpy.cpp @ONLY)
numcore_add_page_test(numpy)

# The samples of these pages are statements, each in a block of its own.
set(statements "")
foreach(page gradients compile sparse)
  numcore_read_page(text docs/${page}.md)
  while(text MATCHES "```cpp\n([^`]*)```(.*)")
    string(APPEND statements "{\n${CMAKE_MATCH_1}}\n")
    set(text "${CMAKE_MATCH_2}")
  endwhile()
endforeach()
configure_file(transforms.cpp.in transforms.cpp @ONLY)
numcore_add_page_test(transforms)
set_tests_properties(docs.transforms PROPERTIES PASS_REGULAR_EXPRESSION "result0 f32\\[1000\\] = sum\\(fused")
