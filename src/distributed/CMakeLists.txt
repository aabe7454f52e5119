# libnumcore_distributed, the only part that links MPI.

file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_library(numcore_distributed_objects OBJECT ${sources})
target_link_libraries(numcore_distributed_objects PRIVATE numcore_logging PUBLIC numcore_internal MPI::MPI_CXX)
if(BUILD_SHARED_LIBS)
  target_sources(numcore_distributed_objects PRIVATE ../core/format.cpp)  # libnumcore hides its own copy.
endif()

add_library(numcore_distributed $<TARGET_OBJECTS:numcore_distributed_objects>)
add_library(numcore::distributed ALIAS numcore_distributed)
# MPI is named by its files, so that the installed target needs no package found first.
target_link_libraries(numcore_distributed PUBLIC numcore PRIVATE ${MPI_CXX_LIBRARIES})
target_link_options(numcore_distributed PRIVATE LINKER:--as-needed)
set_target_properties(numcore_distributed PROPERTIES EXPORT_NAME distributed
  INSTALL_RPATH "$ORIGIN" INSTALL_RPATH_USE_LINK_PATH ON)
numcore_finish_library(numcore_distributed)
