# `cmake --install`: the library, its headers, the command, a CMake package and a pkg-config file. Every path in them
# is relative, so the installed tree can be moved.

include(CMakePackageConfigHelpers)

# Sets `result` to the linker flags for the libraries in ARGN and all that they need, each before its dependencies.
function(numcore_link_flags result)
  set(flags "")
  foreach(library IN LISTS ARGN)
    string(REGEX REPLACE "^\\\\?\\$<(LINK_ONLY|BUILD_INTERFACE):(.*)>$" "\\2" library "${library}")
    set(needs "")
    if(TARGET "${library}")
      get_target_property(needs "${library}" INTERFACE_LINK_LIBRARIES)
      get_target_property(type "${library}" TYPE)
      get_target_property(imported "${library}" IMPORTED)
      if(imported AND NOT type STREQUAL "INTERFACE_LIBRARY")
        get_target_property(library "${library}" LOCATION)
      else()
        set(library "")  # Headers only, or objects that are inside libnumcore already.
      endif()
    endif()

    if(library MATCHES "^(/.*)/lib([^/]+)\\.(a|so)$")
      if(NOT CMAKE_MATCH_1 IN_LIST CMAKE_CXX_IMPLICIT_LINK_DIRECTORIES)
        list(APPEND flags "-L${CMAKE_MATCH_1}")
      endif()
      list(APPEND flags "-l${CMAKE_MATCH_2}")
    elseif(library MATCHES "^[-/]")
      list(APPEND flags "${library}")
    elseif(library MATCHES "^[A-Za-z]")
      list(APPEND flags "-l${library}")
    endif()
    if(needs)
      numcore_link_flags(further ${needs})
      list(APPEND flags ${further})
    endif()
  endforeach()
  # A static library must come after everything that uses it, so the last mention is the one to keep.
  list(REVERSE flags)
  list(REMOVE_DUPLICATES flags)
  list(REVERSE flags)
  set(${result} "${flags}" PARENT_SCOPE)
endfunction()

# A static libnumcore leaves its own dependencies to whoever links it. They are named as plain flags, so that a
# program needs those libraries but not their CMake packages.
set(numcore_static_flags "")
get_target_property(numcore_type numcore TYPE)
if(numcore_type STREQUAL "STATIC_LIBRARY")
  get_target_property(numcore_libraries numcore INTERFACE_LINK_LIBRARIES)
  numcore_link_flags(numcore_static_flags ${numcore_libraries})
  list(TRANSFORM numcore_libraries REPLACE "^.+$" "$<BUILD_INTERFACE:\\0>")
  list(TRANSFORM numcore_static_flags REPLACE "^.+$" "$<INSTALL_INTERFACE:\\0>" OUTPUT_VARIABLE numcore_installed)
  set_property(TARGET numcore PROPERTY INTERFACE_LINK_LIBRARIES ${numcore_libraries} ${numcore_installed})
endif()

# All that has to be built before installing.
add_custom_target(numcore_installed)
foreach(target numcore numcore_distributed numcore_tool)
  if(TARGET ${target})
    add_dependencies(numcore_installed ${target})
  endif()
endforeach()

install(TARGETS numcore EXPORT numcore)
install(DIRECTORY "${PROJECT_SOURCE_DIR}/include/numcore" TYPE INCLUDE)
install(FILES LICENSE NOTICE src/ops/random/sobol_licence.txt TYPE DOC)
foreach(package glslang-dev libcli11-dev libeigen3-dev libfmt-dev libspdlog-dev nlohmann-json3-dev spirv-tools zlib1g-dev)
  install(FILES "/usr/share/doc/${package}/copyright" DESTINATION "${CMAKE_INSTALL_DOCDIR}/third-party"
          RENAME ${package}.txt OPTIONAL)
endforeach()

if(TARGET numcore_distributed)
  install(TARGETS numcore_distributed EXPORT numcore)
  set(numcore_mpi_flags "")
  if(numcore_type STREQUAL "STATIC_LIBRARY")
    numcore_link_flags(numcore_mpi_flags ${MPI_CXX_LIBRARIES})
    list(JOIN numcore_mpi_flags " " numcore_mpi_flags)
  endif()
  configure_file("${CMAKE_CURRENT_LIST_DIR}/numcore-distributed.pc.in"
                 "${PROJECT_BINARY_DIR}/package/numcore-distributed.pc" @ONLY)
  install(FILES "${PROJECT_BINARY_DIR}/package/numcore-distributed.pc" DESTINATION "${CMAKE_INSTALL_LIBDIR}/pkgconfig")
endif()

if(TARGET numcore_tool)
  file(RELATIVE_PATH numcore_bin_to_lib "${CMAKE_INSTALL_FULL_BINDIR}" "${CMAKE_INSTALL_FULL_LIBDIR}")
  set_target_properties(numcore_tool PROPERTIES INSTALL_RPATH "$ORIGIN/${numcore_bin_to_lib}")
  install(TARGETS numcore_tool)
endif()

set(numcore_package_dir "${CMAKE_INSTALL_LIBDIR}/cmake/numcore")
install(EXPORT numcore NAMESPACE numcore:: FILE numcoreTargets.cmake DESTINATION "${numcore_package_dir}")
install(FILES cmake/numcoreConfig.cmake cmake/EmbedCuda.cmake cmake/WritePtxSource.cmake
        DESTINATION "${numcore_package_dir}")
write_basic_package_version_file("${PROJECT_BINARY_DIR}/package/numcoreConfigVersion.cmake"
  COMPATIBILITY AnyNewerVersion)
install(FILES "${PROJECT_BINARY_DIR}/package/numcoreConfigVersion.cmake" DESTINATION "${numcore_package_dir}")

file(RELATIVE_PATH numcore_lib_to_include "${CMAKE_INSTALL_FULL_LIBDIR}" "${CMAKE_INSTALL_FULL_INCLUDEDIR}")
list(JOIN numcore_static_flags " " numcore_static_flags)
configure_file("${CMAKE_CURRENT_LIST_DIR}/numcore.pc.in" "${PROJECT_BINARY_DIR}/package/numcore.pc" @ONLY)
install(FILES "${PROJECT_BINARY_DIR}/package/numcore.pc" DESTINATION "${CMAKE_INSTALL_LIBDIR}/pkgconfig")
