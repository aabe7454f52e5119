numcore_add_part(cuda *.cpp)
target_include_directories(numcore_cuda SYSTEM PRIVATE "${NUMCORE_CUDA_INCLUDE_DIR}")
target_compile_definitions(numcore_cuda PRIVATE NUMCORE_NVCC_VERSION=${NUMCORE_NVCC_VERSION})
numcore_calls_foreign_functions(cublas.cpp cublas_api.cpp cusolver.cpp cusolver_api.cpp nccl.cpp nccl_api.cpp)
