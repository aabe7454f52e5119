# numcore beside other code: a C program, Eigen, and Python with NumPy or PyTorch.

enable_language(C)
add_executable(numcore_c_test c_test.c)
target_link_libraries(numcore_c_test PRIVATE numcore::numcore)
set_target_properties(numcore_c_test PROPERTIES C_STANDARD 99 C_EXTENSIONS OFF LINKER_LANGUAGE CXX)
numcore_add_backend_tests(c numcore_c_test)

# Adds a test that only says why it is skipped.
function(numcore_add_skipped_test name reason)
  add_test(NAME ${name} COMMAND "${CMAKE_COMMAND}" -E echo "skipped: ${reason}")
  set_tests_properties(${name} PROPERTIES SKIP_REGULAR_EXPRESSION "skipped")
endfunction()

add_executable(numcore_eigen_tests eigen_test.cpp)
target_link_libraries(numcore_eigen_tests PRIVATE numcore_test_support numcore::numcore Eigen3::Eigen)
target_compile_options(numcore_eigen_tests PRIVATE -O0)
numcore_add_backend_tests(eigen numcore_eigen_tests)

# Adds the test `module`, which runs `module`_test.py in the first Python that can import that module. The system's
# comes last, for when another one is ahead of it on the path.
function(numcore_add_python_test module)
  function(numcore_can_import result python)
    execute_process(COMMAND "${python}" -c "import importlib.util as u; exit(u.find_spec('${module}') is None)"
                    RESULT_VARIABLE status OUTPUT_QUIET ERROR_QUIET)
    if(NOT status EQUAL 0)
      set(${result} FALSE PARENT_SCOPE)
    endif()
  endfunction()
  string(TOUPPER "NUMCORE_${module}_PYTHON" python)
  find_program(${python} python3 VALIDATOR numcore_can_import PATHS /usr/bin DOC "A Python that has ${module}")
  if(NOT BUILD_SHARED_LIBS OR CMAKE_CXX_FLAGS MATCHES "-fsanitize")
    numcore_add_skipped_test(${module} "Python can load only a shared library with no sanitizer")
  elseif(NOT ${python})
    numcore_add_skipped_test(${module} "no Python has ${module}; set ${python}")
  else()
    add_test(NAME ${module}
             COMMAND "${${python}}" -B "${CMAKE_CURRENT_SOURCE_DIR}/${module}_test.py" "$<TARGET_FILE:numcore>")
    set_tests_properties(${module} PROPERTIES SKIP_RETURN_CODE 77 TIMEOUT 300)
  endif()
endfunction()

numcore_add_python_test(numpy)
numcore_add_python_test(torch)
if(TARGET numcore_tool)
  numcore_add_python_test(scipy)
  numcore_add_python_test(safetensors)
endif()
