// The kernel that docs/extending.md embeds.

__global__ void scale(float* x) { x[threadIdx.x] *= 2; }
