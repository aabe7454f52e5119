// The sample of docs/streams.md that is CUDA C++.

#include <numcore/numcore.hpp>

namespace nc = numcore;

__global__ void my_kernel(float* y) { y[threadIdx.x] = 0; }

void launch(float* pointer, int rows, int columns, dim3 grid, dim3 block) {
#include "streams-4.inc"
}
