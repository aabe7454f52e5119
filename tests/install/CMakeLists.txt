# Each way in which numcore reaches somebody else's project.

function(numcore_add_install_test name)
  add_test(NAME install.${name} COMMAND "${CMAKE_COMMAND}" "-DSOURCE=${PROJECT_SOURCE_DIR}"
    "-DBUILD_FOLDER=${PROJECT_BINARY_DIR}" "-DSCRATCH=${CMAKE_CURRENT_BINARY_DIR}/${name}" "-DCONFIG=$<CONFIG>"
    "-DGENERATOR=${CMAKE_GENERATOR}" "-DCOMPILER=${CMAKE_CXX_COMPILER}" "-DFLAGS=${CMAKE_CXX_FLAGS}"
    "-DHAS_TOOL=$<TARGET_EXISTS:numcore_tool>" ${ARGN} -P "${CMAKE_CURRENT_SOURCE_DIR}/${name}.cmake")
  set_tests_properties(install.${name} PROPERTIES LABELS install)
endfunction()

numcore_add_install_test(moved "-DLIBDIR=${CMAKE_INSTALL_LIBDIR}" "-DHAS_DISTRIBUTED=$<TARGET_EXISTS:numcore_distributed>")
if(PROJECT_IS_TOP_LEVEL)
  numcore_add_install_test(packages "-DCPACK=${CMAKE_CPACK_COMMAND}" "-DHAS_DEBIAN=$<BOOL:${NUMCORE_SHLIBDEPS}>")
  set_tests_properties(install.moved install.packages PROPERTIES RESOURCE_LOCK install_manifest)
endif()

foreach(library numcore numcore_distributed)
  if(BUILD_SHARED_LIBS AND TARGET ${library})
    add_test(NAME exports.${library} COMMAND "${CMAKE_COMMAND}" "-DSOURCE=${PROJECT_SOURCE_DIR}" "-DNM=${CMAKE_NM}"
      "-DREADELF=${CMAKE_READELF}" "-DLIBRARY=$<TARGET_FILE:${library}>" -P "${CMAKE_CURRENT_SOURCE_DIR}/exports.cmake")
  endif()
endforeach()
