# Installs numcore, moves the tree, and then builds and runs an outside program against it: once through
# find_package and once through pkg-config.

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

set(ENV{NUMCORE_DEVICE} cpu)
set(prefix "${SCRATCH}/moved")
set(consumer "${CMAKE_CURRENT_LIST_DIR}/consumer")
set(answer "[ 5 14] shape")

file(REMOVE_RECURSE "${SCRATCH}")
run("${CMAKE_COMMAND}" --install "${BUILD_FOLDER}" --config "${CONFIG}" --prefix "${SCRATCH}/original")
file(RENAME "${SCRATCH}/original" "${prefix}")

if(HAS_TOOL)
  expect("10" "${prefix}/bin/numcore" eval "sum(arange(5))")
endif()

run("${CMAKE_COMMAND}" -S "${consumer}" -B "${SCRATCH}/with-cmake" -G "${GENERATOR}" "-DCMAKE_PREFIX_PATH=${prefix}"
  "-DCMAKE_CXX_COMPILER=${COMPILER}" "-DCMAKE_CXX_FLAGS=${FLAGS}")
run("${CMAKE_COMMAND}" --build "${SCRATCH}/with-cmake")
expect("${answer}" "${SCRATCH}/with-cmake/consumer")

# The example is a project of its own too, and the one that uses numcore_embed_cuda.
run("${CMAKE_COMMAND}" -S "${CMAKE_CURRENT_LIST_DIR}/../../examples/custom_kernel" -B "${SCRATCH}/example"
  -G "${GENERATOR}" "-DCMAKE_PREFIX_PATH=${prefix}" "-DCMAKE_CXX_COMPILER=${COMPILER}" "-DCMAKE_CXX_FLAGS=${FLAGS}"
  "-DNUMCORE_CUDA_ARCH=sm_75,sm_90a")
run("${CMAKE_COMMAND}" --build "${SCRATCH}/example")
run("${SCRATCH}/example/custom_kernel")

# One binary must start on any machine, so GPU libraries are opened at run time, and only the component links MPI.
file(GET_RUNTIME_DEPENDENCIES EXECUTABLES "${SCRATCH}/with-cmake/consumer" RESOLVED_DEPENDENCIES_VAR libraries)
list(FILTER libraries INCLUDE REGEX "/lib(cuda|nvrtc|vulkan|nccl|mpi)[^/]*$")
if(libraries)
  message(FATAL_ERROR "a program that uses numcore needs ${libraries} to start")
endif()

set(ENV{PKG_CONFIG_PATH} "${prefix}/${LIBDIR}/pkgconfig")
run(pkg-config --cflags --libs numcore)
separate_arguments(flags UNIX_COMMAND "${FLAGS} ${output}")
run("${COMPILER}" -std=c++20 "${consumer}/main.cpp" ${flags} "-Wl,-rpath,${prefix}/${LIBDIR}"
  -o "${SCRATCH}/with-pkg-config")
expect("${answer}" "${SCRATCH}/with-pkg-config")

if(HAS_DISTRIBUTED)
  set(consumer "${CMAKE_CURRENT_LIST_DIR}/distributed")
  set(answer "[[0 1 2]] on rank 0 of 1")
  run("${CMAKE_COMMAND}" -S "${consumer}" -B "${SCRATCH}/distributed" -G "${GENERATOR}" "-DCMAKE_PREFIX_PATH=${prefix}"
    "-DCMAKE_CXX_COMPILER=${COMPILER}" "-DCMAKE_CXX_FLAGS=${FLAGS}")
  run("${CMAKE_COMMAND}" --build "${SCRATCH}/distributed")
  expect("${answer}" "${SCRATCH}/distributed/consumer")

  run(pkg-config --cflags --libs numcore-distributed)
  separate_arguments(flags UNIX_COMMAND "${FLAGS} ${output}")
  run("${COMPILER}" -std=c++20 "${consumer}/main.cpp" ${flags} "-Wl,-rpath,${prefix}/${LIBDIR}"
    -o "${SCRATCH}/distributed-with-pkg-config")
  expect("${answer}" "${SCRATCH}/distributed-with-pkg-config")
endif()
