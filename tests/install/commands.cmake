# What the scripts of this folder share. They are told BUILD_FOLDER, SCRATCH, CONFIG, GENERATOR, COMPILER and FLAGS.

# Runs a command, which must succeed, and sets `output`.
function(run)
  execute_process(COMMAND ${ARGN} OUTPUT_VARIABLE output OUTPUT_STRIP_TRAILING_WHITESPACE COMMAND_ECHO STDOUT
    ECHO_OUTPUT_VARIABLE COMMAND_ERROR_IS_FATAL ANY)
  set(output "${output}" PARENT_SCOPE)
endfunction()

function(expect expected)
  run(${ARGN})
  if(NOT output STREQUAL expected)
    message(FATAL_ERROR "expected the output '${expected}'")
  endif()
endfunction()

# Builds the project in `source` into a folder of SCRATCH. ARGN goes to its configuration.
function(build source folder)
  run("${CMAKE_COMMAND}" -S "${source}" -B "${SCRATCH}/${folder}" -G "${GENERATOR}" "-DCMAKE_CXX_COMPILER=${COMPILER}"
    "-DCMAKE_CXX_FLAGS=${FLAGS}" ${ARGN})
  set(configuration "${output}" PARENT_SCOPE)
  cmake_host_system_information(RESULT cores QUERY NUMBER_OF_LOGICAL_CORES)
  run("${CMAKE_COMMAND}" --build "${SCRATCH}/${folder}" --parallel ${cores})
endfunction()

set(ENV{NUMCORE_DEVICE} cpu)
set(consumer "${CMAKE_CURRENT_LIST_DIR}/consumer")
set(answer "[ 5 14] shape")
file(REMOVE_RECURSE "${SCRATCH}")
