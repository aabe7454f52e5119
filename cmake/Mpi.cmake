# Finds MPI, for numcore::distributed. Sets NUMCORE_WITH_MPI, and if that is true all that FindMPI sets.

set(NUMCORE_MPI AUTO CACHE STRING "Build numcore::distributed: ON, OFF, or AUTO for when MPI is found")
set_property(CACHE NUMCORE_MPI PROPERTY STRINGS AUTO ON OFF)

set(NUMCORE_WITH_MPI FALSE)
if(NOT NUMCORE_MPI)
  return()
endif()

set(MPI_CXX_SKIP_MPICXX ON CACHE BOOL "Leave out the C++ bindings, which MPI 3 removed")
find_package(MPI 3.0 QUIET COMPONENTS CXX)

if(MPI_CXX_FOUND)
  set(NUMCORE_WITH_MPI TRUE)
  message(STATUS "numcore: numcore::distributed is on, with MPI ${MPI_CXX_VERSION}")
  return()
endif()

set(problem "it needs MPI 3 or later: install libopenmpi-dev and openmpi-bin, or set MPI_HOME")
if(NOT NUMCORE_MPI STREQUAL "AUTO")
  message(FATAL_ERROR "NUMCORE_MPI is ${NUMCORE_MPI}, but ${problem}, or configure with -DNUMCORE_MPI=OFF.")
endif()
message(STATUS "numcore: numcore::distributed is off: ${problem}")
