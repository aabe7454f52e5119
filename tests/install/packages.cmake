# Makes the tarball and the Debian package, unpacks each, and builds and runs an outside program against it.

include("${CMAKE_CURRENT_LIST_DIR}/commands.cmake")

function(check prefix)
  build("${consumer}" "for-${prefix}" "-DCMAKE_PREFIX_PATH=${SCRATCH}/${prefix}")
  expect("${answer}" "${SCRATCH}/for-${prefix}/consumer")
  if(HAS_TOOL)
    expect("10" "${SCRATCH}/${prefix}/bin/numcore" eval "sum(arange(5))")
  endif()
endfunction()

run("${CPACK}" --config "${BUILD_FOLDER}/CPackConfig.cmake" -C "${CONFIG}" -B "${SCRATCH}")

file(GLOB tarball "${SCRATCH}/numcore-*.tar.gz")
file(ARCHIVE_EXTRACT INPUT "${tarball}" DESTINATION "${SCRATCH}")
cmake_path(GET tarball FILENAME name)
string(REPLACE ".tar.gz" "" name "${name}")
check("${name}")

if(HAS_DEBIAN)
  file(GLOB package "${SCRATCH}/numcore_*.deb")
  run(dpkg-deb --field "${package}" Depends)
  if(NOT output MATCHES "libstdc\\+\\+6" OR output MATCHES "cuda|vulkan")
    message(FATAL_ERROR "the package must need the C++ library, and no GPU's")
  endif()
  run(dpkg-deb --extract "${package}" "${SCRATCH}/root")
  check(root/usr)
endif()
