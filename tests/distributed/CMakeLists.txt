# numcore::distributed, on real processes of this machine.

if(NOT TARGET numcore_distributed)
  add_test(NAME distributed COMMAND "${CMAKE_COMMAND}" -E echo "skipped: this build has no MPI")
  set_tests_properties(distributed PROPERTIES SKIP_REGULAR_EXPRESSION skipped)
  return()
endif()

# Sets `result` to the command that starts a target on this many ranks. One rank gets no launcher.
function(numcore_launch result ranks target)
  # Lets Open MPI run as root and with more ranks than cores, which then yield while they wait. Other MPIs ignore it.
  set(environment NUMCORE_THREADS=1 OMPI_ALLOW_RUN_AS_ROOT=1 OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1
    OMPI_MCA_rmaps_base_oversubscribe=1 PRTE_MCA_rmaps_default_mapping_policy=:oversubscribe
    OMPI_MCA_hwloc_base_binding_policy=none OMPI_MCA_mpi_yield_when_idle=1 OMPI_MCA_pml=ob1 OMPI_MCA_btl=self,vader)
  set(launcher "")
  if(ranks GREATER 1)
    set(launcher "${MPIEXEC_EXECUTABLE}" ${MPIEXEC_NUMPROC_FLAG} ${ranks} ${MPIEXEC_PREFLAGS})
  endif()
  set(${result} "${CMAKE_COMMAND}" -E env ${environment} EXPECTED_RANKS=${ranks} ${launcher} $<TARGET_FILE:${target}>
      PARENT_SCOPE)
endfunction()

# Adds a test that runs the cases of `target` whose names match `cases`, with the properties in ARGN.
function(numcore_add_job name ranks target cases)
  numcore_launch(command ${ranks} ${target})
  add_test(NAME distributed.${name} COMMAND ${command} --no-skip "--test-case=${cases}")
  set_tests_properties(distributed.${name} PROPERTIES TIMEOUT 300 ENVIRONMENT NUMCORE_DEVICE=cpu ${ARGN})
endfunction()

# It links the objects, so that it can cut MPI's messages small. The examples link the library.
add_executable(numcore_distributed_tests collectives_test.cpp communicator_test.cpp data_parallel_test.cpp
  faults_test.cpp gradients_test.cpp pieces_test.cpp ranks.cpp)
target_link_libraries(numcore_distributed_tests PRIVATE numcore_distributed_objects numcore_test_support numcore::numcore)
target_compile_options(numcore_distributed_tests PRIVATE -O0)

foreach(ranks 1 2 3 4)
  numcore_launch(command ${ranks} numcore_distributed_tests)
  numcore_add_backend_tests(distributed.${ranks} ${command})
endforeach()

numcore_add_job(own_mpi 3 numcore_distributed_tests "job: the program starts*")
numcore_add_job(large 2 numcore_distributed_tests "job: more than 2^31*" SKIP_REGULAR_EXPRESSION "skipped: "
                RUN_SERIAL ON)
numcore_add_job(early_end 3 numcore_distributed_tests "job: a rank ends early")
numcore_add_job(killed 3 numcore_distributed_tests "job: a rank is killed" PASS_REGULAR_EXPRESSION "signal 9")
numcore_add_job(failed 3 numcore_distributed_tests "job: a rank exits with an error"
                PASS_REGULAR_EXPRESSION "([Cc]ode|CODE|status):? +37")

if(TARGET numcore_fake_cuda)
  add_library(numcore_fake_nccl MODULE fake_nccl.cpp)
  target_link_libraries(numcore_fake_nccl PRIVATE numcore_fake_cuda MPI::MPI_CXX)
  set_target_properties(numcore_fake_nccl PROPERTIES CXX_VISIBILITY_PRESET default)

  # The program's own copy of the driver's double is the one that dlopen finds.
  add_executable(numcore_nccl_tests nccl_test.cpp ranks.cpp)
  target_link_libraries(numcore_nccl_tests PRIVATE numcore_test_support numcore::distributed
                        -Wl,--no-as-needed numcore_fake_cuda)
  target_compile_options(numcore_nccl_tests PRIVATE -O0)
  add_dependencies(numcore_nccl_tests numcore_fake_nccl)
  numcore_add_job(nccl_double 3 numcore_nccl_tests "*")
  set_property(TEST distributed.nccl_double APPEND PROPERTY ENVIRONMENT NUMCORE_NCCL=$<TARGET_FILE:numcore_fake_nccl>)
endif()

if(TARGET numcore_distributed_heat)
  add_executable(numcore_distributed_digits_tests digits_test.cpp ranks.cpp)
  target_link_libraries(numcore_distributed_digits_tests PRIVATE numcore_distributed_step numcore_test_support)
  target_compile_options(numcore_distributed_digits_tests PRIVATE -O0)
  numcore_launch(command 3 numcore_distributed_digits_tests)
  numcore_add_backend_tests(distributed.digits ${command})

  foreach(ranks 2 3 4)
    numcore_launch(command ${ranks} numcore_distributed_heat)
    numcore_add_backend_tests(distributed.heat.${ranks} ${command} <backend> heat-${ranks}-<backend>.png)
  endforeach()
endif()
