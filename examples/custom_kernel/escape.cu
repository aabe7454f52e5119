// How many steps of z = z * z + c each point c takes to leave the circle of radius 2, a thread a point.

extern "C" __global__ void escape(const float* re, const float* im, int* steps, long count, int limit) {
  const long i = blockIdx.x * static_cast<long>(blockDim.x) + threadIdx.x;
  if (i >= count) return;
  float x = 0;
  float y = 0;
  int step = 0;
  for (; step < limit && x * x + y * y <= 4; ++step) {
    const float next_x = x * x - y * y + re[i];
    y = 2 * x * y + im[i];
    x = next_x;
  }
  steps[i] = step;
}
