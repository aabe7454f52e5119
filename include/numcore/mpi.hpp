// For programs that call MPI themselves. It needs `mpi.h` of the MPI that numcore::distributed was built with.
#pragma once

#include <mpi.h>

#include "numcore/distributed.hpp"

namespace numcore::distributed {

/// A group of the processes of an intracommunicator, with their ranks. The call is collective. numcore works on a
/// duplicate, so its messages never meet the caller's, and the caller may free the original.
[[nodiscard]] NUMCORE_API Communicator adopt(MPI_Comm communicator);

}  // namespace numcore::distributed
