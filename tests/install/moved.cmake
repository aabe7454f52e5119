# Installs numcore, moves the tree, and then builds and runs an outside program against it: once through
# find_package and once through pkg-config.

include("${CMAKE_CURRENT_LIST_DIR}/commands.cmake")

set(prefix "${SCRATCH}/moved")
run("${CMAKE_COMMAND}" --install "${BUILD_FOLDER}" --config "${CONFIG}" --prefix "${SCRATCH}/original")
file(RENAME "${SCRATCH}/original" "${prefix}")

if(HAS_TOOL)
  expect("10" "${prefix}/bin/numcore" eval "sum(arange(5))")
endif()

build("${consumer}" with-cmake "-DCMAKE_PREFIX_PATH=${prefix}")
expect("${answer}" "${SCRATCH}/with-cmake/consumer")

# The example is a project of its own too, and the one that uses numcore_embed_cuda.
build("${CMAKE_CURRENT_LIST_DIR}/../../examples/custom_kernel" example "-DCMAKE_PREFIX_PATH=${prefix}"
  "-DNUMCORE_CUDA_ARCH=sm_75,sm_90a")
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
  build("${consumer}" distributed "-DCMAKE_PREFIX_PATH=${prefix}")
  expect("${answer}" "${SCRATCH}/distributed/consumer")

  run(pkg-config --cflags --libs numcore-distributed)
  separate_arguments(flags UNIX_COMMAND "${FLAGS} ${output}")
  run("${COMPILER}" -std=c++20 "${consumer}/main.cpp" ${flags} "-Wl,-rpath,${prefix}/${LIBDIR}"
    -o "${SCRATCH}/distributed-with-pkg-config")
  expect("${answer}" "${SCRATCH}/distributed-with-pkg-config")
endif()
