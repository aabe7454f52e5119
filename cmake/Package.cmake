# `cpack`: what `cmake --install` installs, as a tarball that works wherever it is unpacked and as a Debian package.

set(CPACK_GENERATOR TGZ)
find_program(NUMCORE_SHLIBDEPS dpkg-shlibdeps)
if(NUMCORE_SHLIBDEPS)
  list(APPEND CPACK_GENERATOR DEB)
endif()

set(CPACK_PACKAGE_CONTACT "The numcore authors")
set(CPACK_PACKAGE_DESCRIPTION "A C++20 library of NumPy's and SciPy's operations, with gradients, and its command.")
set(CPACK_PACKAGE_FILE_NAME "numcore-${PROJECT_VERSION}-linux-${CMAKE_SYSTEM_PROCESSOR}")
set(CPACK_RESOURCE_FILE_LICENSE "${PROJECT_SOURCE_DIR}/LICENSE")
set(CPACK_STRIP_FILES ON)
set(CPACK_VERBATIM_VARIABLES ON)
set(CPACK_SOURCE_GENERATOR "")

set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION libdevel)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_PACKAGE_GENERATE_SHLIBS ON)
set(CPACK_DEBIAN_PACKAGE_CONTROL_STRICT_PERMISSION ON)
if(NUMCORE_WITH_VULKAN)
  set(CPACK_DEBIAN_PACKAGE_RECOMMENDS libvulkan1)
endif()

include(CPack)
