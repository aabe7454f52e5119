# libnumcore. Each folder is an object library, so that the tests of internals can link the same objects.

# What any code that includes headers from src/ is compiled with.
add_library(numcore_internal INTERFACE)
target_include_directories(numcore_internal INTERFACE
  "${PROJECT_SOURCE_DIR}/include" "${PROJECT_SOURCE_DIR}/src" "${PROJECT_SOURCE_DIR}/kernels")
target_compile_options(numcore_internal INTERFACE -fno-semantic-interposition)

# All the objects, with their hidden symbols in reach.
add_library(numcore_objects INTERFACE)
target_link_libraries(numcore_objects INTERFACE numcore_internal Threads::Threads ${CMAKE_DL_LIBS})

add_library(numcore)
add_library(numcore::numcore ALIAS numcore)

# Adds the object library numcore_<name> to libnumcore, from the files that match the patterns in ARGN.
function(numcore_add_part name)
  file(GLOB sources CONFIGURE_DEPENDS ${ARGN})
  add_library(numcore_${name} OBJECT ${sources})
  target_link_libraries(numcore_${name} PRIVATE numcore_internal)
  target_sources(numcore PRIVATE $<TARGET_OBJECTS:numcore_${name}>)
  target_sources(numcore_objects INTERFACE $<TARGET_OBJECTS:numcore_${name}>)
endfunction()

# Gives a library that is installed its version, its place in the build folder and its list of exports.
function(numcore_finish_library library)
  set(exports "${PROJECT_SOURCE_DIR}/cmake/exports.map")
  target_link_options(${library} PRIVATE LINKER:-Bsymbolic-functions LINKER:-z,nodelete LINKER:--gc-sections
    "LINKER:--version-script=${exports}")
  set_target_properties(${library} PROPERTIES LINK_DEPENDS "${exports}"
    VERSION ${PROJECT_VERSION} SOVERSION ${PROJECT_VERSION_MAJOR}.${PROJECT_VERSION_MINOR}
    LIBRARY_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}" ARCHIVE_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}")
endfunction()

add_subdirectory(core)
add_subdirectory(backend)
add_subdirectory(runtime)
add_subdirectory(ops)
add_subdirectory(transform)
add_subdirectory(io)
add_subdirectory(custom)
add_subdirectory(registry)
add_subdirectory(interop)

target_include_directories(numcore PUBLIC
  $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include> $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>)
target_compile_features(numcore PUBLIC cxx_std_20)
target_link_libraries(numcore PRIVATE Threads::Threads ${CMAKE_DL_LIBS})
numcore_finish_library(numcore)

if(NUMCORE_WITH_MPI)
  add_subdirectory(distributed)
endif()
